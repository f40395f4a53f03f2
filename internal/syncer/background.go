package syncer

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/hookledger/hookledger/internal/home"
	"github.com/hookledger/hookledger/internal/project"
)

// Background serves the hooks' requests for a sync until there is none left, or
// the deadline has passed. Nobody is watching, so what goes wrong is logged.
// sync is s.Sync, or a wrapper of it.
func (s *Syncer) Background(ctx context.Context, deadline time.Duration, sync func(context.Context) error) {
	ctx, cancel := context.WithTimeout(ctx, deadline)
	defer cancel()
	err := home.ServeSync(ctx, s.Home.Dir, func() {
		err := sync(ctx)
		if errors.Is(ctx.Err(), context.DeadlineExceeded) {
			err = fmt.Errorf("stopped after %v; the next sync goes on from there", deadline)
		}
		if s.deleted() {
			s.removeLeftovers()
		} else {
			s.Log(err)
		}
	})
	s.Log(err)
}

// Log adds a problem to the home's error log, unless the home is gone.
func (s *Syncer) Log(err error) {
	if err != nil && !s.deleted() {
		entry := home.LogEntry{Time: time.Now(), Event: "sync", Message: err.Error()}
		_ = home.WriteLog(s.Home.Dir, s.Home.Load().Redactor(), entry) // there is nobody else to tell
	}
}

// deleted reports whether the home was deleted under a background sync. Only
// hooks and the start of a round make the lock file, and nothing removes it.
func (s *Syncer) deleted() bool {
	_, lock := home.SyncPaths(s.Home.Dir)
	_, lockErr := os.Stat(lock)
	_, ledgerErr := os.Stat(s.Home.Path("sessions"))
	return lockErr != nil && ledgerErr != nil
}

// removeLeftovers removes what a step that was under way has made in a home while it was
// being deleted. Folders go only if they are empty then.
func (s *Syncer) removeLeftovers() {
	_ = os.RemoveAll(s.Home.Path("state"))
	_ = os.RemoveAll(string(project.CheckoutsIn(s.Home.Dir)))
	for _, name := range [...]string{
		"data/journal", "data/journal.lock", "data/sync.lock", "data/origin.json", "data/origin.copy.json", "data/origin.lock",
		transcriptCursor, "data/cursors", "data", ".",
	} {
		_ = os.Remove(s.Home.Path(name))
	}
}
