package rescue

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/hookledger/hookledger/internal/fsx"
)

// Pick returns the versions that Erase would remove, and writes nothing.
func (s Store) Pick(pick func(Version) bool) (picked History, err error) {
	for _, dir := range s.dirs {
		calls, err := readCalls(dir, "")
		if err != nil {
			return nil, err
		}
		picked = append(picked, HistoryOf(calls).Where(pick)...)
	}
	return picked, nil
}

// wasUsed reports whether anything was ever kept in one of the store's folders.
func wasUsed(dir string) bool { return fsx.HasEntry(lockPath(dir)) }

// Erase removes the versions that pick chooses, lapsed or not, and any object that has no record.
func (s Store) Erase(ctx context.Context, pick func(Version) bool) (err error) {
	for _, dir := range s.dirs {
		if wasUsed(dir) {
			err = errors.Join(err, erase(ctx, dir, pick))
		}
		if fsx.IsDir(shellsPath(dir)) {
			err = errors.Join(err, eraseShells(dir, pick))
		}
	}
	return err
}

func erase(ctx context.Context, dir string, pick func(Version) bool) error {
	unlock, err := fsx.Lock(ctx, lockPath(dir), time.Minute)
	if err != nil {
		return err
	}
	defer unlock()
	calls, err := readCalls(dir, "")
	if err != nil {
		return err
	}
	var staying []*Call
	for _, call := range calls {
		rest := call.without(pick)
		switch {
		case rest.files() == 0:
			err = fsx.Remove(call.recordPath())
		case rest.files() < call.files():
			err = fsx.WriteFile(call.recordPath(), rest.encode())
		}
		if err != nil {
			return err
		}
		if rest.files() > 0 {
			staying = append(staying, rest)
		}
	}
	return sweep(ctx, dir, staying)
}

// without returns what is left of a call without the versions that pick chooses.
func (c *Call) without(pick func(Version) bool) *Call {
	rest := new(*c)
	rest.Copies, rest.Committed = nil, nil
	for v := range c.versions() {
		switch {
		case pick(v):
		case v.InGit:
			rest.Committed = append(rest.Committed, v.Copy)
		default:
			rest.Copies = append(rest.Copies, v.Copy)
		}
	}
	if len(rest.Copies) < len(c.Copies) {
		rest.Folders = slices.DeleteFunc(slices.Clone(c.Folders), func(folder Copy) bool {
			return !slices.ContainsFunc(rest.Copies, func(c Copy) bool { return isWithin(c.Path, folder.Path) })
		})
	}
	return rest
}
