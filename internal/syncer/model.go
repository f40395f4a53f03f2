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

// ModelWorker returns the worker that asks the model, or nil if none is configured
// or may be asked now. It must not run under the sync's lock, or within Read.
func (s *Syncer) ModelWorker(settings *home.Settings) *dream.Worker {
	if !dream.Allowed(s.Home, settings) || s.homeIsMissing() {
		return nil
	}
	c, err := s.Projects(settings).Load(context.Background())
	if err != nil {
		s.Warn(err) // and nothing is sent, since a project may be private under an earlier name
		return nil
	}
	g := dream.NewGuard(s.Home, c, s.OwnModel, s.Adapters)
	if g == nil {
		return nil
	}
	g.Meanwhile = s.projectIfAsked()
	return &dream.Worker{Guard: g, Settings: c, Ledger: s.Ledger, Read: s.Dreamer(settings.Memory).Read, Commit: s.commit}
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
