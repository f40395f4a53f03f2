package syncer

import (
	"context"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/purge"
)

// PurgeDestination returns the home as one that purges are carried to.
func (s *Syncer) PurgeDestination() purge.Destination { return destination{s} }

type destination struct{ syncer *Syncer }

func (d destination) Remains(ctx context.Context) (purge.Remains, error) {
	return purge.LoadRemains(ctx, d.syncer.Ledger)
}

func (d destination) Bury(ctx context.Context, tombstones []envelope.HookEventEnvelope, survey *purge.Survey) error {
	return d.syncer.PurgeTarget(d.syncer.Home.Load()).Bury(ctx, tombstones, survey)
}

func (d destination) Trusted() ([]string, error) {
	settings := d.syncer.Home.Load()
	owners, err := d.syncer.owners(settings)
	return append(owners, settings.Trusted()...), err
}

func (d destination) Erase(ctx context.Context, survey *purge.Survey) (erased int, err error) {
	s := d.syncer
	requests, err := s.PurgeTarget(s.Home.Load()).Requests(ctx, survey)
	if err != nil {
		return 0, err
	}
	for _, r := range requests {
		sessions, err := s.FollowPurge(ctx, r)
		erased += purge.Count(sessions)
		if err != nil {
			return erased, err
		}
	}
	if erased == 0 || len(s.Projectors) == 0 {
		return erased, nil
	}
	// The very next prompt is to be given its memories.
	return erased, s.Refresh(ctx)
}
