package importer

import (
	"context"
	"fmt"
	"time"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/home"
	"github.com/hookledger/hookledger/internal/origins"
	"github.com/hookledger/hookledger/internal/purge"
	"github.com/hookledger/hookledger/internal/remote"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/sinks"
	"github.com/hookledger/hookledger/sinks/jsonl"
	"github.com/hookledger/hookledger/sinks/nats"
)

// ReplayCounts says what became of the events that were picked.
type ReplayCounts struct {
	Stored     int `json:"stored"`
	Duplicates int `json:"duplicates"`
	Excluded   int `json:"excluded"` // by the config
	Refused    int `json:"refused"`
	Rejected   int `json:"rejected"` // messages in a stream that are no envelopes
	Revised    int `json:"revised"`
	Erased     int `json:"erased"` // in the sink, since the source had purged them
}

// A Replay is one run.
type Replay struct {
	From, To remote.Endpoint
	Query    jsonl.Query
	// Settings redact and excludes on the way. It is nil for events that have
	// been through it, being the local ledger's.
	Settings *home.Settings
	// Destination, which may be nil, takes the source's purges for a sink that is a
	// home. Without it, that home's projections are left for its next reader to build.
	Destination purge.Destination
	// Following returns what erases in a home that is the sink.
	Following func(dir string, ledger *jsonl.Ledger) purge.Follower
	// Admitted, if set, is shown each event that is picked and let in.
	Admitted func(*envelope.HookEventEnvelope)
	// Refused is told of each event that the sink will never take.
	Refused func(error)

	Counts ReplayCounts
}

// clockSkew is how far a recorder's clock may be ahead of a stream's. An event is
// stored after it occurs, so a replay by time can skip what was stored earlier.
const clockSkew = 24 * time.Hour

// Close closes both ends.
func (r *Replay) Close() {
	r.From.Close()
	r.To.Close()
}

// Copy sends every record that the query picks, revisions too, to the sink.
func (r *Replay) Copy(ctx context.Context) error {
	var (
		start sinks.Cursor
		to    = r.To.Sink
		inbox *remote.Inbox
	)
	if r.From.Stream != nil && !r.Query.Since.IsZero() {
		start = nats.Since(r.Query.Since.Add(-clockSkew))
	}
	if r.From.Stream != nil && r.To.Ledger != nil {
		inbox = remote.NewInbox(r.To.Path, r.To.Ledger, r.Following(r.To.Path, r.To.Ledger), nil)
		defer inbox.Close()
		to = inbox
		if r.Settings != nil {
			inbox.Purges.Trusted = r.Settings.Trusted()
		}
	}
	purged, err := r.carryPurges(ctx)
	if err != nil {
		return err
	}
	admit := r.admitting()
	rekey := r.rekeying()
	deliver := func(batch []envelope.HookEventEnvelope, next sinks.Cursor) error {
		if inbox != nil {
			inbox.From = origins.ReceivedFrom{ID: nats.StreamID(next), Address: r.From.Address}
		}
		isPurged, arrivals := make([]bool, len(batch)), make([]*envelope.HookEventEnvelope, len(batch))
		for i := range batch {
			isPurged[i], arrivals[i] = purged(&batch[i]), &batch[i]
		}
		if err := rekey(ctx, arrivals); err != nil {
			return err
		}
		picked := batch[:0]
		for i, e := range batch {
			if !r.Query.Matches(&e) {
				continue
			}
			if isPurged[i] {
				r.Counts.Duplicates++
				continue
			}
			// With its raw back in it, an event gets a blob of its own in the other
			// home. Such events go one at a time, since each may be very large.
			large := e.Blob.SHA256 != "" && r.From.Ledger != nil && r.To.Ledger != nil
			if large {
				if raw, err := r.From.Ledger.Blob(&e); err == nil {
					e.Raw, e.Blob = raw, envelope.Blob{}
				}
			}
			admitted, err := admit(&e)
			if err != nil {
				return err
			}
			if !admitted {
				r.Counts.Excluded++
				continue
			}
			if r.Admitted != nil {
				r.Admitted(&e)
			}
			picked = append(picked, e)
			if large {
				if err := r.send(ctx, to, picked, &r.Counts.Stored); err != nil {
					return err
				}
				picked = picked[:0]
			}
		}
		return r.send(ctx, to, picked, &r.Counts.Stored)
	}
	if r.From.Ledger != nil {
		return r.From.Ledger.Walk(ctx, deliver)
	}
	return r.From.Read(ctx, start, deliver)
}

// admitting returns what makes an event fit for the destination, or keeps it out.
func (r *Replay) admitting() func(*envelope.HookEventEnvelope) (bool, error) {
	if r.Settings != nil {
		return r.Settings.Admission().Admit
	}
	mayHoldSecret := r.From.Ledger == nil || r.From.Ledger.PredatesRedaction()
	return func(e *envelope.HookEventEnvelope) (bool, error) {
		if mayHoldSecret {
			normalize.Redactor{}.Envelope(e)
		}
		return true, nil
	}
}

// rekeying returns what gives events the keys under which another home has them.
func (r *Replay) rekeying() func(context.Context, []*envelope.HookEventEnvelope) error {
	if r.To.Ledger == nil || r.From.Path == r.To.Path {
		return func(context.Context, []*envelope.HookEventEnvelope) error { return nil }
	}
	rekeyer := Rekeyer{Ledger: r.To.Ledger}
	if r.Settings != nil {
		rekeyer.Redactor = r.Settings.Redactor()
	}
	return rekeyer.Rekey
}

// carryPurges makes the purges at each end hold at the other, where both are homes
// or files. It returns the test for the events that are not to be copied.
func (r *Replay) carryPurges(ctx context.Context) (purged func(*envelope.HookEventEnvelope) bool, err error) {
	carrier := purge.Carrier{To: r.Destination}
	if file, isFile := r.To.Sink.(*jsonl.File); isFile {
		carrier.To = purge.File{File: file}
	}
	if carrier.To == nil && r.To.Ledger != nil {
		carrier.To = r.Following(r.To.Path, r.To.Ledger).PurgeDestination()
	}
	from, isLocal := r.From.Source.(purge.Source)
	if !isLocal || carrier.To == nil || r.From.Path == r.To.Path {
		return func(*envelope.HookEventEnvelope) bool { return false }, nil
	}
	passage, err := carrier.Survey(ctx, from)
	if err != nil {
		return nil, err
	}
	r.Counts.Erased, err = carrier.Carry(ctx, passage, r.Query)
	return passage.KeepsOut, err
}

func (r *Replay) send(ctx context.Context, to sinks.Sink, batch []envelope.HookEventEnvelope, stored *int) error {
	if len(batch) == 0 {
		return nil
	}
	results, err := to.Append(ctx, batch)
	for i, result := range results {
		switch result.Outcome {
		case sinks.Stored:
			*stored++
		case sinks.Duplicate:
			r.Counts.Duplicates++
		case sinks.Refused:
			r.Counts.Refused++
			r.Refused(fmt.Errorf("event %s: %w", batch[i].IdempotencyKey, result.Reason))
		}
	}
	return err
}
