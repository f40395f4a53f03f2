package purge

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/hookledger/hookledger/internal/rescue"
	"github.com/hookledger/hookledger/projector/memory"
	"github.com/hookledger/hookledger/sinks/jsonl"
	"github.com/hookledger/hookledger/taxonomy"
)

// An Outcome is what a purge erases.
type Outcome struct {
	Erased []jsonl.Erased
	// Memories are those that go with the events. Their texts are fit to show:
	// what the request looks for is masked.
	Memories []*memory.Memory
	// Kept are the versions of files that go with the events.
	Kept rescue.History
	// Messages counts what went from serve's embedded stream. A plan has none.
	Messages int
}

// With returns both outcomes as one.
func (o Outcome) With(other Outcome) Outcome {
	return Outcome{
		Erased:   join(o.Erased, other.Erased),
		Memories: slices.Concat(o.Memories, other.Memories),
		Kept:     slices.Concat(o.Kept, other.Kept),
		Messages: o.Messages + other.Messages,
	}
}

// A Plan is what a request would erase now: the events that were asked for, their
// copies, and the memories that have outlived them. What else was derived from
// them goes too, and is not listed.
type Plan struct {
	Outcome
	// Unread says why some sessions are missing from the plan. The others can be erased.
	Unread error

	request Request
	// besides holds those keys in Erased that the request itself does not pick.
	besides  map[string]bool
	outlines map[string]string // by key
	spared   map[string]bool
	memory   memory.Erasure
}

// Plan works out what a request would erase. It reads the memory projection.
func (h *Home) Plan(ctx context.Context, r Request, now time.Time) (*Plan, error) {
	if err := h.addRepeats(ctx, &r); err != nil {
		return nil, err
	}
	p := &Plan{request: r, besides: map[string]bool{}, outlines: map[string]string{}, spared: map[string]bool{}}
	maps.Copy(p.spared, r.Spared)
	p.Erased, p.Unread = h.Ledger.PlanPurge(ctx, r.selection(p.spared))
	if err := h.planBesides(ctx, p); err != nil {
		return nil, err
	}
	if err := h.planKept(ctx, p); err != nil {
		return nil, fmt.Errorf("find the kept files that the purge concerns: %w", err)
	}
	if len(p.Erased) == 0 {
		return p, nil
	}
	if err := h.planMemory(ctx, p, now); err != nil {
		return nil, fmt.Errorf("find the memories that the purge concerns: %w", err)
	}
	return p, nil
}

// planBesides adds the events that have to go although the request does not pick them.
func (h *Home) planBesides(ctx context.Context, p *Plan) error {
	r := &p.request
	if r.followed != nil {
		addAll(p.besides, r.followed.copies)
	}
	if !r.byAge() {
		if err := h.planForks(ctx, p); err != nil {
			return err
		}
		if err := h.planOutlived(ctx, p); err != nil {
			return err
		}
	}
	for _, key := range keysOf(p.Erased) {
		delete(p.besides, key)
	}
	if len(p.besides) == 0 {
		return nil
	}
	besides, _ := h.Ledger.PlanPurge(ctx, byKey(p.besides)) // Apply reports a session that cannot be read
	p.Erased = join(p.Erased, besides)
	return nil
}

// planForks outlines the planned events, and adds the copies that stored forks have of them.
func (h *Home) planForks(ctx context.Context, p *Plan) error {
	tombstones, err := h.tombstonesFor(ctx, p.Erased)
	if err != nil {
		return err
	}
	for _, t := range tombstones {
		p.outlines[t.key] = t.outlineText()
	}
	r := &p.request
	picksCopies := r.byContent() && r.Session == ""
	if picksCopies || r.followed != nil && r.followed.copiesKnown {
		return nil
	}
	// Of two transcripts either may be the fork, and purging a fork must leave its original.
	if named := len(r.Events) > 0 && r.followed == nil; !named && !r.byContent() {
		tombstones = slices.DeleteFunc(tombstones, func(t tombstone) bool { return !t.hooked })
	}
	copies, err := h.planCopies(ctx, tombstones, newCopies(tombstones).InFork)
	addAll(p.besides, copies)
	return err
}

// planOutlived adds the memories that were kept when age erased the events that
// are now asked for.
func (h *Home) planOutlived(ctx context.Context, p *Plan) error {
	r := &p.request
	if r.byContent() || r.followed != nil {
		return nil // the request finds them itself
	}
	named, gone := setOf(r.Events), map[string]bool{}
	err := h.Ledger.Tombstones(ctx, r.Query, func(e *event) error {
		if len(named) == 0 || named[e.IdempotencyKey] || named[e.ID] {
			addAll(gone, []string{e.IdempotencyKey})
		}
		return nil
	})
	if err != nil || len(gone) == 0 {
		return err
	}
	outlived, err := h.Ledger.PlanPurge(ctx, p.derivedFrom(gone))
	addAll(p.besides, keysOf(outlived))
	return err
}

// derivedFrom picks the product's events that go with those of some keys.
func (p *Plan) derivedFrom(gone map[string]bool) jsonl.Selection {
	return jsonl.Selection{
		Query: jsonl.Query{Agent: taxonomy.Product}, Spared: p.spared,
		Match: func(e *event) bool { return p.request.takesAlong(e, gone) },
	}
}

// withDerived returns the planned keys, those of the product's events about them,
// those about these, and so on.
func (h *Home) withDerived(ctx context.Context, p *Plan) (gone map[string]bool, derived []jsonl.Erased, err error) {
	gone = setOf(keysOf(p.Erased))
	for known := 0; len(gone) > known; {
		known = len(gone)
		derived, err = h.Ledger.PlanPurge(ctx, p.derivedFrom(gone))
		if err != nil {
			return nil, nil, err
		}
		addAll(gone, keysOf(derived))
	}
	return gone, derived, nil
}

// planMemory finds what becomes of the memories, and spares the events that those in force need.
func (h *Home) planMemory(ctx context.Context, p *Plan, now time.Time) error {
	gone, _, err := h.withDerived(ctx, p)
	if err != nil {
		return err
	}
	store, err := h.Memories(ctx)
	if err != nil {
		return err
	}
	p.memory = store.Erase(gone, p.request.byAge(), now)
	for _, lost := range p.memory.Lost {
		shown := *lost
		shown.Text = p.request.mask(lost.Text)
		p.Memories = append(p.Memories, &shown)
	}
	addAll(p.spared, p.memory.Spared)
	for i := range p.Erased {
		p.Erased[i].Keys = slices.DeleteFunc(p.Erased[i].Keys, func(key string) bool { return p.spared[key] })
	}
	p.Erased = slices.DeleteFunc(p.Erased, func(session jsonl.Erased) bool { return len(session.Keys) == 0 })
	return nil
}

// join puts lists of events together, with one entry for each session.
func join(lists ...[]jsonl.Erased) (all []jsonl.Erased) {
	places := map[sessionName]int{}
	for _, session := range slices.Concat(lists...) {
		name := sessionName{session.Agent, session.SessionID}
		i, listed := places[name]
		if listed {
			all[i].Keys = keysOf([]jsonl.Erased{all[i], session})
		} else {
			places[name], all = len(all), append(all, session)
		}
	}
	return all
}
