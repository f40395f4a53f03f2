package syncer

import (
	"context"
	"fmt"

	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/sinks"
	"github.com/hookledger/hookledger/sinks/jsonl"
)

// A redactedSource applies today's built-in rules to a ledger that is older than they
// are, so that no secret which earlier rules missed is indexed, learned or told to an agent.
type redactedSource struct {
	renamedSource
	ledger *jsonl.Ledger
}

// Pin implements projector.VersionedSource.
func (r redactedSource) Pin(ctx context.Context) (sinks.Source, string, error) {
	source, version, err := r.pin(ctx)
	if err != nil || !r.ledger.PredatesRedaction() {
		return source, version, err
	}
	return rewriting{source, normalize.Redactor{}.Envelope}, fmt.Sprint(version, " redaction ", normalize.RulesVersion), nil
}
