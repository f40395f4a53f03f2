// Package exclusive holds off every projector.Runner of a folder, so that a purge
// can remove what they have derived.
package exclusive

import (
	"context"
	"errors"
	"math"
	"path/filepath"

	"github.com/hookledger/hookledger/internal/base/fsx"
)

// The lock files in a Runner's Dir. Whoever needs both takes the first one first.
const (
	DraftLock = ".rebuild.lock" // for a rebuild's drafts
	WriteLock = ".write.lock"   // for every other change
)

// Run runs fn while nothing in dir is being caught up or rebuilt. fn must not
// use a Runner of dir.
func Run(ctx context.Context, dir string, fn func() error) error {
	for _, name := range [...]string{DraftLock, WriteLock} {
		unlock, err := fsx.Lock(ctx, filepath.Join(dir, name), math.MaxInt64)
		if err != nil {
			return err
		}
		defer unlock()
	}
	return fn()
}

// Discard removes every projection in dir, with all its files. Call it from within Run.
func Discard(dir string) error {
	entries, err := fsx.ReadDir(dir)
	for _, entry := range entries {
		if entry.Name() != DraftLock && entry.Name() != WriteLock {
			err = errors.Join(err, fsx.RemoveAll(filepath.Join(dir, entry.Name())))
		}
	}
	return err
}
