// Package syncer does the work that is off the hook's path: it keeps the
// projections up to date, and runs the workers. A [Round] is a sync together with
// the purges before it and the forwarding beside it. One sync or rebuild runs at a time.
//
// The first sync after an import misses the aim of twice the first release's speed. It
// does what that did not: it decompresses the ledger, once for renamed projects and once to
// project it, indexes written code, and writes 90 days' digests, which alone are a quarter of it.
//
// Nothing here creates a home: where there is none, there is nothing to do.
package syncer

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/home"
	"github.com/hookledger/hookledger/internal/importer"
	"github.com/hookledger/hookledger/projector"
	"github.com/hookledger/hookledger/projector/model"
	"github.com/hookledger/hookledger/projector/skills"
	"github.com/hookledger/hookledger/sinks"
	"github.com/hookledger/hookledger/sinks/jsonl"
)

// readLockTimeout is how long a reader waits for another process's catch-up,
// before it makes do with what is there.
const readLockTimeout = 10 * time.Second

// A Syncer works on one home.
type Syncer struct {
	Home       home.Home
	Ledger     *jsonl.Ledger
	Projectors []projector.Projector
	// Importer returns what stores the transcripts' events, under the given settings.
	Importer func(*home.Settings) *importer.Importer
	// Drafter, which may be nil, words skills in the place of the model.
	Drafter skills.Drafter
	// SkillFolders, which may be nil, returns those of the hosts on this machine.
	SkillFolders func() []string
	// OwnModel, which may be nil, takes the place of the config's.
	OwnModel model.Model
	// Adapters are the hosts whose own models may be asked.
	Adapters adapters.Registry

	// Unsent, which may be nil, returns the keys of the events from before a time that
	// some sink has yet to get. Retention leaves them until it has.
	Unsent func(ctx context.Context, before time.Time) (map[string]bool, error)

	// Meanwhile, which may be nil, is told that there may be new events while a sync
	// turns to the model, or waits for it. It must return at once.
	Meanwhile func()
	// Warn is told why a reader got a projection that may be behind the ledger.
	Warn func(error)
	// Progress, which may be nil, is told of the events that are read for the
	// projectors, a batch at a time and each once.
	Progress func(events int)

	// surveyed says that the ledger has been searched for renamed projects, in this sync or outside any.
	surveyed atomic.Bool
}

func (s *Syncer) homeIsMissing() bool {
	_, err := os.Stat(s.Home.Dir)
	return errors.Is(err, fs.ErrNotExist)
}

func (s *Syncer) runner() *projector.Runner {
	watched := &progressSource{SessionSource: s.Ledger, progress: s.Progress}
	source := redactedSource{renamedSource: renamedSource{SessionSource: watched, syncer: s}, ledger: s.Ledger}
	return &projector.Runner{Dir: s.Home.Projections(), Source: source, Projectors: s.Projectors}
}

// Sync projects what is new and runs the workers. It waits for any other sync.
func (s *Syncer) Sync(ctx context.Context) error {
	s.surveyed.Store(false)
	if !s.mayWaitForModel() { // so the learner need not open its database again
		keeping, release := projector.KeepOpen(ctx)
		defer func() { _ = release() }() // what was written is committed
		ctx = keeping
	}
	defer s.learnSkills(ctx)
	defer s.askModel(ctx) // once the lock is given up
	defer s.meanwhile()
	return s.locked(ctx,
		s.removeCopies,
		s.runner().CatchUp,
		s.recoverLedger,
		s.worker(s.readTranscripts),
		s.retain,
		s.tidy,
		s.worker(s.dateSuggestions),
		s.worker(s.dream),
		s.RefreshMemory,
		s.refreshSkills,
		s.compress,
	)
}

func (s *Syncer) mayWaitForModel() bool {
	return s.OwnModel != nil || s.Drafter != nil || s.Home.Load().Model.Provider != ""
}

func (s *Syncer) meanwhile() {
	if s.Meanwhile != nil {
		s.Meanwhile()
	}
}

// Project catches the projections up, and does nothing else. It waits for no sync.
func (s *Syncer) Project(ctx context.Context) error { return s.runner().CatchUp(ctx) }

