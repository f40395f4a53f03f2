package rescue

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
)

// The errors of Keeper.Keep are worded for the agent, to follow "because".

var (
	errTooSlow = errors.New("copying them takes more than two seconds")
	errLedger  = errors.New("they are hookledger's record of the user's sessions, which only `hookledger purge` is to erase")
)

const nameTheTargets = "The call does not spell out what it deletes, so all that it might reach counts. You may name the files instead"

// A tooLargeError says that the files at risk are more than MaxCall.
type tooLargeError struct{ largest Copy }

func errTooLarge(files []*file) error {
	largest := slices.MaxFunc(files, func(a, b *file) int { return cmp.Compare(a.Size, b.Size) })
	return &tooLargeError{largest.Copy}
}

func (e *tooLargeError) Error() string {
	const megabyte = 1e6
	return fmt.Sprintf("they are too large: over the limit of %.0f MB, with %.1f MB in %s",
		MaxCall/megabyte, float64(e.largest.Size)/megabyte, e.largest.Path)
}

// An unreadableError says that the fault is with the file, and not with the store.
type unreadableError struct{ err error }

func (e *unreadableError) Error() string { return "one cannot be read: " + e.err.Error() }

// explain words why files were not kept.
func explain(err error) error {
	_, isTooLarge := errors.AsType[*tooLargeError](err)
	_, isUnreadable := errors.AsType[*unreadableError](err)
	switch {
	case err == nil, isTooLarge, isUnreadable, errors.Is(err, errLedger):
		return err
	case errors.Is(err, context.DeadlineExceeded):
		return errTooSlow
	}
	return fmt.Errorf("the cache folder cannot be written: %w", err)
}
