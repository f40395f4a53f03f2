package remote

import (
	"context"
	"os"
	"slices"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/home"
	"github.com/hookledger/hookledger/internal/origins"
	"github.com/hookledger/hookledger/internal/purge"
	"github.com/hookledger/hookledger/sinks"
	"github.com/hookledger/hookledger/sinks/jsonl"
)

// Unverified goes before this home's origin on an event that came from a stream
// and that this home does not have. It may be a forgery, or one that a restored
// backup lacks; either way it is kept, as a stranger's.
const Unverified = "unverified:"

// An Inbox is the way into a home for events from a stream. It is a sinks.Sink
// for one goroutine at a time. The caller applies config.Admit first.
type Inbox struct {
	// From is the stream, which forwarding will not send the events back to.
	From origins.ReceivedFrom
	// Purges holds the trusted origins, and what their purges have erased.
	Purges Purges

	ledger *jsonl.Ledger
	log    *origins.ReceivedLog
	copies *purge.CopyFilter
}

// NewInbox returns the inbox of a home. Close it after use.
func NewInbox(homeDir string, ledger *jsonl.Ledger, follower purge.Follower, trusted []string) *Inbox {
	purges := Purges{Dir: homeDir, Ledger: ledger, Follower: follower, Trusted: trusted}
	copies := &purge.CopyFilter{Dir: homeDir, Ledger: ledger}
	return &Inbox{Purges: purges, ledger: ledger, log: origins.OpenReceived(homeDir), copies: copies}
}

// Close releases the inbox's files.
func (in *Inbox) Close() { in.log.Close() }

// Append implements sinks.Sink, and may change origins and sessions in batch. An event
// that a trusted origin has purged counts as a duplicate, as do one purged here and its copies.
func (in *Inbox) Append(ctx context.Context, batch []envelope.HookEventEnvelope) ([]sinks.Result, error) {
	if err := in.ledger.SeparateUsers(ctx, batch, ownAuthors(in.Purges.Dir)); err != nil {
		return nil, err
	}
	settled, err := in.settleOwn(ctx, batch)
	if err != nil {
		return nil, err
	}
	results := make([]sinks.Result, len(batch))
	err = in.Purges.Around(ctx, func() error {
		isCopy, err := in.copies.KeepOut(ctx, batch)
		if err != nil {
			return err
		}
		indexes := make([]int, 0, len(batch))
		for i := range batch {
			results[i].Outcome = sinks.Duplicate
			if !settled[i] && !isCopy[i] && !in.Purges.Covers(&batch[i]) {
				indexes = append(indexes, i)
			}
		}
		if len(indexes) == 0 {
			return nil
		}
		fresh := batch
		if len(indexes) < len(batch) {
			fresh = make([]envelope.HookEventEnvelope, len(indexes))
			for n, i := range indexes {
				fresh[n] = batch[i]
			}
		}
		// This goes first, or a sync could meet the events and take them for imports.
		if err := in.log.Add(in.From, fresh); err != nil {
			return err
		}
		stored, err := in.ledger.Append(ctx, fresh)
		for i, result := range stored {
			results[indexes[i]] = result
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return results, nil
}

// settleOwn deals with the events that claim this home's origin. It returns the
// indexes of those whose keys are here already: a stream can know no better
// version of them. The others lose the claim. What this home's own gateway took
// is settled in the same way, so that it is not logged as the stream's.
func (in *Inbox) settleOwn(ctx context.Context, batch []envelope.HookEventEnvelope) (map[int]bool, error) {
	own, err := in.ownOrigins(ctx)
	if err != nil {
		return nil, err
	}
	var (
		claims  []envelope.HookEventEnvelope
		indexes []int
	)
	for i := range batch {
		if slices.Contains(own, batch[i].Origin) || slices.Contains(own, batch[i].Gateway.Origin) {
			claims = append(claims, batch[i])
			indexes = append(indexes, i)
		}
	}
	known, err := in.ledger.Has(ctx, claims)
	settled := map[int]bool{}
	for n, isKnown := range known {
		if isKnown {
			settled[indexes[n]] = true
		} else if slices.Contains(own, claims[n].Origin) {
			batch[indexes[n]].Origin = Unverified + claims[n].Origin
		}
	}
	return settled, err
}

// ownOrigins returns those for which no stream may speak: the home's, and the
// earlier ones, unless the config trusts one as a home that is still in use.
func (in *Inbox) ownOrigins(ctx context.Context) ([]string, error) {
	origin, err := in.ledger.Origin(ctx)
	if err != nil {
		return nil, err
	}
	id, _, err := in.ledger.Identity()
	earlier := slices.DeleteFunc(id.Origins(), func(origin string) bool { return slices.Contains(in.Purges.Trusted, origin) })
	return append(earlier, origin), err
}

// ownAuthors returns the owner's other homes, as a home's config names them now.
func ownAuthors(homeDir string) []string {
	settings := home.Home{Dir: homeDir, Getenv: os.Getenv}.Load()
	return settings.Trust.Owners()
}
