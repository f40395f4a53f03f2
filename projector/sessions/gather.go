package sessions

import (
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/taxonomy"
)

// An update costs about as much for one fact as for dozens. So where sessions
// are interleaved, their facts wait until each has enough, or a few batches are held.
const (
	enoughFacts = 48
	heldBatches = 8
)

// A sessionRef names a session. Two agents may use one id.
type sessionRef struct{ agent, id string }

// A gatherer sorts one transaction's events into sessions.
type gatherer struct {
	*writer
	refs           []sessionRef
	arrived        map[sessionRef][]*fact
	facts, batches int // that are waiting
}

func (g *gatherer) apply(batch []envelope.HookEventEnvelope) error {
	facts := make([]fact, len(batch))
	for i := range batch {
		e := &batch[i]
		if e.Agent == taxonomy.Product || e.Purged {
			continue
		}
		ref := sessionRef{e.Agent, e.SessionID}
		if g.arrived[ref] == nil {
			g.refs = append(g.refs, ref)
		}
		facts[i].read(e)
		g.arrived[ref] = append(g.arrived[ref], &facts[i])
		g.facts++
	}
	g.batches++
	if g.batches < heldBatches && g.facts < enoughFacts*len(g.refs) {
		return nil
	}
	return g.flush()
}

func (g *gatherer) flush() error {
	for _, ref := range g.refs {
		if err := g.update(ref, g.arrived[ref]); err != nil {
			return err
		}
	}
	g.refs, g.facts, g.batches = nil, 0, 0
	clear(g.arrived)
	return nil
}

func (g *gatherer) finish() error {
	if err := g.flush(); err != nil {
		return err
	}
	if err := g.rollUp(); err != nil {
		return err
	}
	return g.search.Close(g.ctx)
}
