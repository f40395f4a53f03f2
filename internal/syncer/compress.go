package syncer

import (
	"context"
	"errors"
	"time"
)

// compress compresses the idle sessions, once a day and whenever the setting
// changes. Under a config that cannot be read it leaves them, since that may forbid it.
func (s *Syncer) compress(ctx context.Context) error {
	settings := s.Home.Load()
	since, compresses := settings.Retention.IdleSince(time.Now())
	if settings.Err != nil || !compresses {
		return nil //nolint:nilerr // the hook and every command report a broken config already
	}
	stamp := dailyStamp{s.Home.CompressedStamp(), settings.Retention.CompressAfter}
	if !stamp.isDue(time.Now()) {
		return nil
	}
	_, err := s.Ledger.CompressIdle(ctx, since)
	if ctx.Err() != nil {
		return err // the next sync goes on
	}
	// A session that fails would fail at every turn, so it too waits a day.
	return errors.Join(err, stamp.write())
}
