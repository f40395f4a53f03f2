package memory

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/hookledger/hookledger/projector/memory/recall"
)

// A View is a store, as seen from one project or from all. It changes nothing.
type View struct {
	*Store
	// Only, if set, is the one project whose memories are listed, with the global ones.
	Only string
}

// Listed reports whether a memory is of the view's project.
func (v View) Listed(m *Memory) bool { return v.Only == "" || m.In(v.Only) }

// Pick returns the memories for which keep is true, listed or not, the latest first.
func (v View) Pick(keep func(*Memory) bool) (kept []*Memory) {
	for _, m := range v.Memories {
		if keep(m) {
			kept = append(kept, m)
		}
	}
	return kept
}

// From returns the memory that an event added or repeated.
func (v View) From(key string) (*Memory, error) {
	for _, m := range v.Memories {
		if slices.ContainsFunc(m.own, func(rec *record) bool { return rec.key == key }) {
			return v.head(m.ID), nil
		}
	}
	return nil, errors.New("it is recorded, but is not among the memories; see hookledger memory diagnose")
}

// Search returns a test for the memories whose id starts with a query, or whose text has
// every word of it: as typed, in any letter case, or in another form.
func Search(query string) func(*Memory) bool {
	query = strings.ToLower(strings.TrimSpace(query))
	words := strings.Fields(query)
	return func(m *Memory) bool {
		text := strings.ToLower(m.Text)
		terms := sync.OnceValue(func() []string { return recall.TermsOf(m.Text) })
		isMissing := func(word string) bool {
			if strings.Contains(text, word) {
				return false
			}
			wanted := recall.TermsOf(word)
			return len(wanted) != 1 || !slices.Contains(terms(), wanted[0])
		}
		const shortestID = 4
		isID := len(query) >= shortestID && strings.HasPrefix(m.ID, query)
		return isID || !slices.ContainsFunc(words, isMissing)
	}
}

// Conflicts returns, by id, the live memories that a live one may conflict with.
func (v View) Conflicts() map[string][]string {
	conflicts := map[string][]string{}
	for _, c := range v.Changes {
		if c.Action == Keep && v.Holds(c) {
			conflicts[c.Memory] = append(conflicts[c.Memory], c.Other)
			conflicts[c.Other] = append(conflicts[c.Other], c.Memory)
		}
	}
	return conflicts
}

// ToReview returns the memories in force that may conflict, and then the suggestions, the
// best first. With all, it ends with every other memory in force that the user has not added or accepted.
func (v View) ToReview(all bool) []*Memory {
	conflicts := v.Conflicts()
	var conflicting, others []*Memory
	for _, m := range v.Memories {
		switch {
		case !v.Listed(m) || m.Status != Live || m.Reviewed:
		case conflicts[m.ID] != nil:
			conflicting = append(conflicting, m)
		case all:
			others = append(others, m)
		}
	}
	return slices.Concat(conflicting, v.bestSuggestions(), others)
}

// bestSuggestions starts with those that would replace a memory in force, since agents are told the old
// value meanwhile. It leaves out those that repeat a memory in force, or a better suggestion.
func (v View) bestSuggestions() (best []*Memory) {
	pending := v.Pick(func(m *Memory) bool { return m.Status == Pending && v.Listed(m) })
	isUrgent := map[*Memory]bool{}
	for _, m := range pending {
		isUrgent[m] = len(v.AtStake(m)) > 0
	}
	slices.SortStableFunc(pending, func(a, b *Memory) int {
		return cmp.Or(compareBool(isUrgent[b], isUrgent[a]), cmp.Compare(b.Score, a.Score))
	})
	shown := map[*Memory]bool{}
	for _, m := range pending {
		repeats := func(other *Memory) bool { return other.Status == Live || shown[other] }
		if m.By == ByAgent || !slices.ContainsFunc(v.Duplicates(m), repeats) {
			shown[m] = true
			best = append(best, m)
		}
	}
	return best
}

