package importer

import (
	"strings"
	"time"

	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/adapters/history"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/taxonomy"
)

// A reader makes redacted items of one group's events. Several run at once, so
// they hold the importer's judging lock to use its admission and its places.
type reader struct {
	im        *Importer
	enriching *session
	options   hookledger.Options
	event     *history.Event // the one that is being wrapped
}

func (im *Importer) newReader(enriching *session) *reader {
	r := &reader{im: im, enriching: enriching, options: im.Options}
	r.options.Getenv = nil // this process's trace says nothing about then
	r.options.Redactor = r.options.Redactor.WithMemo()
	r.options.Review = r.review
	return r
}

func (r *reader) itemOf(a arrival) *item {
	it := &item{
		err: a.err, source: a.source, line: a.Line, resume: a.Resume, unique: a.Unique,
		timed: !a.Time.IsZero(), clock: a.source.clock,
		eventID: strings.Clone(a.EventID), replayed: a.Replayed, inFork: a.ForkedFrom != "",
		script: a.source.IsScript(a.Data.Tool.Name),
	}
	if a.err == nil {
		place := r.im.placeOf(a.Event)
		it.e, it.checkoutGone = r.wrap(a.Event, place.Place), place.isGone
	}
	if it.e != nil && !it.timed {
		it.e.OccurredAt = a.source.Modified.UTC().Truncate(time.Millisecond)
		it.clock = it.e.OccurredAt
	}
	r.im.judging.Lock()
	defer r.im.judging.Unlock()
	if it.e != nil {
		r.im.restrict(it)
	}
	it.fatal = r.im.admission().Gate().Err()
	return it
}

// wrap returns the envelope for an event, or nil if the config excludes it.
func (r *reader) wrap(read *history.Event, place normalize.Place) *event {
	if read.Kind == taxonomy.SessionStart {
		read.Data.ForkedFrom = read.ForkedFrom
	}
	r.event = read
	key := r.key
	if read.EventID == "" {
		key = nil
	}
	e := r.options.WrapWithKey(&read.Occurrence, place, key)
	if e != nil {
		e.Via = envelope.ViaHistory
	}
	return e
}

func (r *reader) review(e *event, place normalize.Place) hookledger.Capture {
	r.im.judging.Lock()
	defer r.im.judging.Unlock()
	return r.im.admission().ReviewPast(e, place, !r.event.Time.IsZero())
}

func (r *reader) key(e *event) string {
	turn := e.TurnID
	if r.event.KeyTurnID != nil && turn != "" {
		turn = *r.event.KeyTurnID
	}
	return historyKey(e, turn, r.event.EventID)
}

// historyKey returns the key that an event with an id in its transcript has in a turn.
// The transcript may say more about it later, so its content is left out.
func historyKey(e *event, turn, eventID string) string {
	named := event{Agent: e.Agent, SessionID: e.SessionID, Kind: e.Kind, TurnID: turn, SubagentID: e.SubagentID}
	named.Data.Tool.CallID = e.Data.Tool.CallID
	return envelope.Identity{EventID: envelope.ViaHistory + ":" + eventID}.Key(&named)
}
