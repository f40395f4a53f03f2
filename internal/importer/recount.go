package importer

import (
	"context"

	"github.com/hookledger/hookledger/sinks/jsonl"
	"github.com/hookledger/hookledger/taxonomy"
)

// recount gives a host's recorded turn ends the token counts that are in their payloads,
// and that an earlier release did not read. Like a transcript, they are read once.
func (im *Importer) recount(ctx context.Context, agent string) error {
	const done = "counted"
	name := checkpointName(im.Home.Path("sessions", agent), nil)
	host := im.Options.Adapters.Get(agent)
	if host == nil || !host.History.Format().CountsAtTurnEnd || im.loadCheckpoint(name).Version == done {
		return nil
	}
	n := renormalizer{ledger: im.Ledger, options: im.Options}
	n.options.Review, n.options.Getenv = nil, nil // the events are in already
	anyRecorded := false
	q := jsonl.Query{Agent: agent, Kinds: []taxonomy.Kind{taxonomy.TurnEnd}}
	err := im.Ledger.Events(ctx, q, func(e *event) error {
		anyRecorded = true
		if e.Data.Usage.Tokens() > 0 || !im.isUsers(e) {
			return nil
		}
		today := n.readAgain(e)
		if today == nil || today.Data.Usage.Tokens() == 0 {
			return nil
		}
		e.Data.Usage = today.Data.Usage
		im.markRevised(e)
		im.queue(e, provenance{purpose: revising})
		return im.flushIfFull(ctx)
	})
	if err == nil && anyRecorded {
		im.setCheckpoint(name, checkpoint{Version: done})
	}
	return err
}
