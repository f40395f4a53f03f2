package hook

import (
	"context"
	"errors"
	"time"

	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/internal/rescue"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/veto"
)

// closingTime is what keeping leaves of the hook's time, to answer the host and record the event.
const closingTime = 300 * time.Millisecond

// enableKeeping gives the options a keeper, which is made only for a call that needs it.
func (r *run) enableKeeping(options *hookledger.Options, report func(error)) {
	keeper := func() *rescue.Keeper {
		if r.keeper == nil {
			r.keeper = r.settings.Keeper(r.home)
			r.keeper.Deadline, r.keeper.Report = r.endsAt.Add(-closingTime), report
		}
		return r.keeper
	}
	options.Shells = func() hookledger.Shells { return keeper() }
	options.Keep = func(call *adapters.Occurrence, place normalize.Place, losses []veto.Loss, permitted bool) error {
		return keeper().Keep(call, place, losses, permitted)
	}
}

// finishKeeping completes the record of what was kept, and lets old copies lapse. The hook
// does that itself, since no sync follows it in a pause or where capture is off.
func (r *run) finishKeeping(result hookledger.Result) (err error) {
	if r.keeper == nil && !r.boundsTurn {
		return nil
	}
	if r.keeper != nil {
		err = r.keeper.Describe(result.Envelope)
	}
	ctx, cancel := context.WithDeadline(context.Background(), r.endsAt.Add(-closingTime))
	defer cancel()
	return errors.Join(err, r.home.Kept().Lapse(ctx, time.Now()))
}
