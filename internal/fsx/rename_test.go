package fsx

import (
	"errors"
	"io/fs"
	"os"
	"testing"
	"testing/synctest"
	"time"
)

func TestARenameWaitsForAFileThatIsOpen(t *testing.T) {
	for name, c := range map[string]struct {
		refusal       error
		lasts, waited time.Duration
		want          error
	}{
		"the target is open": {errAccessDenied, renameWait, renameWait, nil},
		"the source is open": {errSharingViolation, time.Millisecond, time.Millisecond, nil},
		"a range is locked":  {errLockViolation, time.Millisecond, time.Millisecond, nil},
		"it stays open":      {errSharingViolation, time.Hour, renameWait, errSharingViolation},
		"another failure":    {fs.ErrNotExist, time.Hour, 0, fs.ErrNotExist},
	} {
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			err := retryWhileOpen(func() error {
				if time.Since(start) < c.lasts {
					return &os.LinkError{Op: "rename", Err: c.refusal}
				}
				return nil
			})
			if waited := time.Since(start); !errors.Is(err, c.want) || waited != c.waited {
				t.Errorf("%s: %v after %v; want %v after %v", name, err, waited, c.want, c.waited)
			}
		})
	}
}
