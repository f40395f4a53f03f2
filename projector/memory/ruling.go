package memory

import (
	"cmp"
	"context"
	"database/sql"
	"slices"
	"strings"
	"time"

	"github.com/hookledger/hookledger/projector"
	"github.com/hookledger/hookledger/projector/memory/statement"
	"github.com/hookledger/hookledger/taxonomy"
)

// An Action is what a ruling does. Its event's kind is "dream." and the action.
type Action string

// The actions. None of them loses a memory's text or sources.
const (
	Merge   Action = "merge"   // Memory joins Other
	Replace Action = "replace" // Other changes Memory; it holds while Other was said last
	Keep    Action = "keep"    // the two may conflict, and both stay
	Age     Action = "age"     // Memory ranks lower until it is said again
)

// A Ruling is a decision about a memory, or a pair of them.
//
// The rules' rulings are there before a dream records them. Of those, only a
// replacement takes effect at once, so that a stale value is never recalled.
type Ruling struct {
	ID     string    `json:"id"`
	Action Action    `json:"action"`
	Memory string    `json:"memory_id"`
	Other  string    `json:"other_id,omitempty"`
	By     Author    `json:"by"`
	Reason string    `json:"reason,omitempty"`
	At     time.Time `json:"at"`
	// Key is the key of its event, or empty if no dream has recorded it yet.
	Key string `json:"key,omitempty"`
	// Undone is when it was taken back, or zero.
	Undone time.Time `json:"undone_at,omitzero"`
}

func newRuling(action Action, memory, other string, by Author, at time.Time) *Ruling {
	return &Ruling{ID: RulingID(string(action), memory, other, at), Action: action, Memory: memory, Other: other, By: by, At: at}
}

type pair struct {
	older, newer string
	relation     statement.Relation
}

func loadPairs(ctx context.Context, tx *sql.Tx) (pairs []pair, err error) {
	err = projector.EachRow(ctx, tx, func(rows *sql.Rows) error {
		var p pair
		err := rows.Scan(&p.older, &p.newer, &p.relation)
		pairs = append(pairs, p)
		return err
	}, `SELECT older, newer, min(relation) FROM pairs WHERE older != newer GROUP BY older, newer ORDER BY older, newer`)
	return pairs, err
}

// A couple is two ids in no order. One that was undone is never ruled on again.
type couple [2]string

func coupleOf(a, b string) couple { return couple{min(a, b), max(a, b)} }

// rule applies the recorded rulings, and finds those that the rules call for.
func (s *Store) rule(notes []*note, pairs []pair) {
	undone := map[couple]time.Time{}
	for _, n := range notes {
		if n.kind == taxonomy.DreamUndo {
			undone[coupleOf(n.id, n.other)] = n.at
		}
	}
	var rulings []*Ruling
	ruled := map[string]bool{}
	add := func(r *Ruling) {
		canRecur := r.Action == Age || r.Other == Purged
		if at := undone[coupleOf(r.Memory, r.Other)]; !canRecur || !at.Before(r.At) {
			r.Undone = at
		}
		if !ruled[r.ID] {
			ruled[r.ID], rulings = true, append(rulings, r)
		}
	}
	for _, n := range notes {
		if r := n.ruling(); r != nil {
			add(r)
		}
	}
	for _, r := range rulings {
		if r.Action == Merge && r.Undone.IsZero() {
			s.merge(s.group(r.Memory), s.group(r.Other))
		}
	}
	for _, p := range pairs {
		if older, newer := s.group(p.older), s.speaking(p.newer); p.relation == statement.Replaces && follows(older, newer) {
			add(newRuling(Replace, p.older, p.newer, ByRules, newer.last().at))
		}
	}
	slices.SortStableFunc(rulings, func(a, b *Ruling) int { return a.At.Compare(b.At) })
	for _, r := range rulings {
		s.enforce(r)
	}
	seen := map[couple]bool{}
	for _, r := range rulings {
		seen[coupleOf(r.Memory, r.Other)] = true
	}
	for _, p := range pairs {
		if r := s.propose(p); r != nil && !seen[coupleOf(r.Memory, r.Other)] {
			add(r)
		}
	}
	// A ruling on a forgotten memory is none of the user's concern any more.
	s.Rulings = slices.DeleteFunc(rulings, func(r *Ruling) bool {
		return s.byID[r.Memory] == nil || r.Action != Replace && r.Other != "" && s.byID[r.Other] == nil
	})
	slices.SortStableFunc(s.Rulings, func(a, b *Ruling) int { return a.At.Compare(b.At) })
}

