package syncer

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"os"
	"time"

	"github.com/hookledger/hookledger/internal/home"
	"github.com/hookledger/hookledger/internal/purge"
	"github.com/hookledger/hookledger/projector"
	"github.com/hookledger/hookledger/projector/memory"
	"github.com/hookledger/hookledger/sinks/jsonl"
)

// PurgeTarget returns the home as a purge sees it.
func (s *Syncer) PurgeTarget(settings *home.Settings) *purge.Home {
	return &purge.Home{
		Dir: s.Home.Dir, Ledger: s.Ledger, Options: settings.Options(s.Warn), Kept: s.Home.Kept(),
		Memories: func(ctx context.Context) (*memory.Store, error) { return s.loadMemories(ctx, settings) },
		Discard:  func() error { return Discard(s.Home.Dir) },
	}
}

// loadMemories is stricter than Read: it waits for the whole ledger, or fails.
func (s *Syncer) loadMemories(ctx context.Context, settings *home.Settings) (store *memory.Store, err error) {
	r := s.runnerOf(memory.Name)
	if len(r.Projectors) == 0 {
		owners, err := s.owners(settings)
		if err != nil {
			return nil, err
		}
		r.Projectors = []projector.Projector{memory.New(MemoryOptions(settings, owners))}
	}
	if err := r.CatchUp(ctx); err != nil {
		return nil, err
	}
	err = r.View(ctx, memory.Name, func(tx *sql.Tx) (err error) {
		store, err = memory.Load(ctx, tx)
		return err
	})
	return store, err
}

func (s *Syncer) owners(settings *home.Settings) ([]string, error) {
	id, _, err := s.Ledger.Identity()
	return append(id.Origins(), settings.Trust.Owners()...), err
}

// Following returns a Syncer that is fit only to follow purges in a home, and
// leaves the projections for the next reader or sync to build.
func Following(dir string, ledger *jsonl.Ledger) *Syncer {
	return &Syncer{Home: home.Home{Dir: dir, Getenv: os.Getenv}, Ledger: ledger, Warn: func(error) {}}
}

// FollowPurge erases what another home's purge erased there.
func (s *Syncer) FollowPurge(ctx context.Context, r purge.Request) (erased []jsonl.Erased, err error) {
	err = s.locked(ctx, func(ctx context.Context) error {
		target := s.PurgeTarget(s.Home.Load())
		plan, err := target.Plan(ctx, r, time.Now())
		if err != nil {
			return err
		}
		if plan.Unread != nil {
			return plan.Unread
		}
		// Building the projections again is too costly to do for nothing.
		if len(plan.Erased)+len(target.Unreadable(r)) == 0 {
			_, err := target.EraseFromStream(ctx, plan)
			return err
		}
		outcome, err := s.apply(ctx, target, plan)
		erased = outcome.Erased
		return err
	})
	return erased, err
}

// PlanPurge returns what Purge would erase now. With an error, that is only a part.
func (s *Syncer) PlanPurge(ctx context.Context, r purge.Request) (outcome purge.Outcome, err error) {
	homes, err := s.purgedHomes()
	for _, home := range homes {
		plan, planErr := home.PurgeTarget(home.Home.Load()).Plan(ctx, r, time.Now())
		if planErr != nil {
			return outcome, planErr
		}
		outcome = outcome.With(plan.Outcome)
		err = errors.Join(err, plan.Unread)
	}
	return outcome, err
}

// Purge erases events, and builds the projections again from what is left.
func (s *Syncer) Purge(ctx context.Context, r purge.Request) (outcome purge.Outcome, err error) {
	homes, err := s.purgedHomes()
	for _, home := range homes {
		steps := []step{func(ctx context.Context) error {
			target := home.PurgeTarget(home.Home.Load())
			plan, err := target.Plan(ctx, r, time.Now())
			if err != nil {
				return err
			}
			erased, err := home.apply(ctx, target, plan)
			outcome = outcome.With(erased)
			if err != nil {
				return err
			}
			return home.Home.Load().ForgetCheckouts(home.Home, r.WholeProject(), r.Text)
		}}
		if home == s {
			steps = append(steps, s.runner().CatchUp, s.RefreshMemory, s.refreshSkills)
		}
		err = errors.Join(err, home.locked(ctx, steps...))
	}
	return outcome, err
}

// purgedHomes returns s and, if there is one, the home that hooks have kept beside it.
func (s *Syncer) purgedHomes() ([]*Syncer, error) {
	dir := s.Home.Beside()
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return []*Syncer{s}, nil
	}
	ledger, err := jsonl.Open(dir, jsonl.Options{})
	if err != nil {
		return []*Syncer{s}, err
	}
	return []*Syncer{s, Following(dir, ledger)}, nil
}

// apply needs the sync's lock.
func (s *Syncer) apply(ctx context.Context, target *purge.Home, plan *purge.Plan) (outcome purge.Outcome, err error) {
	outcome.Memories, outcome.Kept = plan.Memories, plan.Kept
	err = projector.Exclusive(ctx, s.Home.Projections(), func() (err error) {
		outcome.Erased, err = target.Apply(ctx, plan, time.Now())
		return err
	})
	messages, streamErr := target.EraseFromStream(ctx, plan)
	outcome.Messages = messages
	return outcome, errors.Join(err, streamErr)
}
