package syncer

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/hookledger/hookledger/internal/base/fsx"
	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/projector/exclusive"
	"github.com/hookledger/hookledger/internal/purge"
	"github.com/hookledger/hookledger/internal/sinks/jsonl"
)

const (
	// retainEvery spares each sync a look at the whole ledger.
	retainEvery = 24 * time.Hour
	// leap is a gap between two runs that may as well be a clock that is wrong.
	leap = 7 * 24 * time.Hour
)

// PurgeTarget returns the home as a purge sees it.
func (s *Syncer) PurgeTarget(settings config.Settings) *purge.Home {
	target := s.purgeHome()
	target.Options = settings.Options(s.Warn)
	return target
}

func (s *Syncer) purgeHome() *purge.Home {
	return &purge.Home{Dir: s.Home.Dir, Ledger: s.Ledger, Discard: func() error { return Discard(s.Home.Dir) }}
}

// FollowPurge erases what another home's purge erased there. It needs only Home
// and Ledger, and leaves the projections for the next reader or sync to build.
func (s *Syncer) FollowPurge(ctx context.Context, keys []string) (erased []jsonl.Erased, err error) {
	err = Exclusive(ctx, s.Home.Dir, func() (err error) {
		erased, err = s.purgeHome().Follow(ctx, keys, time.Now())
		return err
	})
	return erased, err
}

// Purge erases events, and builds the projections again from what is left.
func (s *Syncer) Purge(ctx context.Context, r purge.Request) (erased []jsonl.Erased, err error) {
	err = s.locked(ctx, func(ctx context.Context) (err error) {
		erased, err = s.purge(ctx, s.Home.Load(), r)
		return err
	}, s.RefreshMemory, s.refreshSkills)
	return erased, err
}

func (s *Syncer) purge(ctx context.Context, settings config.Settings, r purge.Request) (erased []jsonl.Erased, err error) {
	err = exclusive.Run(ctx, s.Home.Projections(), func() (err error) {
		erased, err = s.PurgeTarget(settings).Apply(ctx, r, time.Now())
		return err
	})
	return erased, errors.Join(err, s.runner().CatchUp(ctx))
}

// retain erases what is older than the config keeps, once a day and whenever
// that age changes. A config that cannot be read erases nothing.
func (s *Syncer) retain(ctx context.Context) error {
	settings := s.Home.Load()
	age, _ := settings.Retention.Age() // Load has checked it
	if settings.Err != nil || age == 0 {
		return nil //nolint:nilerr // the hook and every command report a broken config already
	}
	stamp, now := s.Home.Path("state", "retained"), time.Now()
	if info, err := os.Stat(stamp); err == nil && now.Sub(info.ModTime()) > leap {
		now = info.ModTime() // if the clock still says so tomorrow, it is believed
	} else if err == nil && now.Sub(info.ModTime()).Abs() < retainEvery {
		if was, _ := fsx.ReadSmall(stamp, 1<<10); string(was) == age.String() {
			return nil
		}
	}
	request := purge.Request{Query: jsonl.Query{Until: settings.Retention.Cutoff(now)}}
	plan, err := s.PurgeTarget(settings).Plan(ctx, request)
	if err == nil && len(plan) > 0 {
		_, err = s.purge(ctx, settings, request)
	}
	if err != nil {
		return err
	}
	return fsx.WriteFile(stamp, []byte(age.String()))
}
