package importer

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hookledger/hookledger/adapters/history"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/sinks/jsonl"
	"github.com/hookledger/hookledger/taxonomy"
)

// Twins are the events of one session that came from its transcript, and that
// hooks have recorded too.
type Twins struct {
	Session Session
	Keys    map[string]bool
}

// FindTwins deals with hook events that have come from another home or a backup
// after their session's transcript was imported. It revises the session to what
// the other order would have given, and returns the transcript's events that are
// then superfluous, for [jsonl.Ledger.Supersede]. It can be repeated at any point.
//
// Only hook events of the owners' origins, or with the same user, take the place of any.
func (im *Importer) FindTwins(ctx context.Context, target Session, owners []string) (Twins, error) {
	twins := Twins{Session: target, Keys: map[string]bool{}}
	unmatched, err := im.neverMatched(ctx, target)
	if err != nil || len(unmatched) == 0 {
		return twins, err
	}
	s := &session{sessionName: sessionName{target.Agent, target.ID}, im: im, supplements: map[string]*item{}}
	items, err := s.readUnmatched(ctx, unmatched, owners)
	if err != nil || len(s.hooks.records) == 0 {
		return twins, err
	}
	s.hooks.match(items, items)
	for items := range slices.Chunk(items, revisedAtOnce) {
		err = s.loadContent(ctx, items)
		if err != nil {
			return twins, err
		}
		for _, it := range items {
			if it.e != nil && s.yieldToHooks(it) {
				twins.Keys[strings.Clone(it.e.IdempotencyKey)] = true
			}
		}
		err = s.revise(ctx)
		if err != nil {
			return twins, err
		}
		for _, it := range items {
			it.e = nil
		}
	}
	return twins, im.Flush(ctx)
}

// neverMatched returns the keys of the transcript's events and of the hook events
// that have yet to be matched against each other: the hook fired before the
// transcript was read, but its event was stored afterwards.
func (im *Importer) neverMatched(ctx context.Context, target Session) (map[string]bool, error) {
	heads, err := im.headsInOrder(ctx, target)
	keys := map[string]bool{}
	firstFired := map[string]time.Time{} // by origin, among the hook events that were stored later
	for _, h := range slices.Backward(heads) {
		if !h.fromTranscript {
			if first, seen := firstFired[h.origin]; !seen || h.captured.Before(first) {
				firstFired[h.origin] = h.captured
			}
			continue
		}
		for origin, first := range firstFired {
			if first.Before(h.readAt(origin)) {
				keys[h.key] = true
			}
		}
	}
	addUnmatchedHooks(keys, heads, slices.Collect(maps.Keys(firstFired)))
	return keys, err
}

// addUnmatchedHooks adds to keys the hook events that fired before one of its transcript
// events was read, and were stored after it.
func addUnmatchedHooks(keys map[string]bool, heads []eventHead, origins []string) {
	lastRead := map[string]time.Time{} // by the hooks' origin
	for _, h := range heads {
		switch {
		case h.fromTranscript && keys[h.key]:
			for _, origin := range origins {
				if at := h.readAt(origin); at.After(lastRead[origin]) {
					lastRead[origin] = at
				}
			}
		case !h.fromTranscript && h.captured.Before(lastRead[h.origin]):
			keys[h.key] = true
		}
	}
}

// An eventHead is what neverMatched needs of a stored event.
type eventHead struct {
	key, origin        string
	fromTranscript     bool
	occurred, captured time.Time
}

// readAt returns when a transcript's event was read, by the clock of some hooks' origin.
// That clock may be ahead of the reader's, but the transcript's times are by it.
func (h eventHead) readAt(hookOrigin string) time.Time {
	if written := h.occurred.Add(maxTimeGap); hookOrigin != h.origin && written.After(h.captured) {
		return written
	}
	return h.captured
}

