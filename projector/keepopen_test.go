package projector_test

import (
	"database/sql"
	"testing"

	"github.com/hookledger/hookledger/projector"
)

func TestKeepOpenLastsUntilAPurgeOrTheRelease(t *testing.T) {
	r := newRig(t, commands{})
	ctx, release := projector.KeepOpen(t.Context())
	// A database has a write-ahead log beside it for as long as it is open.
	isOpen := func() bool { return len(r.files("commands")) > 1 }
	recordAndRead := func(want string) {
		t.Helper()
		r.record("ls")
		check(t, r.CatchUp(ctx))
		check(t, r.View(ctx, "commands", func(tx *sql.Tx) error {
			got, err := favourites(ctx, tx)
			if got != want {
				t.Errorf("got %q, want %q", got, want)
			}
			return err
		}))
	}

	recordAndRead("1 ls")
	recordAndRead("2 ls")
	if !isOpen() {
		t.Error("it was closed between uses")
	}
	check(t, projector.Exclusive(ctx, r.Dir, func() error {
		if isOpen() {
			t.Error("it is open during a purge")
		}
		return projector.Discard(r.Dir)
	}))
	recordAndRead("3 ls")
	check(t, release())
	recordAndRead("4 ls")
	if isOpen() {
		t.Error("it is open after the release")
	}
}
