package remote

import (
	"context"
	"errors"
	"sync"
)

// followers run work that follows the ledger. However often they are woken
// during a run, one more run comes after it.
type followers struct {
	wakeups []chan struct{}
	last    []error // of each one's latest run
	running sync.WaitGroup
}

// startFollowers tells notice of a failure, but not again while it stays the same.
func startFollowers(ctx context.Context, work []func(context.Context) error, notice func(error)) *followers {
	f := &followers{last: make([]error, len(work))}
	for i, do := range work {
		wakeup := make(chan struct{}, 1)
		f.wakeups = append(f.wakeups, wakeup)
		f.running.Go(func() {
			for range wakeup {
				err := do(ctx)
				isNew := err != nil && (f.last[i] == nil || f.last[i].Error() != err.Error())
				if isNew && ctx.Err() == nil {
					notice(err)
				}
				f.last[i] = err
			}
		})
	}
	return f
}

func (f *followers) wake() {
	for _, wakeup := range f.wakeups {
		select {
		case wakeup <- struct{}{}:
		default:
		}
	}
}

// finish waits for the runs that are due, and returns what the last ones failed with.
func (f *followers) finish() error {
	for _, wakeup := range f.wakeups {
		close(wakeup)
	}
	f.running.Wait()
	return errors.Join(f.last...)
}
