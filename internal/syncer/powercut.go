package syncer

import (
	"context"
	"errors"

	"github.com/hookledger/hookledger/projector"
)

// recoverLedger repairs what a power cut has left, and then projects anew, so that
// no answer holds an event that the ledger has lost.
func (s *Syncer) recoverLedger(ctx context.Context) error {
	discarded := false
	err := s.Ledger.Recover(ctx, func() error {
		discarded = true
		dir := s.Home.Projections()
		return projector.Exclusive(ctx, dir, func() error { return projector.Discard(dir) })
	})
	if !discarded {
		return err
	}
	return errors.Join(err, s.runner().CatchUp(ctx))
}
