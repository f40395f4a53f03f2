package syncer

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/hookledger/hookledger/internal/fsx"
)

// compressEvery spares each sync a look at every session.
const compressEvery = 24 * time.Hour

// compress compresses the idle sessions, once a day and whenever the setting
// changes. Under a config that cannot be read it leaves them, since that may forbid it.
func (s *Syncer) compress(ctx context.Context) error {
	settings := s.Home.Load()
	since, compresses := settings.Retention.IdleSince(time.Now())
	if settings.Err != nil || !compresses {
		return nil //nolint:nilerr // the hook and every command report a broken config already
	}
	stamp := s.Home.CompressedStamp()
	info, err := os.Stat(stamp)
	if err == nil && time.Since(info.ModTime()).Abs() < compressEvery {
		setting, _ := fsx.ReadSmall(stamp, 1<<10) // one that cannot be read has changed
		if string(setting) == settings.Retention.CompressAfter {
			return nil
		}
	}
	_, err = s.Ledger.CompressIdle(ctx, since)
	if ctx.Err() != nil {
		return err // the next sync goes on
	}
	// A session that fails would fail at every turn, so it too waits a day.
	return errors.Join(err, fsx.WriteFile(stamp, []byte(settings.Retention.CompressAfter)))
}
