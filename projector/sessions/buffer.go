package sessions

import (
	"maps"
	"slices"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/taxonomy"
)

// An update costs about as much for one event as for dozens. So where sessions are
// interleaved, their events wait until each has enough, or a few batches are held.
const (
	enoughEvents = 48
	maxBatches   = 8
)

// A sessionKey names a session. Two agents may use one id.
type sessionKey struct{ agent, id string }

// A buffer groups one transaction's events by session.
type buffer struct {
	*writer
	sessions       []sessionKey // in order of arrival
	events         map[sessionKey][]*event
	count, batches int
	// notInDaily are the ids of the sessions that the daily table lacks until finish.
	notInDaily map[string]bool
	facts      factReader
}

func (b *buffer) add(batch []envelope.HookEventEnvelope) error {
	for i := range batch {
		e := &batch[i]
		if e.Agent == taxonomy.Product || e.Purged {
			continue
		}
		key := sessionKey{e.Agent, e.SessionID}
		if b.events[key] == nil {
			b.sessions = append(b.sessions, key)
		}
		added := newEvent(e)
		if added.isCall() {
			b.facts.describe(added, e)
		}
		b.events[key] = append(b.events[key], added)
		b.count++
	}
	b.batches++
	if b.batches >= maxBatches || b.count >= enoughEvents*len(b.sessions) {
		b.flush()
	}
	return b.err
}

func (b *buffer) flush() {
	if len(b.sessions) == 0 {
		return
	}
	var ids []string
	for _, key := range b.sessions {
		if !b.notInDaily[key.id] {
			b.notInDaily[key.id] = true
			ids = append(ids, key.id)
		}
	}
	b.addToDaily(ids, -1)
	for _, key := range b.sessions {
		b.updateSession(key, b.events[key])
	}
	b.sessions, b.count, b.batches = nil, 0, 0
	clear(b.events)
}

func (b *buffer) finish() error {
	b.flush()
	b.addToDaily(slices.Collect(maps.Keys(b.notInDaily)), 1)
	b.flushSearch()
	b.facts.code.flush()
	return b.err
}