// headsInOrder returns a session's events that are not purged, in the order of their storing.
// A hook event counts from its first version, and a transcript's from its last.
func (im *Importer) headsInOrder(ctx context.Context, target Session) ([]eventHead, error) {
	var heads []eventHead
	indexByKey := map[string]int{}
	err := im.Ledger.Heads(ctx, target.Agent, target.ID, func(e *event) {
		h := eventHead{strings.Clone(e.IdempotencyKey), strings.Clone(e.Origin), e.Via == envelope.ViaHistory, e.OccurredAt, e.CapturedAt}
		earlier, seen := indexByKey[h.key]
		if seen && (h.fromTranscript || e.Purged) {
			heads[earlier].key = ""
		}
		if !e.Purged && (h.fromTranscript || !seen) {
			indexByKey[h.key] = len(heads)
			heads = append(heads, h)
		}
	})
	return slices.DeleteFunc(heads, func(h eventHead) bool { return h.key == "" }), err
}

// readUnmatched observes the hook events that have the given keys, and returns the
// transcript's, with no more content than matching needs.
func (s *session) readUnmatched(ctx context.Context, keys map[string]bool, owners []string) (items []*item, err error) {
	users := map[string]bool{}
	err = s.recorded(ctx, func(e *event) error {
		if e.Via == envelope.ViaHistory && keys[e.IdempotencyKey] {
			items = append(items, storedItem(e))
			users[e.User] = true
		}
		return nil
	})
	if err != nil || len(items) == 0 {
		return nil, err
	}
	markUniqueCalls(items)
	// Where a format has no times, every event got the file's.
	timed := slices.ContainsFunc(items, func(it *item) bool { return !it.e.OccurredAt.Equal(items[0].e.OccurredAt) })
	for _, it := range items {
		it.timed = timed
	}
	return items, s.recorded(ctx, func(e *event) error {
		sameOwner := slices.Contains(owners, e.Author()) || users[e.User] && e.Gateway.User == ""
		if e.Via == "" && keys[e.IdempotencyKey] && sameOwner {
			s.hooks.observe(e, false)
		}
		return nil
	})
}

// storedItem makes an item of an event in the ledger, without what matching does not need.
func storedItem(e *event) *item {
	tool := &e.Data.Tool
	tool.Output, tool.Error, tool.Patch, tool.Edits = "", "", "", nil
	detach(e)
	return &item{e: e, source: &source{Transcript: &history.Transcript{}}, timed: true}
}

// detach copies an event's strings. They are parts of whole lines, which they
// would otherwise keep in memory.
func detach(e *event) {
	e.Rewrite(strings.Clone, func(document string) string { return document })
	for _, id := range [...]*string{&e.SessionID, &e.TurnID, &e.SubagentID, &e.Data.Tool.CallID} {
		*id = strings.Clone(*id)
	}
}

// markUniqueCalls marks the items whose call id is that of one call only.
func markUniqueCalls(items []*item) {
	calls := map[string]int{}
	for _, it := range items {
		if it.e.Kind == taxonomy.ToolBefore {
			calls[it.e.Data.Tool.CallID]++
		}
	}
	for _, it := range items {
		id := it.e.Data.Tool.CallID
		it.unique = id != "" && calls[id] == 1
	}
}

// loadContent gives items their whole events back, or nil for one that has been purged meanwhile.
func (s *session) loadContent(ctx context.Context, items []*item) error {
	keys := make([]string, len(items))
	for i, it := range items {
		keys[i] = it.e.IdempotencyKey
	}
	whole, err := s.im.Ledger.Lookup(ctx, s.agent, s.id, keys...)
	for i, it := range items {
		if e := whole[keys[i]]; e != nil {
			e.OccurredAt = it.e.OccurredAt // which matching may have moved
		}
		it.e = whole[keys[i]]
	}
	return err
}

// yieldToHooks reports whether the hooks have a stored item's event, and passes on what
// they lack of it. Any other item gets a revision that agrees with their events.
// That also puts it behind them in the ledger, so it is not matched a second time.
func (s *session) yieldToHooks(it *item) bool {
	if it.match != nil {
		s.supplement(it.match.key, it.match.has, it)
		return true
	}
	if s.hooks.cover(it) {
		return true
	}
	e, turn := it.e, it.e.TurnID
	s.hooks.fit(it)
	if e.Kind != taxonomy.TurnUsage || e.TurnID != turn { // token counts are never matched
		s.im.markRevised(e)
		s.im.queue(e, provenance{purpose: moving})
	}
	return false
}

// Supersede takes twins out of the ledger.
func (t Twins) Supersede(ctx context.Context, ledger *jsonl.Ledger) error {
	return ledger.Supersede(ctx, t.Session.Agent, t.Session.ID, t.Keys)
}
