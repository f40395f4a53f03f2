package sessions

import (
	"slices"
	"time"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/projector"
	"github.com/hookledger/hookledger/taxonomy"
)

// An update costs about as much for one event as for dozens, and least if it has the whole
// session. So a session's events wait until the source has left it behind, or maxHeld are waiting.
const (
	maxHeld = 8192
	// farApart is how far from a session's time the source must be to have left it behind.
	farApart = time.Hour
)

// A sessionKey names a session. Two agents may use one id.
type sessionKey struct{ agent, id string }

// A heldSession is the events that wait for a session's next update.
type heldSession struct {
	key       sessionKey
	events    []*event
	lastBatch int // the number of the last that had one of them
}

// A buffer groups one transaction's events by session.
type buffer struct {
	*writer
	source projector.SessionSource // may be nil
	facts  factReader

	sessions       []*heldSession // in order of arrival
	held           map[sessionKey]*heldSession
	count, batches int
	// lastAt is the time of the event that came last, and latestAt the latest of all.
	lastAt, latestAt time.Time
}

func isIndexed(e *envelope.HookEventEnvelope) bool { return e.Agent != taxonomy.Product && !e.Purged }

func (b *buffer) newEvent(from *envelope.HookEventEnvelope) *event {
	e := newEvent(from)
	if e.isCall() {
		b.facts.describe(e, from)
	}
	return e
}

func (b *buffer) add(batch []envelope.HookEventEnvelope) error {
	b.batches++
	for i := range batch {
		if e := &batch[i]; isIndexed(e) {
			b.hold(sessionKey{e.Agent, e.SessionID}, b.newEvent(e))
		}
	}
	b.flush(b.count >= maxHeld)
	return b.Err
}

func (b *buffer) hold(key sessionKey, e *event) {
	s := b.held[key]
	if s == nil {
		s = &heldSession{key: key}
		b.held[key], b.sessions = s, append(b.sessions, s)
	}
	s.events, s.lastBatch = append(s.events, e), b.batches
	b.count++
	b.lastAt, b.latestAt = e.At, later(b.latestAt, e.At)
}

// flush updates the sessions that the source has left behind, or else all.
func (b *buffer) flush(all bool) {
	b.sessions = slices.DeleteFunc(b.sessions, func(s *heldSession) bool {
		distance := b.lastAt.Sub(s.events[len(s.events)-1].At).Abs()
		leftBehind := s.lastBatch < b.batches && distance > farApart
		if !leftBehind && !all {
			return false
		}
		b.write(s, leftBehind)
		b.count -= len(s.events)
		delete(b.held, s.key)
		return true
	})
}

func (b *buffer) write(s *heldSession, leftBehind bool) {
	u := b.newUpdate(s.key)
	if u.stored.Events > 0 && u.settled {
		b.reopen(u)
		u = b.newUpdate(s.key)
	}
	u.settled = leftBehind && u.stored.Events == 0 && b.source != nil
	u.add(s.events)
}

func (b *buffer) finish() error {
	unfinished := make(map[sessionKey]bool, len(b.sessions))
	for _, s := range b.sessions {
		unfinished[s.key] = true
	}
	b.flush(true)
	if b.source != nil && len(unfinished) > 0 {
		b.settleIdle(b.latestAt.Add(-idleTime), unfinished)
	}
	b.flushDaily()
	b.flushSearch()
	b.facts.code.flush()
	return b.Flush()
}
