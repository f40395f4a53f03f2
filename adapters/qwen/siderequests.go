package qwen

import (
	"cmp"
	"strings"
	"time"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
)

// A sideRequest is one whose tokens only the telemetry has: for a compression, or
// by a subagent in a version that wrote no transcripts of them.
type sideRequest struct {
	id, model string
	at        time.Time
	usage     envelope.Usage
}

func (p *parser) noteSideRequest(id string, at time.Time, event normalize.Value) {
	if event.Get("subagent_name").Exists() || p.Nested {
		return // the subagent's own transcript counts it
	}
	answersPrompt := strings.Contains(event.Get("prompt_id").String(), "########")
	if usage := usageOf(event); usage.Tokens() > 0 && !answersPrompt {
		p.sideRequests = append(p.sideRequests, sideRequest{id, event.Get("model").String(), at, usage})
	}
}

// countSideRequests counts those that are held back, but for one that the next message counts.
func (p *parser) countSideRequests(next envelope.Usage) {
	own := p.Routing.Model
	for _, request := range p.sideRequests {
		if request.usage != next {
			p.Routing.Model = cmp.Or(request.model, own)
			p.CountUsage(request.id, request.at, request.usage)
			p.FlushUsage()
		}
	}
	p.Routing.Model, p.sideRequests = own, nil
}
