package transcript

import (
	"cmp"
	"time"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/taxonomy"
)

type usageRecord struct {
	id     string
	at     time.Time
	model  string
	tokens envelope.Usage
}

// CountUsage takes the token counts of one request to the model in Routing, or
// of several if they are marked as Summed. The last counts under one id are the true ones.
func (t *Thread) CountUsage(id string, at time.Time, tokens envelope.Usage) {
	if id == "" || id != t.usage.id {
		t.FlushUsage()
	}
	t.usage = usageRecord{id, at, t.Routing.Model, tokens}
}

// FlushUsage gives the token counts that are held back.
func (t *Thread) FlushUsage() {
	u := t.usage
	repeated := u.id != "" && u.id == t.usageGiven.id && u.tokens == t.usageGiven.tokens
	spent := u.tokens.Tokens() > 0 || u.tokens.CostUSD > 0
	if spent && !repeated {
		t.EmitUsage(u.id, u.at, u.model, u.tokens)
		t.usageGiven = u
	}
	t.usage = usageRecord{}
}

// EmitUsage gives token counts at once. The model, unless it is empty, stands in for the thread's.
func (t *Thread) EmitUsage(id string, at time.Time, model string, tokens envelope.Usage) {
	own := t.Routing.Model
	t.Routing.Model = cmp.Or(model, own)
	t.Emit(taxonomy.TurnUsage, id, at, envelope.Data{Usage: tokens})
	t.Routing.Model = own
}

// WithoutCached takes the cached tokens out of an input count that includes them.
func WithoutCached(u envelope.Usage) envelope.Usage {
	u.InputTokens = max(u.InputTokens-u.CacheReadTokens-u.CacheWriteTokens, 0)
	return u
}
