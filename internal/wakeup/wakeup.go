// Package wakeup is how hooks ask for a background sync, so that one runs at a
// time and no request is missed.
//
// A hook leaves a request and then looks whether anyone serves; if not, it
// starts a server. A server gives up its lock and then looks for a request.
// Whichever of the two looks last sees what the other did.
package wakeup

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/hookledger/hookledger/internal/fsx"
)

// Paths returns the files that this package keeps in a home.
func Paths(home string) (request, lock string) {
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

// Request asks for a sync, and reports whether a server has to be started for it.
func Request(home string) (start bool, err error) {
	request, lock := Paths(home)
	if err := os.WriteFile(request, nil, fsx.FileMode); err != nil {
		return false, err
	}
	unlock, err := tryLock(lock)
	if unlock != nil {
		unlock()
	}
	return unlock != nil, err
}

// Serve calls sync until no request is left. It returns at once if another
// process is serving, and leaves requests to the next one once ctx is done.
func Serve(ctx context.Context, home string, sync func()) error {
	request, lock := Paths(home)
	for ctx.Err() == nil {
		if _, err := os.Stat(request); err != nil {
			return unlessGone(err)
		}
		unlock, err := tryLock(lock)
		if unlock == nil {
			return unlessGone(err)
		}
		if err = os.Remove(request); err == nil {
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
