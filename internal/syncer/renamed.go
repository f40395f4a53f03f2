package syncer

import (
	"context"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/home"
	"github.com/hookledger/hookledger/internal/project/history"
	"github.com/hookledger/hookledger/sinks"
)

// Projects returns the home, as the package that knows its projects' names takes it.
func (s *Syncer) Projects(c *home.Settings) history.Home {
	return history.Home{Home: s.Home, Settings: c, Ledger: s.Ledger}
}

// A renamedSource gives the ledger's events to the projectors under today's names
// for their projects and senders.
type renamedSource struct {
	sinks.Source
	syncer *Syncer
}

// Pin implements projector.VersionedSource.
func (r renamedSource) Pin(ctx context.Context) (sinks.Source, string, error) {
	settings := r.syncer.Home.Load()
	projects := r.syncer.Projects(settings)
	if settings.Err == nil && r.syncer.surveyed.CompareAndSwap(false, true) {
		_ = projects.Survey(ctx) // a home that cannot be written can still be read
	}
	c, err := projects.Load(ctx)
	version := c.RenameVersion()
	if version == "" {
		return r.Source, "", err
	}
	return renaming{r.Source, c}, version, err
}

type renaming struct {
	source sinks.Source
	config *home.Settings
}

func (r renaming) Read(ctx context.Context, from sinks.Cursor, deliver func([]envelope.HookEventEnvelope, sinks.Cursor) error) error {
	return r.source.Read(ctx, from, func(batch []envelope.HookEventEnvelope, next sinks.Cursor) error {
		for i := range batch {
			r.config.Rename(&batch[i])
		}
		return deliver(batch, next)
	})
}
