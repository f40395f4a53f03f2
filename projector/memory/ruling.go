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

// NewRuling returns a ruling that is not recorded yet. other is empty for [Age].
func NewRuling(action Action, id, other string, by Author, at time.Time) *Ruling {
	return &Ruling{ID: RulingID(string(action), id, other, at), Action: action, Memory: id, Other: other, By: by, At: at}
}

func (r *Ruling) ids() idPair { return idPairOf(r.Memory, r.Other) }

func byTime(a, b *Ruling) int { return a.At.Compare(b.At) }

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

// An idPair is two ids in no order. One that was undone is never ruled on again.
type idPair [2]string

func idPairOf(a, b string) idPair { return idPair{min(a, b), max(a, b)} }

// A rulingSet collects distinct rulings, and marks those that were undone.
type rulingSet struct {
	rulings []*Ruling
	ids     map[string]bool
	undone  map[idPair]time.Time
}

// recordedRulings returns the rulings that events have recorded.
func recordedRulings(records []*record) *rulingSet {
	set := &rulingSet{ids: map[string]bool{}, undone: map[idPair]time.Time{}}
	for _, rec := range records {
		if rec.kind == taxonomy.DreamUndo {
			set.undone[idPairOf(rec.id, rec.other)] = rec.at
		}
	}
	for _, rec := range records {
		if r := rec.ruling(); r != nil {
			set.add(r)
		}
	}
	return set
}

func (set *rulingSet) add(r *Ruling) {
	undoneAt := set.undone[r.ids()]
	canRecur := r.Action == Age || r.Other == Purged
	if !canRecur || !undoneAt.Before(r.At) {
		r.Undone = undoneAt
	}
	if !set.ids[r.ID] {
		set.ids[r.ID] = true
		set.rulings = append(set.rulings, r)
	}
}

// applyRulings applies the recorded rulings, and finds those that the rules call for.
func (s *Store) applyRulings(records []*record, pairs []pair) {
	set := recordedRulings(records)
	for _, r := range set.rulings {
		if r.Action == Merge && r.Undone.IsZero() {
			s.merge(s.group(r.Memory), s.group(r.Other))
		}
	}
	for _, p := range pairs {
		older, newer := s.group(p.older), s.replacer(p.newer)
		if p.relation == statement.Replaces && follows(older, newer) {
			set.add(NewRuling(Replace, p.older, p.newer, ByRules, newer.last().at))
		}
	}
	slices.SortStableFunc(set.rulings, byTime)
	decided := map[idPair]bool{}
	for _, r := range set.rulings {
		s.enforce(r)
		decided[r.ids()] = true
	}
	for _, p := range pairs {
		if r := s.propose(p); r != nil && !decided[r.ids()] {
			set.add(r)
		}
	}
	s.Rulings = slices.DeleteFunc(set.rulings, s.isAboutForgotten)
	slices.SortStableFunc(s.Rulings, byTime)
}

// isAboutForgotten reports whether a ruling names a memory that is gone, and so is no longer shown.
// A replacement outlives the memory that replaced.
func (s *Store) isAboutForgotten(r *Ruling) bool {
	needsOther := r.Action != Replace && r.Other != ""
	return s.byID[r.Memory] == nil || needsOther && s.byID[r.Other] == nil
}

// ruling returns the ruling in a record, or nil. An edit is a replacement.
func (rec *record) ruling() (r *Ruling) {
	switch rec.kind {
	case taxonomy.DreamMerge, taxonomy.DreamReplace, taxonomy.DreamKeep, taxonomy.DreamAge:
		r = NewRuling(Action(strings.TrimPrefix(string(rec.kind), "dream.")), rec.id, rec.other, rec.by, rec.at)
	case taxonomy.MemoryAdd:
		if rec.by != ByUser || rec.other == "" || rec.other == rec.id {
			return nil
		}
		r = NewRuling(Replace, rec.other, rec.id, rec.by, rec.at)
	default:
		return nil
	}
	r.Key, r.Reason = rec.key, rec.reason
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

// replacer returns the memory with an id if it can replace another: it is not pending, but may be forgotten.
func (s *Store) replacer(id string) *Memory {
	if m := s.group(id); m != nil && m.Status != Pending {
		return m
	}
	return s.forgotten[id]
}

// follows reports whether newer was said after older. As only the newer can
// replace, no chain of replacements leaves nothing.
func follows(older, newer *Memory) bool {
	return older != nil && newer != nil && older.last().order < newer.last().order
}

func (s *Store) merge(m, into *Memory) {
	if m == nil || into == nil || m == into {
		return
	}
	bothLive := m.Status == Live && into.Status == Live
	if !bothLive || m.last().scope != into.last().scope {
		return
	}
	m.Status, m.Successor = Merged, into.ID
	into.Reviewed = into.Reviewed || m.Reviewed
	into.mentions = slices.SortedFunc(slices.Values(slices.Concat(into.mentions, m.mentions)), byOrder)
}

// enforce applies a ruling that ages or replaces a memory.
func (s *Store) enforce(r *Ruling) {
	m := s.group(r.Memory)
	if m == nil || !r.Undone.IsZero() {
		return
	}
	byUser := r.By == ByUser
	replaceable := m.Status == Live || m.Status == Pending && byUser
	switch {
	case r.Action == Age:
		m.Aged = m.Aged || m.last().at.Before(r.At)
	case r.Action == Replace && r.Other == Purged:
		if m.Status != Replaced && !m.last().at.After(r.At) {
			m.Status, m.Successor = Replaced, Purged
		}
	case r.Action == Replace && replaceable:
		newer := s.replacer(r.Other)
		if follows(m, newer) && (byUser || m.last().scope == newer.last().scope) {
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
		return NewRuling(Keep, older.ID, newer.ID, ByRules, at)
	case statement.Same:
		// Keep the wording that the user chose, that is always recalled, or that says more.
		preference := cmp.Or(
			compareBool(older.By == ByUser, newer.By == ByUser),
			compareBool(older.Type.Standing(), newer.Type.Standing()),
			cmp.Compare(len(older.Text), len(newer.Text)),
		)
		if preference > 0 {
			older, newer = newer, older
		}
		return NewRuling(Merge, older.ID, newer.ID, ByRules, at)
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
