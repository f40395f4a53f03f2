package hook

import (
	"context"
	"errors"
	"fmt"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/sinks"
	"github.com/hookledger/hookledger/sinks/jsonl/store"
)

// Record implements hookledger.Ledger, and notes an event that the home did not take.
func (r *run) Record(ctx context.Context, e *envelope.HookEventEnvelope, repeatable bool) (sinks.Outcome, error) {
	outcome, err := r.recorder.Record(ctx, e, repeatable)
	if outcome == sinks.Stored || outcome == sinks.Duplicate {
		return outcome, err
	}
	r.unrecorded = true
	if errors.Is(err, store.ErrNewerFormat) {
		beside := r.home.Beside()
		// No outcome is given, since recall and a sync would write to the home.
		if kept, _ := store.New(beside, r.settings.Ledger(nil)).Record(ctx, e, repeatable); kept != "" {
			err = fmt.Errorf("%w; then run hookledger import %s", err, beside)
		}
	}
	return outcome, err
}

// mayWrite reports whether there is a home, and it is not a later release's.
func (r *run) mayWrite() bool {
	if r.recorder == nil {
		return false
	}
	_, err := r.recorder.Origin(context.Background())
	return !errors.Is(err, store.ErrNewerFormat)
}
