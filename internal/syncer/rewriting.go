package syncer

import (
	"context"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/projector"
	"github.com/hookledger/hookledger/sinks"
)

type deliverFunc = func([]envelope.HookEventEnvelope, sinks.Cursor) error

// A rewriting is a source that changes each of another's events.
type rewriting struct {
	source  projector.SessionSource
	rewrite func(*envelope.HookEventEnvelope)
}

func (r rewriting) Read(ctx context.Context, from sinks.Cursor, deliver deliverFunc) error {
	return r.source.Read(ctx, from, r.before(deliver))
}

func (r rewriting) ReadSession(ctx context.Context, agent, id string, deliver deliverFunc) error {
	return r.source.ReadSession(ctx, agent, id, r.before(deliver))
}

func (r rewriting) before(deliver deliverFunc) deliverFunc {
	return func(batch []envelope.HookEventEnvelope, next sinks.Cursor) error {
		for i := range batch {
			r.rewrite(&batch[i])
		}
		return deliver(batch, next)
	}
}
