package importer

import (
	"context"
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
			if it.e != nil && s.giveWay(it) {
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
	type arrival struct {
		key, origin        string
		read               bool // from a transcript
		occurred, captured time.Time
	}
	var arrivals []arrival
	places := map[string]int{}
	err := im.Ledger.Heads(ctx, target.Agent, target.ID, func(e *event) {
		a := arrival{strings.Clone(e.IdempotencyKey), strings.Clone(e.Origin), e.Via == envelope.ViaHistory, e.OccurredAt, e.CapturedAt}
		// A hook event counts from its first version, and a transcript's from its last.
		before, seen := places[a.key]
		if seen && (a.read || e.Purged) {
			arrivals[before].key = ""
		}
		if !e.Purged && (a.read || !seen) {
			places[a.key], arrivals = len(arrivals), append(arrivals, a)
		}
	})
	arrivals = slices.DeleteFunc(arrivals, func(a arrival) bool { return a.key == "" })
	// Another machine's clock may be ahead of the reader's, but the transcript's times are by that clock.
	horizon := func(read arrival, hookOrigin string) time.Time {
		if written := read.occurred.Add(nearby); hookOrigin != read.origin && written.After(read.captured) {
			return written
		}
		return read.captured
	}
	keys := map[string]bool{}
	firstFired := map[string]time.Time{} // by origin, among the hook events that were stored later
	lastRead := map[string]time.Time{}
	for _, a := range slices.Backward(arrivals) {
		if first, seen := firstFired[a.origin]; !a.read && (!seen || a.captured.Before(first)) {
			firstFired[a.origin] = a.captured
		}
		for origin, first := range firstFired {
			if a.read && first.Before(horizon(a, origin)) {
				keys[a.key] = true
			}
		}
	}
	for _, a := range arrivals {
		for origin := range firstFired {
			if a.read && keys[a.key] && horizon(a, origin).After(lastRead[origin]) {
				lastRead[origin] = horizon(a, origin)
			}
		}
		if !a.read && a.captured.Before(lastRead[a.origin]) {
			keys[a.key] = true
		}
	}
	return keys, err
}

// readUnmatched notes the hook events that have the given keys, and returns the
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
			s.hooks.note(e, false)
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

// giveWay reports whether the hooks have a stored item's event, and passes on what
// they lack of it. Any other item gets a revision that agrees with their events.
// That also puts it behind them in the ledger, so it is not matched a second time.
func (s *session) giveWay(it *item) bool {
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
		e.ID, e.Revision = envelope.NewID(s.im.now()), e.Revision+1
		s.im.queue(e, provenance{purpose: moving})
	}
	return false
}

// Supersede takes twins out of the ledger.
func (t Twins) Supersede(ctx context.Context, ledger *jsonl.Ledger) error {
	return ledger.Supersede(ctx, t.Session.Agent, t.Session.ID, t.Keys)
}
