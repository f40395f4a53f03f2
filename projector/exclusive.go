package projector

import (
	"context"
	"errors"
	"math"
	"path/filepath"

	"github.com/hookledger/hookledger/internal/fsx"
)

// The lock files in a Runner's Dir. Whoever needs both takes the first one first.
const (
	draftLock = ".rebuild.lock" // for a rebuild's drafts
	writeLock = ".write.lock"   // for every other change
)

// Exclusive runs fn while nothing in dir is being caught up or rebuilt. fn must not
// use a Runner of dir.
func Exclusive(ctx context.Context, dir string, fn func() error) error {
	for _, name := range [...]string{draftLock, writeLock} {
		unlock, err := fsx.Lock(ctx, filepath.Join(dir, name), math.MaxInt64)
		if err != nil {
			return err
		}
		defer unlock()
	}
	if err := poolOf(ctx).closeIdle(); err != nil {
		return err
	}
	return fn()
}

// Discard removes every projection in dir, with all its files. Call it from within Exclusive.
func Discard(dir string) error {
	entries, err := fsx.ReadDir(dir)
	for _, entry := range entries {
		if entry.Name() != draftLock && entry.Name() != writeLock {
			err = errors.Join(err, fsx.RemoveAll(filepath.Join(dir, entry.Name())))
		}
	}
	return err
}