// Rebuild projects the whole ledger from nothing. It runs no worker.
func (s *Syncer) Rebuild(ctx context.Context) error {
	return s.locked(ctx, s.Ledger.Rescan, s.runner().Rebuild, s.RefreshMemory, s.refreshSkills)
}

type step func(context.Context) error

// locked runs steps under the lock. One that fails does not stop the next.
func (s *Syncer) locked(ctx context.Context, steps ...step) (errs error) {
	if s.homeIsMissing() {
		return nil
	}
	unlock, err := lock(ctx, s.Home.Dir)
	if err != nil {
		return err
	}
	defer unlock()
	ctx, release := projector.KeepOpen(ctx)
	defer func() { errs = errors.Join(errs, release()) }()
	for _, step := range steps {
		if err := ctx.Err(); err != nil || s.homeIsMissing() {
			return errors.Join(errs, err)
		}
		errs = errors.Join(errs, step(ctx))
	}
	return errs
}

// worker makes a step of something that appends events and says how many.
// Nothing may be recorded during a pause, or under rules that cannot be read.
func (s *Syncer) worker(work func(context.Context, *home.Settings) (added int, err error)) step {
	return func(ctx context.Context) error {
		settings := s.Home.Load()
		if _, paused := s.Home.Paused(time.Now()); paused || settings.Err != nil {
			return nil //nolint:nilerr // the hook and every command report a broken config already
		}
		added, err := work(ctx, settings)
		if added > 0 {
			err = errors.Join(err, s.runner().CatchUp(ctx))
		}
		return err
	}
}

// Read catches up one projector, and calls read as projector.Runner.View does.
// It waits for no worker and no rebuild. With no home, read is not called.
func (s *Syncer) Read(ctx context.Context, name string, read func(*sql.Tx) error) error {
	if s.homeIsMissing() {
		return nil
	}
	ctx, release := projector.KeepOpen(ctx)
	defer func() { _ = release() }() // what was written is committed
	r := s.runnerOf(name)
	r.LockTimeout = readLockTimeout
	catchUpErr := r.CatchUp(ctx)
	if err := r.View(ctx, name, read); err != nil {
		return err
	}
	if catchUpErr != nil {
		s.Warn(fmt.Errorf("the latest events may be missing: %w", catchUpErr))
	}
	return nil
}

// ReadCurrent is Read for a caller that must not miss an event. It waits for as
// long as another process is projecting, and fails where Read would warn.
func (s *Syncer) ReadCurrent(ctx context.Context, name string, read func(*sql.Tx) error) error {
	if s.homeIsMissing() {
		return nil
	}
	ctx, release := projector.KeepOpen(ctx)
	defer func() { _ = release() }() // what was written is committed
	r := s.runnerOf(name)
	if err := r.CatchUp(ctx); err != nil {
		return err
	}
	return r.View(ctx, name, read)
}

func (s *Syncer) runnerOf(name string) *projector.Runner {
	r := s.runner()
	r.Projectors = slices.DeleteFunc(slices.Clone(r.Projectors), func(p projector.Projector) bool { return p.Name() != name })
	return r
}

// A progressSource reports the events that it delivers in one catch-up. Projectors
// at different cursors take turns to read up to the end, so the longest read has them all.
type progressSource struct {
	projector.SessionSource
	progress func(events int)
	reported int
}

func (w *progressSource) Read(
	ctx context.Context, from sinks.Cursor, deliver func([]envelope.HookEventEnvelope, sinks.Cursor) error,
) error {
	read := 0
	return w.SessionSource.Read(ctx, from, func(batch []envelope.HookEventEnvelope, next sinks.Cursor) error {
		read += len(batch)
		if w.progress != nil && read > w.reported {
			w.progress(read - w.reported)
			w.reported = read
		}
		return deliver(batch, next)
	})
}

// Refresh brings the projections up to date, and with them what is recalled and
// the hosts' copies of skills. It runs no worker.
func (s *Syncer) Refresh(ctx context.Context) error {
	return s.locked(ctx, s.runner().CatchUp, s.RefreshMemory, s.refreshSkills)
}
