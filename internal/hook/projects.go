package hook

import (
	"context"
	"errors"

	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/internal/privacy"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/taxonomy"
)

// tracking adds to a review a look at whether the project has a new name. That comes
// before the event is recorded, and before memories are recalled for it.
func (r *run) tracking(next privacy.Review, reportAny func(error)) privacy.Review {
	report := func(err error) {
		if !errors.Is(err, fsx.ErrLocked) { // then another hook is noting the same, or the next will
			reportAny(err)
		}
	}
	return func(e *envelope.HookEventEnvelope, place normalize.Place) hookledger.Capture {
		capture, ctx := next(e, place), context.Background()
		r.boundsTurn = e.Kind == taxonomy.SessionStart || e.Kind == taxonomy.PromptSubmit || e.Kind == taxonomy.TurnEnd
		if capture == hookledger.CaptureOff {
			if names := r.settings.ExcludedAs(place); len(names) > 0 && r.mayWrite() {
				report(r.settings.Tracker(r.home, r.store).Exclude(ctx, place, names))
			}
			return capture
		}
		// A change in the middle of a turn can wait for its end, so tool calls pay nothing.
		if (r.boundsTurn || r.settings.HasProjectRules()) && r.mayWrite() {
			report(r.settings.Tracker(r.home, r.store).Visit(ctx, place, e.CapturedAt))
		}
		return capture
	}
}

func (r *run) store(ctx context.Context, e *envelope.HookEventEnvelope) error {
	outcome, err := r.recorder.Record(ctx, e, false)
	if outcome != "" {
		return nil
	}
	return err
}
