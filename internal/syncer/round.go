package syncer

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/hookledger/hookledger/internal/home"
	"github.com/hookledger/hookledger/internal/remote"
)

// startRound carries out trusted purges, and then syncs. Forwarding may outlast it.
func startRound(ctx context.Context, f *remote.Forwarder, s *Syncer) error {
	var purgeErr error
	if settings := f.Home.Load(); settings.Err == nil {
		purges := remote.Purges{Dir: f.Home.Dir, Ledger: f.Ledger, Follower: Following(f.Home.Dir, f.Ledger), Trusted: settings.Trusted()}
		purgeErr = purges.Apply(ctx)
	}
	// Only a broken config fails these, and the last call reports that.
	s.Meanwhile = func() { _ = f.Continue(ctx) }
	_ = f.Start(ctx)
	return errors.Join(purgeErr, s.Sync(ctx), f.Continue(ctx))
}

// Round runs one round, and waits for every sink.
func Round(ctx context.Context, f *remote.Forwarder, s *Syncer) (remote.Reports, error) {
	err := startRound(ctx, f, s)
	<-f.Idle()
	return f.Reports(), err
}

// RoundsInBackground runs rounds for as long as hooks ask for them. A round waits for its
// sinks only until the next is asked for, so a sink that hangs holds up nothing.
func RoundsInBackground(ctx context.Context, f *remote.Forwarder, s *Syncer, deadline time.Duration) {
	ctx, cancel := context.WithTimeout(ctx, deadline)
	defer cancel()
	request, _ := home.SyncPaths(s.Home.Dir)
	s.Background(ctx, deadline, func(context.Context) error {
		err := startRound(ctx, f, s)
		for {
			select {
			case <-f.Idle():
				return errors.Join(err, f.Reports().Problems())
			case <-time.After(50 * time.Millisecond):
				_, statErr := os.Stat(request)
				syncRequested := statErr == nil
				if syncRequested {
					return err
				}
			}
		}
	})
	<-f.Idle()
}

// ForwardOnly is for a process that stays up, and syncs by itself. It waits only
// a moment for the sinks, so a later round tells of a slow one.
func ForwardOnly(ctx context.Context, f *remote.Forwarder) error {
	if err := f.Start(ctx); err != nil {
		return err
	}
	select {
	case <-f.Idle():
	case <-time.After(time.Second):
	}
	return f.Reports().Problems()
}
