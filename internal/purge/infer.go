package purge

import (
	"context"
	"time"

	"github.com/hookledger/hookledger/sinks/jsonl"
	"github.com/hookledger/hookledger/taxonomy"
)

// The tombstones of the first release have no outlines. A purged prompt is known
// by its key. Any other event takes the outline of the prompt before it, if that stayed.

// prompts holds the outlines of the prompts that some sessions have kept.
type prompts map[sessionName][]outline

func (p prompts) see(e *event) {
	if e.Kind == taxonomy.PromptSubmit && e.Data.Prompt != "" {
		session := sessionOf(e).detached()
		p[session] = append(p[session], outlineOf(e))
	}
}

func (t *tombstone) needsPrompt() bool {
	switch t.kind {
	case taxonomy.ToolBefore, taxonomy.ToolAfter, taxonomy.PermissionRequest, taxonomy.MessageAssistant,
		taxonomy.TurnEnd, taxonomy.SubagentStart, taxonomy.SubagentEnd:
		return t.outline == outline{} && t.via == ""
	default:
		return false
	}
}

// readPrompts reads those that some tombstones need.
func readPrompts(ctx context.Context, ledger *jsonl.Ledger, tombstones []tombstone) (prompts, error) {
	kept, read := prompts{}, map[sessionName]bool{}
	for _, t := range tombstones {
		if !t.needsPrompt() || read[t.session] {
			continue
		}
		read[t.session] = true
		q := jsonl.Query{Agent: t.session.agent, Session: t.session.id, Kinds: []taxonomy.Kind{taxonomy.PromptSubmit}}
		err := ledger.Events(ctx, q, func(e *event) error {
			kept.see(e)
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return kept, nil
}

// complete gives tombstones the outlines that they lack.
func (p prompts) complete(tombstones []tombstone) {
	purged := map[sessionName][]time.Time{}
	for _, t := range tombstones {
		if t.kind == taxonomy.PromptSubmit {
			purged[t.session] = append(purged[t.session], t.at)
		}
	}
	for i := range tombstones {
		t := &tombstones[i]
		if !t.needsPrompt() {
			continue
		}
		for _, prompt := range p[t.session] {
			if prompt.opened <= t.at.UnixMilli() && prompt.opened > t.opened {
				t.outline = prompt
			}
		}
		for _, at := range purged[t.session] {
			if !at.After(t.at) && at.UnixMilli() > t.opened {
				t.outline = outline{}
			}
		}
	}
}
