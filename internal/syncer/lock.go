package syncer

import (
	"context"
	"errors"
	"math"
	"path/filepath"

	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/internal/home"
	"github.com/hookledger/hookledger/projector"
)

// lock waits until no other sync or rebuild runs. The file is in data/, so that
// deleting state/ does not let a second one in.
func lock(ctx context.Context, homeDir string) (unlock func(), err error) {
	return fsx.Lock(ctx, filepath.Join(homeDir, "data", "sync.lock"), math.MaxInt64)
}

// Exclusive runs fn while no sync, rebuild or catch-up runs. It waits for as
// long as ctx lasts. Of this package, fn may call only Discard.
func Exclusive(ctx context.Context, homeDir string, fn func() error) error {
	unlock, err := lock(ctx, homeDir)
	if err != nil {
		return err
	}
	defer unlock()
	return projector.Exclusive(ctx, home.Home{Dir: homeDir}.Projections(), fn)
}

// Rewrite runs a change to stored events, and discards what was derived from them.
func Rewrite(ctx context.Context, homeDir string, change func() error) error {
	return Exclusive(ctx, homeDir, func() error {
		if err := Discard(homeDir); err != nil {
			return err
		}
		return change()
	})
}

// Discard removes every projection, with its write-ahead log and unfinished
// rebuilds, the Markdown view of memory, and the hosts' copies of skills. Call it
// from within Exclusive. The next reader or sync builds them again.
func Discard(homeDir string) error {
	home := home.Home{Dir: homeDir}
	return errors.Join(projector.Discard(home.Projections()), fsx.RemoveAll(home.MemoryView()), withdrawSkills(homeDir))
}
