package memory

import (
	"context"
	"database/sql"
	"errors"
	"slices"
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

// From returns the memory that an event added.
func (v View) From(key string) (*Memory, error) {
	found := v.Pick(func(m *Memory) bool {
		return m.Status != Merged && slices.Contains(m.SourceKeys, key)
	})
	if len(found) == 0 {
		return nil, errors.New("it is recorded, but is not among the memories; see hookledger memory diagnose")
	}
	return found[0], nil
}

// Conflicts returns, by id, the live memories that a live one may conflict with.
func (v View) Conflicts() map[string][]string {
	conflicts := map[string][]string{}
	for _, r := range v.Rulings {
		if r.Action != Keep || !r.Undone.IsZero() {
			continue
		}
		if v.Get(r.Memory).Status == Live && v.Get(r.Other).Status == Live {
			conflicts[r.Memory] = append(conflicts[r.Memory], r.Other)
			conflicts[r.Other] = append(conflicts[r.Other], r.Memory)
		}
	}
	return conflicts
}

// ToReview returns what an agent has proposed, and what may conflict. With all,
// it adds every memory that the user has not added or accepted.
func (v View) ToReview(all bool) []*Memory {
	conflicts := v.Conflicts()
	return v.Pick(func(m *Memory) bool {
		unreviewed := m.Status == Live && !m.Reviewed
		inQuestion := all || conflicts[m.ID] != nil
		return v.Listed(m) && (m.Status == Pending || unreviewed && inQuestion)
	})
}

// InForce reports whether a dream has recorded a ruling. A replacement needs none.
func InForce(r *Ruling) bool { return r.Key != "" || r.Action == Replace }

// InForce returns the view's rulings that are in force, the oldest first.
func (v View) InForce() []*Ruling {
	return slices.DeleteFunc(slices.Clone(v.Rulings), func(r *Ruling) bool {
		return !InForce(r) || !v.Listed(v.Get(r.Memory))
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
	Rulings      []*Ruling `json:"rulings,omitempty"`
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
	for _, r := range v.Rulings {
		if r.Memory == m.ID || r.Other == m.ID {
			p.Rulings = append(p.Rulings, r)
		}
	}
	p.Sources, err = m.Sources(ctx, tx, MaxSources)
	if err != nil {
		return p, err
	}
	p.Injections, err = Injections(ctx, tx, m.ID)
	return p, err
}
