package importer

import (
	"context"
	"strings"
	"time"

	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/adapters/history"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/taxonomy"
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
		if ofOtherSession {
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
		eventID: strings.Clone(a.EventID), replayed: a.Replayed, inFork: a.ForkedFrom != "",
		script: a.source.IsScript(a.Data.Tool.Name),
	}
	if a.err == nil {
		place := im.placeOf(a.Event)
		it.e, it.checkoutGone = im.wrap(a.Event, place.Place), place.isGone
	}
	if it.e != nil && !it.timed {
		it.e.OccurredAt = a.source.Modified.UTC().Truncate(time.Millisecond)
		it.clock = it.e.OccurredAt
	}
	if it.e != nil {
		im.restrict(it)
	}
	it.fatal = im.admission().Gate().Err()
	return it
}

// wrap returns the envelope for an event, or nil if the config excludes it.
func (im *Importer) wrap(event *history.Event, place normalize.Place) *envelope.HookEventEnvelope {
	if event.Kind == taxonomy.SessionStart {
		event.Data.ForkedFrom = event.ForkedFrom
	}
	options := im.Options
	options.Getenv = nil // this process's trace says nothing about then
	options.Review = func(e *envelope.HookEventEnvelope, place normalize.Place) hookledger.Capture {
		return im.admission().ReviewPast(e, place, !event.Time.IsZero())
	}
	e := options.Wrap(&event.Occurrence, place)
	if e == nil {
		return nil
	}
	e.Via = envelope.ViaHistory
	if event.EventID != "" {
		turn := e.TurnID
		if event.KeyTurnID != nil && turn != "" {
			turn = *event.KeyTurnID
		}
		e.IdempotencyKey = historyKey(e, turn, event.EventID)
		e.Trace = envelope.NewTrace(e, "")
	}
	detach(e)
	return e
}

// historyKey returns the key that an event with an id in its transcript has in a turn.
// The transcript may say more about it later, so its content is left out.
func historyKey(e *event, turn, eventID string) string {
	named := event{Agent: e.Agent, SessionID: e.SessionID, Kind: e.Kind, TurnID: turn, SubagentID: e.SubagentID}
	named.Data.Tool.CallID = e.Data.Tool.CallID
	return envelope.Identity{EventID: envelope.ViaHistory + ":" + eventID}.Key(&named)
}
