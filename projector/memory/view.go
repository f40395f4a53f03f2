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
func (v View) Listed(one *Memory) bool { return v.Only == "" || one.In(v.Only) }

// Pick returns the memories that keep agrees to, listed or not, the latest first.
func (v View) Pick(keep func(*Memory) bool) (kept []*Memory) {
	for _, one := range v.Memories {
		if keep(one) {
			kept = append(kept, one)
		}
	}
	return kept
}

// From returns the memory that an event added.
func (v View) From(key string) (*Memory, error) {
	found := v.Pick(func(one *Memory) bool {
		return one.Status != Merged && slices.Contains(one.SourceKeys, key)
	})
	if len(found) == 0 {
		return nil, errors.New("it is recorded, but is not among the memories; see hookledger memory diagnose")
	}
	return found[0], nil
}

// Conflicts returns, by id, the live memories that a live one may conflict with.
func (v View) Conflicts() map[string][]string {
	with := map[string][]string{}
	for _, r := range v.Rulings {
		if r.Action == Keep && r.Undone.IsZero() && v.Get(r.Memory).Status == Live && v.Get(r.Other).Status == Live {
			with[r.Memory], with[r.Other] = append(with[r.Memory], r.Other), append(with[r.Other], r.Memory)
		}
	}
	return with
}

// ToReview returns what an agent has proposed, and what may conflict. With all,
// it adds every memory that the user has not added or accepted.
func (v View) ToReview(all bool) []*Memory {
	conflicts := v.Conflicts()
	return v.Pick(func(one *Memory) bool {
		return v.Listed(one) && (one.Status == Pending || one.Status == Live && !one.Reviewed && (all || conflicts[one.ID] != nil))
	})
}

// InForce reports whether a dream has recorded a ruling. A replacement needs none.
func InForce(r *Ruling) bool { return r.Key != "" || r.Action == Replace }

// InForce returns the view's rulings of that sort, the oldest first.
func (v View) InForce() []*Ruling {
	return slices.DeleteFunc(slices.Clone(v.Rulings), func(r *Ruling) bool {
		return !InForce(r) || !v.Listed(v.Get(r.Memory))
	})
}

// Predecessors returns, by id, the memories that each one replaced or took in.
func (v View) Predecessors() map[string][]*Memory {
	of := map[string][]*Memory{}
	for _, one := range v.Memories {
		if one.Successor != "" {
			of[one.Successor] = append(of[one.Successor], one)
		}
	}
	return of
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
func (v View) Why(ctx context.Context, tx *sql.Tx, one *Memory) (p *Provenance, err error) {
	p = &Provenance{Memory: one}
	before := v.Predecessors()
	for ids := []string{one.ID}; len(ids) > 0; ids = ids[1:] {
		for _, old := range before[ids[0]] {
			p.Predecessors, ids = append(p.Predecessors, old), append(ids, old.ID)
		}
	}
	for _, r := range v.Rulings {
		if r.Memory == one.ID || r.Other == one.ID {
			p.Rulings = append(p.Rulings, r)
		}
	}
	if p.Sources, err = one.Sources(ctx, tx, MaxSources); err == nil {
		p.Injections, err = Injections(ctx, tx, one.ID)
	}
	return p, err
}
