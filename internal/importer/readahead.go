package importer

import (
	"context"
	"strings"
	"time"

	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/adapters/history"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
)

// Reading goes on while the ledger syncs a batch, and may get about one ahead.
const (
	chunkBytes  = 256 << 10
	chunksAhead = batchBytes / chunkBytes
)

// A chunk is a run of items from one group of sources.
type chunk struct {
	items []*item
	last  bool // of its group
}

// readAhead reads and redacts each group in turn, in a goroutine of its own
// that ends with ctx.
func (im *Importer) readAhead(ctx context.Context, groups [][]*source, enriching *session) <-chan chunk {
	chunks := make(chan chunk, chunksAhead)
	go func() {
		defer close(chunks)
		for _, group := range groups {
			if !im.readGroup(ctx, group, enriching, chunks) {
				return
			}
		}
	}()
	return chunks
}

// readGroup sends a group's items in chunks. It reports false once ctx has ended.
func (im *Importer) readGroup(ctx context.Context, group []*source, enriching *session, chunks chan<- chunk) bool {
	var (
		items []*item
		bytes int
	)
	for a := range merge(ctx, group) {
		ofOtherSession := a.err == nil && enriching != nil && a.SessionID != enriching.id
		if ofOtherSession || a.Replayed {
			continue
		}
		it := im.itemOf(a)
		items = append(items, it)
		bytes += 256
		if it.e != nil {
			bytes += approxSize(it.e)
		}
		if bytes < chunkBytes {
			continue
		}
		if !sendChunk(ctx, chunks, chunk{items: items}, bytes) {
			return false
		}
		items, bytes = nil, 0
	}
	return sendChunk(ctx, chunks, chunk{items: items, last: true}, bytes)
}

// sendChunk reports false once ctx has ended.
func sendChunk(ctx context.Context, chunks chan<- chunk, c chunk, bytes int) bool {
	// Empty chunks make one with a huge item take up the channel's buffer in proportion to its size.
	for range min(bytes/chunkBytes-1, chunksAhead) {
		select {
		case chunks <- chunk{}:
		case <-ctx.Done():
		}
	}
	if ctx.Err() == nil { // otherwise it may have been cut short
		select {
		case chunks <- c:
		case <-ctx.Done():
		}
	}
	return ctx.Err() == nil
}

func (im *Importer) itemOf(a arrival) *item {
	it := &item{
		err: a.err, source: a.source, line: a.Line, resume: a.Resume, unique: a.Unique,
		timed: !a.Time.IsZero(), clock: a.source.clock,
	}
	if a.err == nil {
		it.e = im.wrap(a.Event)
	}
	if it.e != nil && !it.timed {
		it.e.OccurredAt = a.source.Modified.UTC().Truncate(time.Millisecond)
		it.clock = it.e.OccurredAt
	}
	if it.e != nil {
		im.restrict(it)
	}
	it.fatal = im.guard().gate.Err()
	return it
}

// wrap returns the envelope for an event, or nil if the config excludes it.
func (im *Importer) wrap(event *history.Event) *envelope.HookEventEnvelope {
	place, known := im.places[event.Cwd]
	if !known {
		if im.places == nil {
			im.places = map[string]normalize.Place{}
		}
		place = normalize.Locate(im.Options.Files, strings.Clone(event.Cwd))
		im.places[strings.Clone(event.Cwd)] = place
	}
	place.Branch = event.Branch // today's says nothing about then
	options := im.Options
	options.Getenv = nil // nor does this process's trace
	options.Review = func(e *envelope.HookEventEnvelope, place normalize.Place) hookledger.Capture {
		return im.review(e, place, !event.Time.IsZero())
	}
	e := options.Wrap(&event.Occurrence, place)
	if e == nil {
		return nil
	}
	e.Via = envelope.ViaHistory
	if event.EventID != "" {
		// A transcript may say more about an event later, so its content is left out.
		named := envelope.HookEventEnvelope{
			Agent: e.Agent, SessionID: e.SessionID, Kind: e.Kind, TurnID: e.TurnID, SubagentID: e.SubagentID,
		}
		if event.KeyTurnID != nil && e.TurnID != "" {
			named.TurnID = *event.KeyTurnID
		}
		named.Data.Tool.CallID = e.Data.Tool.CallID
		e.IdempotencyKey = envelope.Identity{EventID: envelope.ViaHistory + ":" + event.EventID}.Key(&named)
		e.Trace = envelope.NewTrace(e, "")
	}
	detach(e)
	return e
}
