package syncer

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/internal/home"
	"github.com/hookledger/hookledger/projector/dream"
	"github.com/hookledger/hookledger/projector/model"
)

// Model returns the model for a worker, or nil if none is configured or may be
// asked now. It has the deadline, the pauses and the daily cap, and redacts both
// ways. A worker does not retry: on model.ErrResting it keeps its work for a
// later sync. Do not call it from within Read.
func (s *Syncer) Model(settings *home.Settings) model.Model {
	if g := s.guard(settings); g != nil {
		return g
	}
	return nil
}

func (s *Syncer) guard(settings *home.Settings) *dream.Guard {
	if !dream.Allowed(s.Home, settings) {
		return nil
	}
	c, err := s.Projects(settings).Load(context.Background())
	if err != nil {
		s.Warn(err) // and nothing is sent, since a project may be private under an earlier name
		return nil
	}
	g := dream.NewGuard(s.Home, c, s.OwnModel)
	if g != nil {
		g.Meanwhile = s.projectIfAsked()
	}
	return g
}

// projectIfAsked returns what keeps projections and sinks current while a model is
// waited for. It leaves a hook's request in place, for the round that follows.
func (s *Syncer) projectIfAsked() func(context.Context) {
	request, _ := home.SyncPaths(s.Home.Dir)
	var served time.Time
	return func(ctx context.Context) {
		if info, err := os.Stat(request); err == nil && !info.ModTime().Equal(served) {
			served = info.ModTime()
			s.meanwhile()
			_ = s.Project(ctx) // that round reports a failure
		}
	}
}

// ModelWorker returns the worker that asks the model, or nil where Model does.
// It must not run under the sync's lock.
func (s *Syncer) ModelWorker(settings *home.Settings) *dream.Worker {
	g := s.guard(settings)
	if g == nil || s.homeIsMissing() {
		return nil
	}
	return &dream.Worker{Guard: g, Ledger: s.Ledger, Read: s.Dreamer(settings.Memory).Read, Commit: s.commit}
}

// commit takes the lock, which a purge takes too, only once the model has answered.
func (s *Syncer) commit(ctx context.Context, prepare func() ([]adapters.Occurrence, error)) error {
	return s.locked(ctx, func(ctx context.Context) error {
		if !dream.Allowed(s.Home, s.Home.Load()) {
			return model.ErrResting
		}
		events, err := prepare()
		if err != nil || len(events) == 0 {
			return err
		}
		if _, err := s.Record(ctx, events...); err != nil {
			return err
		}
		return errors.Join(s.Project(ctx), s.RefreshMemory(ctx))
	})
}

// askModel is the last step of a sync. A failure is only warned of, since what
// the rules found stands.
func (s *Syncer) askModel(ctx context.Context) {
	if w := s.ModelWorker(s.Home.Load()); w != nil && ctx.Err() == nil {
		if err := w.Run(ctx); err != nil && ctx.Err() == nil {
			s.Warn(fmt.Errorf("model: %w; what the rules found stands, and a later sync tries again", err))
		}
	}
}
