package cli

import (
	"context"
	"database/sql"
	"runtime/debug"

	"github.com/hookledger/hookledger/internal/home"
	"github.com/hookledger/hookledger/internal/importer"
	"github.com/hookledger/hookledger/internal/syncer"
	"github.com/hookledger/hookledger/projector"
	"github.com/hookledger/hookledger/projector/sessions"
	"github.com/hookledger/hookledger/sinks/jsonl"
)

func (a *app) syncer(h *openedHome) *syncer.Syncer {
	builtIn := []projector.Projector{sessions.NewWithPrices(h.priceList()), a.memoryProjector(h), h.skillsProjector()}
	s := &syncer.Syncer{
		Home: h.Home, Ledger: h.ledger,
		Projectors: append(builtIn, a.Projectors...),
		Drafter:    a.Drafter, SkillFolders: func() []string { return a.skillFolders(h) },
		Unsent:   a.forwarder(h).Unsent,
		OwnModel: a.Model, Adapters: a.Adapters, Warn: func(err error) { a.note("warning: %v", err) },
	}
	s.Importer = func(settings *home.Settings) *importer.Importer {
		return &importer.Importer{
			Home: h.Home, Ledger: s.Ledger, Settings: settings, Options: a.options(&openedHome{Home: h.Home, Settings: settings}),
			Report: func(p jsonl.Problem) { s.Warn(p) },
		}
	}
	return s
}

// readSessions catches the session index up, and calls read with it. read is
// called again if the index turns out to be corrupt, so it should gather its
// answer and print nothing. With no home it is not called at all.
func (a *app) readSessions(ctx context.Context, h *openedHome, read func(*sql.Tx) error) error {
	return a.readProjection(ctx, h, sessions.Name, read)
}

func (a *app) readProjection(ctx context.Context, h *openedHome, name string, read func(*sql.Tx) error) error {
	s, p := a.syncer(h), a.newProjecting()
	s.Progress = p.add
	s.Warn = func(err error) {
		p.clear()
		a.note("warning: %v", err)
	}
	defer p.end()
	return s.Read(ctx, name, read)
}

// projecting counts the events that are projected. On a terminal it shows the
// count, once the work has taken long enough to notice.
type projecting struct {
	*progress
	events  int
	restore func()
}

func (a *app) newProjecting() *projecting {
	return &projecting{progress: a.newProgress()}
}

func (p *projecting) add(events int) {
	const longRun = 4096
	if p.events >= longRun && p.restore == nil {
		p.restore = collectLessOften()
	}
	p.events += events
	p.show("indexing: %d events", p.events)
}

func (p *projecting) end() {
	p.clear()
	if p.restore != nil {
		p.restore()
	}
}

// collectLessOften suits a long run, in which nearly all of the heap is garbage:
// collecting it at the usual rate takes a quarter of the time.
func collectLessOften() (restore func()) {
	percent, limit := debug.SetGCPercent(400), debug.SetMemoryLimit(-1)
	debug.SetMemoryLimit(min(limit, 120<<20))
	return func() {
		debug.SetGCPercent(percent)
		debug.SetMemoryLimit(limit)
	}
}
