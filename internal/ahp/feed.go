package ahp

import (
	"slices"
	"time"

	"github.com/hookledger/hookledger/internal/ahp/protocol"
	"github.com/hookledger/hookledger/projector/sessions"
)

// maxResentTurns is how many turns are sent again after one that changed. After
// a change further back, subscribers get the chat anew.
const maxResentTurns = 20

// A feed keeps a recorded chat's subscribers in step with the index.
type feed struct {
	// sent stands for the turns that any subscriber has, from the one numbered first.
	first int
	sent  []turnDigest
	// stale says that what they have may hold anything, and must be replaced.
	stale bool
}

// next returns the number of the first turn that has not been sent.
func (f *feed) next() int { return f.first + len(f.sent) }

// cover takes in those turns of a page that are older than the feed's.
func (f *feed) cover(page *turnPage) {
	if older := f.first - page.first; older > 0 {
		f.sent = slices.Concat(page.digests[:older], f.sent)
		f.first = page.first
	}
}

// latestTurns returns the page with which a new subscriber starts. It takes what it can from a draft, which may be nil.
func (h *Host) latestTurns(ix *index, s *session, size pageSize, d *draft) (turnPage, error) {
	r, err := ix.recording(s.key)
	if err != nil {
		return turnPage{}, err
	}
	since := ix.now
	var drafted turnPage
	if d != nil && d.generation == h.follower.generation {
		since, err = d.outdatedFrom(ix, s.key)
		if err != nil {
			return turnPage{}, err
		}
		drafted = d.page
		s.followDraft(&drafted)
	}
	if s.feed == nil {
		s.feed = &feed{first: r.lastTurn() + 1}
	}
	// The index may be ahead of the last poll, and the new subscriber must not be sent that part twice.
	err = h.feedChat(r, s, since)
	if err != nil {
		return turnPage{}, err
	}
	page, err := r.finishDraft(s.feed.currentPart(&drafted), size)
	if err == nil {
		s.feed.cover(&page)
	}
	return page, err
}

// olderTurns returns the page before the turn with a number.
func (h *Host) olderTurns(ix *index, s *session, before int) (turnPage, error) {
	size := pageSize{MaxPageTurns, maxPageBytes}
	if s.live != nil && before > s.live.firstTurn {
		h.mu.Lock()
		defer h.mu.Unlock()
		return s.live.page(before, size), nil
	}
	r, err := ix.recording(s.key)
	if err != nil {
		return turnPage{}, err
	}
	page, err := r.page(before, size)
	if err == nil && s.feed != nil && before <= r.lastTurn()+1 {
		s.feed.cover(&page)
	}
	return page, err
}

func (h *Host) updateChat(ix *index, s *session, since time.Time) error {
	r, err := ix.recording(s.key)
	if err != nil {
		return err
	}
	return h.feedChat(r, s, since)
}

// feedChat sends a chat's subscribers what they lack. No event that is new to them is older than since.
func (h *Host) feedChat(r *recording, s *session, since time.Time) error {
	f := s.feed
	h.mu.Lock()
	subscribers := s.subscribers(true)
	h.mu.Unlock()
	if f.stale || f.first > r.lastTurn()+1 {
		return h.resend(r, f, subscribers)
	}
	rows, err := r.turns(f.first, r.lastTurn())
	if err != nil {
		return err
	}
	firstWrong, err := f.firstWrongTurn(r, rows, since)
	if err != nil {
		return err
	}
	if r.lastTurn()-firstWrong > maxResentTurns {
		return h.resend(r, f, subscribers)
	}
	if firstWrong < f.next() {
		h.rewind(r, f, subscribers, firstWrong)
	}
	// Of the turns that they still have, only the last can be active.
	return h.sendTurns(r, f, subscribers, rows[max(len(f.sent)-1, 0):])
}

// firstWrongTurn returns the number of the first sent turn that further actions cannot correct, or else of the next one.
func (f *feed) firstWrongTurn(r *recording, rows []sessions.Turn, since time.Time) (int, error) {
	since = since.Truncate(time.Millisecond) // as the index has times
	for i := range min(len(f.sent), len(rows)) {
		row, sent := &rows[i], &f.sent[i]
		isLast := i == len(f.sent)-1
		isUntouched := sent.row == r.rowHash(row) && row.ActiveAt.Before(since)
		if isUntouched && !isLast {
			continue
		}
		plan, err := r.plan(row)
		if err != nil {
			return 0, err
		}
		if !plan.digest.follows(sent) {
			return row.Number, nil
		}
		sent.row = plan.digest.row
	}
	return f.first + min(len(f.sent), len(rows)), nil
}

// rewind takes back the turns from the one with a number on.
func (h *Host) rewind(r *recording, f *feed, subscribers []*subscription, from int) {
	f.sent = f.sent[:from-f.first]
	var keepingSome, keepingNone []*subscription
	for _, sub := range subscribers {
		if sub.firstTurn < from {
			keepingSome = append(keepingSome, sub)
		} else { // it would ignore the name of a turn that it does not have
			sub.firstTurn = from
			keepingNone = append(keepingNone, sub)
		}
	}
	if len(keepingSome) > 0 {
		h.send(keepingSome, protocol.Action{Type: protocol.ChatTruncated, TurnID: r.turnIDs[from-2]})
	}
	h.replaceTurns(keepingNone, &turnPage{first: from, turns: []protocol.Turn{}})
}

// resend replaces all that the subscribers have. The last turn goes as actions, which set the chat's status.
func (h *Host) resend(r *recording, f *feed, subscribers []*subscription) error {
	last := max(r.lastTurn(), 1)
	page, err := r.page(last, wholeChat)
	if err != nil {
		return err
	}
	rows, err := r.turns(last, r.lastTurn())
	if err != nil {
		return err
	}
	*f = feed{first: page.first, sent: page.digests}
	for _, sub := range subscribers {
		sub.firstTurn = page.first
	}
	h.replaceTurns(subscribers, &page)
	return h.sendTurns(r, f, subscribers, rows)
}

func (h *Host) replaceTurns(subscribers []*subscription, page *turnPage) {
	h.send(subscribers, protocol.Action{Type: protocol.ChatTruncated})
	if len(page.turns) > 0 || page.first > 1 {
		h.send(subscribers, page.loadedAction())
	}
}

// sendTurns sends what is new of some turns, of which the first may have been sent in part.
func (h *Host) sendTurns(r *recording, f *feed, subscribers []*subscription, rows []sessions.Turn) error {
	for i := range rows {
		sent := &turnDigest{}
		if rows[i].Number < f.next() {
			sent = &f.sent[rows[i].Number-f.first]
		}
		if sent.end != 0 {
			continue
		}
		plan, err := r.plan(&rows[i])
		if err != nil {
			return err
		}
		err = r.play(plan, sent, func(action protocol.Action) { h.send(subscribers, action) })
		if err != nil {
			f.stale = true // they have a part of it
			return err
		}
		f.sent = append(f.sent[:rows[i].Number-f.first], plan.digest)
	}
	return nil
}

// send is broadcast for a caller that does not hold mu.
func (h *Host) send(to []*subscription, action protocol.Action) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.broadcast(to, action, nil)
}