// Duplicates returns the memories in force or suggested that say the same as one, in its
// scope, unless the user has kept them apart.
func (s *Store) Duplicates(m *Memory) (duplicates []*Memory) {
	for _, member := range m.group() {
		for _, id := range s.relations.same[member.ID] {
			other := s.head(id)
			if other == nil || other == m || !other.isCurrent() {
				continue
			}
			if !s.keptApart[idPairOf(m.ID, other.ID)] && !slices.Contains(duplicates, other) {
				duplicates = append(duplicates, other)
			}
		}
	}
	return duplicates
}

// AtStake returns the memories in force that accepting one would replace.
func (s *Store) AtStake(m *Memory) []*Memory {
	if m.Status == Live || m.Successor != "" {
		return nil
	}
	return slices.DeleteFunc(s.wouldReplace(m), func(old *Memory) bool { return old.Status != Live })
}

// globalCopies returns the global memories in force that have the words of a project's.
func (s *Store) globalCopies(m *Memory) (copies []*Memory) {
	for _, member := range m.group() {
		global := s.head(idOf(recall.GlobalScope, member.Text))
		if !m.Global && isLive(global) {
			copies = append(copies, global)
		}
	}
	return copies
}

// ProjectCopies returns the projects' memories in force that have the words of a global one.
// They stay when it is forgotten, as that is how a rule is narrowed to where it belongs.
func (s *Store) ProjectCopies(m *Memory) (copies []*Memory) {
	if !m.Global {
		return nil
	}
	for _, other := range s.Memories {
		hasItsWords := !other.Global && idOf(recall.GlobalScope, other.Text) == m.ID
		if hasItsWords && other.Status == Live {
			copies = append(copies, other)
		}
	}
	return copies
}

// ReplacedSince returns the memories in force in an earlier store whose place one has now taken.
func (s *Store) ReplacedSince(before *Store, by *Memory) (replaced []*Memory) {
	for _, m := range s.Memories {
		was := before.Get(m.ID)
		if m.Successor == by.ID && was != nil && was.Status == Live {
			replaced = append(replaced, m)
		}
	}
	return replaced
}

// Applied returns the view's changes that have been made, the oldest first.
func (v View) Applied() []*Change {
	return slices.DeleteFunc(slices.Clone(v.Changes), func(c *Change) bool {
		return !c.Applied() || !v.Listed(v.Get(c.Memory))
	})
}

// Predecessors returns, by id, the memories that each one replaced or took in.
func (v View) Predecessors() map[string][]*Memory {
	predecessors := map[string][]*Memory{}
	for _, m := range v.Memories {
		if m.Successor != "" {
			predecessors[m.Successor] = append(predecessors[m.Successor], m)
		}
	}
	return predecessors
}

// MaxSources is how many of a memory's latest sources its Provenance has.
const MaxSources = 5

// A Provenance is where a memory came from, and what became of it.
type Provenance struct {
	*Memory
	Sources []Turn `json:"sources"`
	// Predecessors are the memories that it replaced or took in, and theirs.
	Predecessors []*Memory `json:"predecessors,omitempty"`
	Changes      []*Change `json:"rulings,omitempty"`
	Injections   int       `json:"injections"`
}

// Why returns a memory's provenance. tx is the memory projector's.
func (v View) Why(ctx context.Context, tx *sql.Tx, m *Memory) (p *Provenance, err error) {
	p = &Provenance{Memory: m}
	before := v.Predecessors()
	for ids := []string{m.ID}; len(ids) > 0; ids = ids[1:] {
		for _, old := range before[ids[0]] {
			p.Predecessors = append(p.Predecessors, old)
			ids = append(ids, old.ID)
		}
	}
	for _, c := range v.Changes {
		if c.Memory == m.ID || c.Other == m.ID {
			p.Changes = append(p.Changes, c)
		}
	}
	p.Sources, err = m.Sources(ctx, tx, MaxSources)
	if err != nil {
		return p, err
	}
	p.Injections, err = Injections(ctx, tx, m.ID)
	return p, err
}
