package ahp

import (
	"database/sql"
	"slices"
	"time"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/projector"
	"github.com/hookledger/hookledger/sinks"
)

// A draft is a recorded chat's latest page, read without Host.reading so that a long
// chat delays no other client's updates. Under the lock, only what has changed is read again.
type draft struct {
	page       turnPage
	generation projector.Generation
	cursor     sinks.Cursor // the page has every event before it
}

type drafts map[sessionKey]*draft

// readDrafts returns those of the recorded chats among some channels. It leaves
// out what it cannot read, since the read under the lock reports that.
func (h *Host) readDrafts(channels []string, size pageSize) drafts {
	var chats []channelName
	for _, uri := range channels {
		name := parseChannel(uri)
		if name.toChat && h.findLive(name) == nil {
			chats = append(chats, name)
		}
	}
	if len(chats) == 0 {
		return nil
	}
	h.drafting.Lock()
	defer h.drafting.Unlock()
	cursor, err := h.options.Ledger.End(h.ctx)
	if err != nil {
		return nil
	}
	found := drafts{}
	_ = h.options.Read(h.ctx, func(tx *sql.Tx) error {
		ix := h.indexIn(tx)
		for _, name := range chats {
			heading, err := h.findRecorded(ix, name)
			if err == nil && heading != nil {
				found[keyOf(heading)], err = readDraft(ix, keyOf(heading), size, cursor)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	return found
}

func readDraft(ix *index, key sessionKey, size pageSize, cursor sinks.Cursor) (*draft, error) {
	generation, err := projector.GenerationOf(ix.ctx, ix.tx)
	if err != nil {
		return nil, err
	}
	r, err := ix.recording(key)
	if err != nil {
		return nil, err
	}
	page, err := r.page(r.lastTurn()+1, size)
	if err != nil {
		return nil, err
	}
	return &draft{page, generation, cursor}, nil
}

// outdatedFrom returns the time of the earliest event that the draft may lack.
func (d *draft) outdatedFrom(ix *index, key sessionKey) (time.Time, error) {
	earliest := ix.now
	err := ix.ledger.Read(ix.ctx, d.cursor, func(batch []envelope.HookEventEnvelope, _ sinks.Cursor) error {
		for i := range batch {
			e := &batch[i]
			isOurs := e.Agent == key.agent && e.SessionID == key.id
			if isOurs && e.OccurredAt.Before(earliest) {
				earliest = e.OccurredAt
			}
		}
		return nil
	})
	return earliest, err
}

// followDraft gives the feed a draft's turns as if they had been sent, so that its next update checks them.
func (s *session) followDraft(page *turnPage) {
	if s.feed == nil {
		s.feed = &feed{first: page.first, sent: slices.Clone(page.digests)}
		return
	}
	overlaps := s.feed.first < page.next() // so the feed takes no turn that was active
	if overlaps {
		s.feed.cover(page)
	}
}

// currentPart returns a page up to its first turn that is not as the feed has it.
func (f *feed) currentPart(page *turnPage) turnPage {
	n := 0
	if page.first >= f.first {
		shared := min(page.next(), f.next()) - page.first
		for n < shared && page.digests[n].equals(&f.sent[page.first+n-f.first]) {
			n++
		}
	}
	return turnPage{page.first, page.turns[:n], page.digests[:n]}
}

// finishDraft adds the turns that follow a page, which may be empty. If they fill one by themselves, it returns that.
func (r *recording) finishDraft(start turnPage, size pageSize) (turnPage, error) {
	end := r.lastTurn() + 1
	if len(start.turns) == 0 {
		return r.page(end, size)
	}
	if start.next() == end {
		return start, nil
	}
	size.turns = min(size.turns, end-start.next())
	rest, err := r.page(end, size)
	kept := rest.first - start.first
	adjoins := kept > 0 && kept <= len(start.turns)
	if err != nil || !adjoins {
		return rest, err
	}
	return turnPage{start.first, slices.Concat(start.turns[:kept], rest.turns), slices.Concat(start.digests[:kept], rest.digests)}, nil
}
