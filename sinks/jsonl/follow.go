package jsonl

import (
	"context"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/sinks/jsonl/store"
)

// A Place is a line of a session. The zero value is the first.
type Place = store.Position

// From visits a session's records from a place on, in the order in which they were
// stored, and returns the place of the last. Its cost is that of those records.
func (l *Ledger) From(
	ctx context.Context, agent, session string, from Place, visit func(*envelope.HookEventEnvelope),
) (last Place, err error) {
	s, err := l.snapshot(store.RefOf(agent, session))
	if err != nil {
		return from, err
	}
	defer s.close()
	last = from
	err = s.scan(from, func(ln *line) error {
		last = Place{Line: ln.number, Offset: ln.offset, Anchor: store.Anchor(ln.Text)}
		var e envelope.HookEventEnvelope
		err := decode(ln.Text, &e)
		if err != nil {
			l.damaged(ln.damage(err))
		} else if !e.Purged {
			visit(&e)
		}
		return ctx.Err()
	})
	return last, l.skipUnreadable(err)
}
