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

// A Replay copies the events that a query picks from one endpoint to another, once.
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
func (r *Replay) Copy(ctx context.Context) (err error) {
	c := copier{Replay: r, to: r.To.Sink, rekey: r.rekeying()}
	if r.From.Stream != nil && r.To.Ledger != nil {
		c.inbox = remote.NewInbox(r.To.Path, r.To.Ledger, r.Following(r.To.Path, r.To.Ledger), nil)
		defer c.inbox.Close()
		c.to = c.inbox
		if r.Settings != nil {
			c.inbox.Purges.Trusted = r.Settings.Trusted()
		}
	}
	c.purged, err = r.carryPurges(ctx)
	if err != nil {
		return err
	}
	c.admit = r.admitting()
	deliver := func(batch []event, next sinks.Cursor) error { return c.copyBatch(ctx, batch, next) }
	if r.From.Ledger != nil {
		return r.From.Ledger.Walk(ctx, deliver)
	}
	var start sinks.Cursor
	if r.From.Stream != nil && !r.Query.Since.IsZero() {
		start = nats.Since(r.Query.Since.Add(-clockSkew))
	}
	return r.From.Read(ctx, start, deliver)
}

// A copier is the state of one Copy.
type copier struct {
	*Replay
	to     sinks.Sink
	inbox  *remote.Inbox // nil unless a stream is copied into a home
	purged func(*event) bool
	admit  func(*event) (bool, error)
	rekey  func(context.Context, []*event) error
}

func (c *copier) copyBatch(ctx context.Context, batch []event, next sinks.Cursor) error {
	if c.inbox != nil {
		c.inbox.From = origins.ReceivedFrom{ID: nats.StreamID(next), Address: c.From.Address}
	}
	isPurged := make([]bool, len(batch)) // by the key that it came under
	arrivals := make([]*event, len(batch))
	for i := range batch {
		isPurged[i] = c.purged(&batch[i])
		arrivals[i] = &batch[i]
	}
	if err := c.rekey(ctx, arrivals); err != nil {
		return err
	}
	picked := batch[:0]
	for i, e := range batch {
		if !c.Query.Matches(&e) {
			continue
		}
		if isPurged[i] {
			c.Counts.Duplicates++
			continue
		}
		large := c.inlineBlob(&e)
		admitted, err := c.admit(&e)
		if err != nil {
			return err
		}
		if !admitted {
			c.Counts.Excluded++
			continue
		}
		if c.Admitted != nil {
			c.Admitted(&e)
		}
		picked = append(picked, e)
		if !large {
			continue
		}
		// Such events go one at a time, since each may be very large.
		if err := c.send(ctx, c.to, picked, &c.Counts.Stored); err != nil {
			return err
		}
		picked = picked[:0]
	}
	return c.send(ctx, c.to, picked, &c.Counts.Stored)
}

// inlineBlob puts an event's raw payload back into it, so that it gets a blob of its own
// in the other home. It reports whether the event had a blob, and goes between homes.
func (c *copier) inlineBlob(e *event) bool {
	if e.Blob.SHA256 == "" || c.From.Ledger == nil || c.To.Ledger == nil {
		return false
	}
	if raw, err := c.From.Ledger.Blob(e); err == nil {
		e.Raw, e.Blob = raw, envelope.Blob{}
	}
	return true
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
