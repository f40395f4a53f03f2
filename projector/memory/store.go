package memory

import (
	"cmp"
	"context"
	"database/sql"
	"slices"
	"strings"
	"time"

	"github.com/hookledger/hookledger/projector/memory/recall"
	"github.com/hookledger/hookledger/taxonomy"
)

// A Store is the durable memories of every project, at one moment. It holds no
// transaction, and no method changes it: load it again to see what was recorded.
type Store struct {
	// Memories are those of every status, the most recently said first.
	Memories []*Memory
	// Rulings are the decisions about them, oldest first.
	Rulings []*Ruling

	// notes and pairs are what all the rest follows from.
	notes []*note
	pairs []pair

	byID    map[string]*Memory
	cleared Clearings
	// ghosts are the forgotten memories. What one of them replaced stays replaced.
	ghosts map[string]*Memory
	// silenced are the keys of the events in which a forgotten memory was said.
	silenced map[string]bool
	// formerIDs gives a memory's earlier ids, and currentID the reverse.
	formerIDs map[string][]string
	currentID map[string]string
}

// Load reads the store from the projector's tables. It takes the transaction that
// projector.Runner.View gives for [Name], as do the methods that need one.
func Load(ctx context.Context, tx *sql.Tx) (*Store, error) {
	notes, err := loadNotes(ctx, tx)
	if err != nil {
		return nil, err
	}
	s := &Store{}
	if err := s.loadFormerNames(ctx, tx, notes); err != nil {
		return nil, err
	}
	pairs, err := loadPairs(ctx, tx)
	if err != nil {
		return nil, err
	}
	s.derive(notes, pairs)
	return s, nil
}

// derive works out the memories and rulings. It changes no note.
func (s *Store) derive(notes []*note, pairs []pair) {
	s.notes, s.pairs = notes, pairs
	s.byID, s.ghosts = map[string]*Memory{}, map[string]*Memory{}
	s.cleared, s.silenced = Clearings{}, map[string]bool{}
	s.gather(notes)
	s.rule(notes, pairs)
	for _, m := range s.byID {
		m.date()
		s.Memories = append(s.Memories, m)
	}
	slices.SortFunc(s.Memories, func(a, b *Memory) int {
		if a.last() == b.last() { // one was merged into the other
			return strings.Compare(a.ID, b.ID)
		}
		return byOrder(b.last(), a.last())
	})
}

// gather makes memories of the sayings.
func (s *Store) gather(notes []*note) {
	accepted, clearings := map[string]time.Time{}, map[string][]*note{}
	for _, n := range notes {
		switch n.kind {
		case taxonomy.MemoryClear:
			s.cleared[n.scope] = n.at
			clearings[n.scope] = append(clearings[n.scope], n)
		case taxonomy.MemoryAccept:
			accepted[n.id] = n.at
		default:
		}
	}
	gone, named := forgotten(notes), namedByClearings(notes)
	for event := range named {
		s.silenced[event.key] = true
	}
	for _, n := range notes {
		if n.text == "" {
			continue
		}
		reviewed := n.by == ByUser || !accepted[n.id].Before(n.at)
		trusted := reviewed || n.by == ByRules || n.by == ByModel
		takesBack := func(clearing *note) bool { return !n.at.After(clearing.at) && clearing.reaches(n) }
		cleared := s.cleared.Cover("", n.at) || slices.ContainsFunc(clearings[n.scope], takesBack) || n.isIn(named)
		if !cleared && !gone[n] {
			hear(s.byID, n, trusted, reviewed)
			continue
		}
		for _, key := range n.sources() {
			s.silenced[key] = true
		}
		if trusted && !cleared {
			hear(s.ghosts, n, trusted, reviewed)
		}
	}
}

// hear adds a saying to its memory. The latest wording counts, and the user's own above any other.
func hear(memories map[string]*Memory, n *note, trusted, reviewed bool) {
	m := memories[n.id]
	switch {
	case m == nil || m.Status == Pending && trusted:
		m = &Memory{ID: n.id, Status: Pending, Global: n.scope == recall.GlobalScope, Project: recall.ProjectScope(n.scope)}
		memories[n.id] = m
	case m.Status == Live && !trusted:
		return // an agent that repeats a memory does not make it newer
	}
	if trusted {
		m.Status = Live
	}
	if m.By != ByUser || n.by == ByUser {
		m.Type, m.Text, m.By = n.typ, n.text, n.by
	}
	m.Reviewed = m.Reviewed || reviewed
	m.sayings = append(m.sayings, n)
}

// date fills in what follows from the sayings.
func (m *Memory) date() {
	m.FirstSaid, m.LastSaid = m.sayings[0].at, m.last().at
	seen := map[string]bool{}
	for _, n := range m.sayings {
		for _, key := range n.sources() {
			if !seen[key] {
				seen[key], m.SourceKeys = true, append(m.SourceKeys, key)
			}
		}
	}
}

// Get returns the memory that has an id, or had it, or nil.
func (s *Store) Get(id string) *Memory { return cmp.Or(s.byID[id], s.byID[s.currentID[id]]) }

// Forgotten counts the memories that were forgotten and not said again: those
// that held in a project, or with "" those of every project.
func (s *Store) Forgotten(project string) (n int) {
	for id, ghost := range s.ghosts {
		if s.byID[id] == nil && (project == "" || ghost.In(project)) {
			n++
		}
	}
	return n
}
