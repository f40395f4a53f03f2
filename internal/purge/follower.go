package purge

import (
	"context"

	"github.com/hookledger/hookledger/sinks/jsonl"
)

// A Follower carries out in its own home what another home has purged. A
// syncer.Syncer is one, since it knows what has been derived from the events.
type Follower interface {
	FollowPurge(ctx context.Context, r Request) ([]jsonl.Erased, error)
	PurgeDestination() Destination
}