// ruling returns the ruling that a note records, or nil. An edit is a replacement.
func (n *note) ruling() (r *Ruling) {
	switch n.kind {
	case taxonomy.DreamMerge, taxonomy.DreamReplace, taxonomy.DreamKeep, taxonomy.DreamAge:
		r = newRuling(Action(strings.TrimPrefix(string(n.kind), "dream.")), n.id, n.other, n.by, n.at)
	case taxonomy.MemoryAdd:
		if n.by != ByUser || n.other == "" || n.other == n.id {
			return nil
		}
		r = newRuling(Replace, n.other, n.id, n.by, n.at)
	default:
		return nil
	}
	r.Key, r.Reason = n.key, n.reason
	return r
}

// group returns the memory that stands for an id after merging, or nil.
func (s *Store) group(id string) *Memory {
	m := s.byID[id]
	for m != nil && m.Status == Merged {
		m = s.byID[m.Successor]
	}
	return m
}

// speaking returns the memory with an id if it can replace another.
func (s *Store) speaking(id string) *Memory {
	if m := s.group(id); m != nil && m.Status != Pending {
		return m
	}
	return s.ghosts[id]
}

// follows reports whether newer was said after older. As only the newer can
// replace, no chain of replacements leaves nothing.
func follows(older, newer *Memory) bool {
	return older != nil && newer != nil && older.last().order < newer.last().order
}

func (s *Store) merge(m, into *Memory) {
	if m == nil || into == nil || m == into || m.Status != Live || into.Status != Live || m.last().scope != into.last().scope {
		return
	}
	m.Status, m.Successor = Merged, into.ID
	into.Reviewed = into.Reviewed || m.Reviewed
	into.sayings = slices.SortedFunc(slices.Values(slices.Concat(into.sayings, m.sayings)), byOrder)
}

func (s *Store) enforce(r *Ruling) {
	m := s.group(r.Memory)
	switch {
	case !r.Undone.IsZero() || m == nil:
	case r.Action == Age:
		m.Aged = m.Aged || m.last().at.Before(r.At)
	case r.Action == Replace && r.Other == Purged:
		if m.Status != Replaced && !m.last().at.After(r.At) {
			m.Status, m.Successor = Replaced, Purged
		}
	case r.Action == Replace && (m.Status == Live || m.Status == Pending && r.By == ByUser):
		if newer := s.speaking(r.Other); follows(m, newer) && (r.By == ByUser || m.last().scope == newer.last().scope) {
			m.Status, m.Successor = Replaced, newer.ID
		}
	}
}

// propose returns what the rules would have a dream decide about a pair, or nil.
func (s *Store) propose(p pair) *Ruling {
	older, newer := s.byID[p.older], s.byID[p.newer]
	if !follows(older, newer) || older.Status != Live || newer.Status != Live {
		return nil
	}
	at := newer.last().at
	switch p.relation {
	case statement.Unsure:
		return newRuling(Keep, older.ID, newer.ID, ByRules, at)
	case statement.Same:
		// Keep the wording that the user chose, that is always recalled, or that says more.
		if cmp.Or(compareBool(older.By == ByUser, newer.By == ByUser), compareBool(older.Type.Standing(), newer.Type.Standing()),
			cmp.Compare(len(older.Text), len(newer.Text))) > 0 {
			older, newer = newer, older
		}
		return newRuling(Merge, older.ID, newer.ID, ByRules, at)
	default:
		return nil
	}
}

func compareBool(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}
