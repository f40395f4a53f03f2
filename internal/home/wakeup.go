package home

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/hookledger/hookledger/internal/fsx"
)

// Hooks ask for a background sync through two files, so that one sync runs at a
// time and no request is missed.
//
// A hook leaves a request and then looks whether anyone serves; if not, it
// starts a server. A server gives up its lock and then looks for a request.
// Whichever of the two looks last sees what the other did.

// SyncPaths returns those two files.
func SyncPaths(home string) (request, lock string) {
	return filepath.Join(home, "data", "background.wanted"), filepath.Join(home, "data", "background.lock")
}

// tryLock makes no folder, so that it cannot bring back a home that was deleted.
// Its unlock is nil if someone else has the lock.
func tryLock(path string) (unlock func(), err error) {
	lock := flock.New(path, flock.SetPermissions(fsx.FileMode))
	if ok, err := lock.TryLock(); !ok {
		return nil, err
	}
	return func() { _ = lock.Unlock() }, nil
}

// RequestSync asks for a sync, and reports whether a server has to be started for it.
func RequestSync(home string) (start bool, err error) {
	request, lock := SyncPaths(home)
	if err := os.WriteFile(request, nil, fsx.FileMode); err != nil {
		return false, err
	}
	unlock, err := tryLock(lock)
	if unlock != nil {
		unlock()
	}
	return unlock != nil, err
}

// ServeSync calls sync until no request is left. It returns at once if another
// process is serving, and leaves requests to the next one once ctx is done.
func ServeSync(ctx context.Context, home string, sync func()) error {
	request, lock := SyncPaths(home)
	for ctx.Err() == nil {
		if _, err := os.Stat(request); err != nil {
			return unlessGone(err)
		}
		unlock, err := tryLock(lock)
		if unlock == nil {
			return unlessGone(err)
		}
		err = os.Remove(request)
		if err == nil {
			sync()
		}
		unlock()
		if unlessGone(err) != nil {
			return err
		}
	}
	return nil
}

func unlessGone(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
