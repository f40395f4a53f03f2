package syncer

import "context"

// Refresh brings the projections up to date, and with them what is recalled and
// the hosts' copies of skills. It runs no worker.
func (s *Syncer) Refresh(ctx context.Context) error {
	return s.locked(ctx, s.runner().CatchUp, s.RefreshMemory, s.refreshSkills)
}
