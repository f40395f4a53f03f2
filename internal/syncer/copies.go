package syncer

import (
	"context"
	"errors"

	"github.com/hookledger/hookledger/adapters/wiring"
)

// removeCopies removes the copies of settings that are of no more use, and may hold keys.
func (s *Syncer) removeCopies(context.Context) error {
	return errors.Join(wiring.RemoveCopies(s.Home.Dir), s.Home.DropOldConfig())
}
