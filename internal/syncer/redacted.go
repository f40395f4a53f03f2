package syncer

import (
	"context"
	"fmt"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/projector"
	"github.com/hookledger/hookledger/sinks"
	"github.com/hookledger/hookledger/sinks/jsonl"
)

// A redactedSource applies today's built-in rules to a ledger that is older than they
// are, so that no secret which earlier rules missed is indexed, learned or told to an agent.
type redactedSource struct {
	projector.VersionedSource
	ledger *jsonl.Ledger
}

// Pin implements projector.VersionedSource.
func (r redactedSource) Pin(ctx context.Context) (sinks.Source, string, error) {
	source, version, err := r.VersionedSource.Pin(ctx)
	if err != nil || !r.ledger.PredatesRedaction() {
		return source, version, err
	}
	return redacting{source}, fmt.Sprint(version, " redaction ", normalize.RulesVersion), nil
}

type redacting struct{ source sinks.Source }

func (r redacting) Read(ctx context.Context, from sinks.Cursor, deliver func([]envelope.HookEventEnvelope, sinks.Cursor) error) error {
	return r.source.Read(ctx, from, func(batch []envelope.HookEventEnvelope, next sinks.Cursor) error {
		for i := range batch {
			normalize.Redactor{}.Envelope(&batch[i])
		}
		return deliver(batch, next)
	})
}
