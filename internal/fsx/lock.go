package fsx

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/gofrs/flock"
)

// ErrLocked says that another process held a lock for the whole wait.
var ErrLocked = errors.New("locked by another process")

// lockFlag has O_NONBLOCK, which package os would otherwise set and unset with four system calls.
const lockFlag = os.O_CREATE | os.O_RDONLY | syscall.O_NONBLOCK

// Lock takes the exclusive lock on path, a file that is used for nothing else
// and never deleted. The lock ends with unlock or with the process.
func Lock(ctx context.Context, path string, wait time.Duration) (unlock func(), err error) {
	return take(ctx, path, wait, (*flock.Flock).TryLock)
}

// LockShared is Lock for a lock that many may hold at once, while none holds the exclusive one.
func LockShared(ctx context.Context, path string, wait time.Duration) (unlock func(), err error) {
	return take(ctx, path, wait, (*flock.Flock).TryRLock)
}

func take(ctx context.Context, path string, wait time.Duration, try func(*flock.Flock) (bool, error)) (unlock func(), err error) {
	lock := flock.New(path, flock.SetPermissions(FileMode), flock.SetFlag(lockFlag))
	ok, err := try(lock)
	if errors.Is(err, fs.ErrNotExist) {
		if err := MkdirAll(filepath.Dir(path)); err != nil {
			return nil, err
		}
		ok, err = try(lock)
	}
	// Most holders are done in well under a millisecond, so start with short pauses.
	deadline := time.Now().Add(wait)
	for pause := 100 * time.Microsecond; err == nil && !ok; pause = min(2*pause, 8*time.Millisecond) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if !time.Now().Before(deadline) {
			return nil, fmt.Errorf("%s: %w", path, ErrLocked)
		}
		time.Sleep(min(pause, time.Until(deadline)))
		ok, err = try(lock)
	}
	if err != nil {
		return nil, err
	}
	return func() { _ = lock.Unlock() }, nil
}
