package ahp

import (
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/ahp/protocol"
	"github.com/hookledger/hookledger/projector"
	"github.com/hookledger/hookledger/projector/sessions"
	"github.com/hookledger/hookledger/sinks"
)

// pollEvery is how often the ledger is looked at, while anyone is connected.
const pollEvery = 200 * time.Millisecond

// A follower knows how much of the ledger the clients have been told of.
// Its zero value has yet to start.
type follower struct {
	cursor     sinks.Cursor
	generation projector.Generation
	// changed has the time of the earliest new event of each session that has any.
	changed map[sessionKey]time.Time
	// running has the time at which each session in progress will count as abandoned.
	running map[sessionKey]time.Time
}

func (f *follower) note(key sessionKey, at time.Time) {
	earliest, noted := f.changed[key]
	if !noted || at.Before(earliest) {
		f.changed[key] = at
	}
}

// follow polls the ledger until the host stops, and sleeps while nobody is there to be told.
func (h *Host) follow() {
	var lastWarning string
	for h.ctx.Err() == nil {
		var tick <-chan time.Time
		if !h.rest() {
			tick = time.After(pollEvery)
		}
		select {
		case <-h.ctx.Done():
		case <-h.joined:
		case <-tick:
			err := h.refresh(nil)
			if err != nil && h.ctx.Err() == nil && err.Error() != lastWarning {
				lastWarning = err.Error()
				h.options.Warn(err)
			}
		}
	}
}

// rest lets go of what nobody is subscribed to, and reports whether nothing is left to follow.
func (h *Host) rest() bool {
	h.reading.Lock()
	defer h.reading.Unlock()
	h.mu.Lock()
	defer h.mu.Unlock()
	for key, s := range h.sessions {
		if len(s.subscribers(true)) == 0 {
			s.feed = nil
		}
		if len(s.subscriptions) == 0 && s.live == nil {
			delete(h.sessions, key)
		}
	}
	isIdle := len(h.clients) == 0 && len(h.sessions) == 0
	if isIdle {
		h.follower, h.listed = follower{}, nil
	}
	return isIdle
}

// refresh tells the clients what is new in the ledger. Then it calls read, if that
// is not nil, with the state of the index that they now know. read may be called twice.
func (h *Host) refresh(read func(*index) error) error {
	h.reading.Lock()
	defer h.reading.Unlock()
	f := &h.follower
	err := h.poll()
	if err != nil {
		return err
	}
	if !f.generation.Exists() {
		h.discardBacklogs() // now, since building the next generation takes a while
	} else if len(f.changed) == 0 && read == nil {
		return nil
	}
	result := errors.New("the home is gone") // in which case Read reads nothing
	err = h.options.Read(h.ctx, func(tx *sql.Tx) error {
		ix := h.indexIn(tx)
		result = h.catchUp(ix)
		if result == nil && read != nil {
			result = read(ix)
		}
		return result
	})
	if err != nil {
		return err
	}
	return result
}

// poll notes the sessions that have new events, or have just been abandoned.
func (h *Host) poll() error {
	f := &h.follower
	if f.changed == nil {
		end, err := h.options.Ledger.End(h.ctx)
		if err == nil {
			*f = follower{cursor: end, changed: map[sessionKey]time.Time{}, running: map[sessionKey]time.Time{}}
		}
		return err
	}
	now := time.Now()
	for key, deadline := range f.running {
		if now.After(deadline) {
			f.note(key, now)
		}
	}
	return h.options.Ledger.Read(h.ctx, f.cursor, func(batch []envelope.HookEventEnvelope, next sinks.Cursor) error {
		for i := range batch {
			e := &batch[i]
			f.note(sessionKey{strings.Clone(e.Agent), strings.Clone(e.SessionID)}, e.OccurredAt)
		}
		f.cursor = next
		return nil
	})
}

// discardBacklogs disconnects the clients for which anything waits, since it may have been purged.
func (h *Host) discardBacklogs() {
	if h.follower.generation == "" {
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	for c := range h.clients {
		c.outbox.discard()
	}
	h.follower.generation = ""
}

func (h *Host) catchUp(ix *index) error {
	f := &h.follower
	generation, err := projector.GenerationOf(ix.ctx, ix.tx)
	if err != nil {
		return err
	}
	if generation != f.generation {
		defer h.announceAgents() // a purge may have taken the last session of one
		h.discardBacklogs()
		err = h.startOver(ix)
		if err != nil {
			return err
		}
		f.generation = generation
	}
	var errs error
	for key, since := range f.changed {
		delete(f.changed, key)
		err := h.update(ix, key, since)
		if err != nil {
			errs = errors.Join(errs, fmt.Errorf("session %s: %w", quoted(key.id), err))
		}
	}
	return errs
}

// startOver notes every session that may differ in a new generation of the index.
func (h *Host) startOver(ix *index) error {
	headings, err := sessions.Headings(ix.ctx, ix.tx, sessions.Filter{}, sessions.Page{})
	if err != nil {
		return err
	}
	current := make(map[sessionKey]listing, len(headings))
	for i := range headings {
		summary := h.summaryOf(ix, &headings[i])
		current[keyOf(&headings[i])] = listingOf(&summary)
		h.follower.watchForAbandonment(&headings[i], summary.Status)
	}
	err = h.releasePurged(ix)
	if err != nil {
		return err
	}

	h.mu.Lock()
	defer h.mu.Unlock()
	if h.listed == nil { // nobody has been told anything yet
		h.listed = current
		h.updateAgents()
	}
	for _, listings := range []map[sessionKey]listing{current, h.listed} {
		for key := range listings {
			if current[key] != h.listed[key] {
				h.follower.note(key, ix.now)
			}
		}
	}
	for key, s := range h.sessions {
		h.follower.note(key, ix.now)
		if s.feed != nil {
			s.feed.stale = true
		}
	}
	return nil
}

func (f *follower) watchForAbandonment(heading *sessions.Heading, status protocol.Status) {
	if status == protocol.StatusInProgress {
		f.running[keyOf(heading)] = heading.ActiveAt.Add(abandonedAfter)
	}
}

// update tells the clients of a session whose events from some time on are new.
func (h *Host) update(ix *index, key sessionKey, since time.Time) error {
	delete(h.follower.running, key)
	heading, err := ix.heading(key)
	if err != nil {
		return err
	}
	s := h.sessions[key]
	switch {
	case s != nil && s.live != nil:
		h.adoptTitle(s, heading)
		return nil
	case heading == nil:
		h.withdraw(key)
		return nil
	}
	summary := h.summaryOf(ix, heading)
	h.follower.watchForAbandonment(heading, summary.Status)
	if s != nil && s.feed != nil {
		err = h.updateChat(ix, s, since)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if s != nil {
		h.summarize(s, summary)
	}
	h.announce(key, summary)
	return err
}

// withdraw takes a session that is not in the ledger from the clients that have it.
func (h *Host) withdraw(key sessionKey) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if s := h.sessions[key]; s != nil {
		h.broadcast(s.subscribers(true), protocol.Action{Type: protocol.ChatTruncated}, nil)
		h.closeSession(s)
	}
	h.announceRemoved(key)
}
