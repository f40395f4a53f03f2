package syncer

import (
	"context"

	"github.com/hookledger/hookledger/internal/home"
	"github.com/hookledger/hookledger/internal/project/history"
	"github.com/hookledger/hookledger/projector"
)

// Projects returns the home, as the package that knows its projects' names takes it.
func (s *Syncer) Projects(c *home.Settings) history.Home {
	return history.Home{Home: s.Home, Settings: c, Ledger: s.Ledger}
}

// A renamedSource gives the ledger's events to the projectors under today's names
// for their projects and senders.
type renamedSource struct {
	projector.SessionSource
	syncer *Syncer
}

// pin returns a source that keeps to today's names, and their version.
func (r renamedSource) pin(ctx context.Context) (projector.SessionSource, string, error) {
	settings := r.syncer.Home.Load()
	projects := r.syncer.Projects(settings)
	if settings.Err == nil && r.syncer.surveyed.CompareAndSwap(false, true) {
		_ = projects.Survey(ctx) // a home that cannot be written can still be read
	}
	c, err := projects.Load(ctx)
	version := c.RenameVersion()
	if version == "" {
		return r.SessionSource, "", err
	}
	return rewriting{r.SessionSource, c.Rename}, version, err
}
