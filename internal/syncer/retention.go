package syncer

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/hookledger/hookledger/internal/home"
	"github.com/hookledger/hookledger/internal/purge"
	"github.com/hookledger/hookledger/sinks/jsonl"
)

// clockJump is a gap between two runs that may as well be a clock that is wrong.
const clockJump = 7 * day

// retain erases what is older than the config keeps, once a day and whenever
// that age changes. A config that cannot be read erases nothing.
func (s *Syncer) retain(ctx context.Context) error {
	settings := s.Home.Load()
	age, _ := settings.Retention.Age() // Load has checked it
	if settings.Err != nil || age == 0 {
		return nil //nolint:nilerr // the hook and every command report a broken config already
	}
	stamp, now := dailyStamp{s.Home.Path("state", "retained"), age.String()}, time.Now()
	if !stamp.isDue(now) {
		return nil
	}
	if info, err := os.Stat(stamp.path); err == nil && now.Sub(info.ModTime()) > clockJump {
		now = info.ModTime() // if the clock still says so tomorrow, it is believed
	}
	request := purge.Request{Query: jsonl.Query{Until: settings.Retention.Cutoff(now)}}
	if s.Unsent != nil {
		unsent, err := s.Unsent(ctx, request.Until)
		if err != nil {
			return fmt.Errorf("retention waits, since it is not known what the sinks lack: %w", err)
		}
		request.Spared = unsent
	}
	if err := s.eraseOld(ctx, settings, request); err != nil {
		return err
	}
	return stamp.write()
}

func (s *Syncer) eraseOld(ctx context.Context, settings *home.Settings, r purge.Request) error {
	target := s.PurgeTarget(settings)
	plan, err := target.Plan(ctx, r, time.Now())
	if err != nil {
		return err
	}
	if plan.Unread != nil || len(plan.Erased) == 0 {
		return plan.Unread
	}
	_, err = s.apply(ctx, target, plan)
	return errors.Join(err, s.runner().CatchUp(ctx))
}
