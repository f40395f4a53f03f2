package web

import (
	"database/sql"
	"slices"
	"sync"

	"github.com/hookledger/hookledger/projector/memory"
	"github.com/hookledger/hookledger/projector/sessions"
	"github.com/hookledger/hookledger/projector/skills"
	"github.com/hookledger/hookledger/taxonomy"
)

// A shelf keeps the durable memories between requests, for as long as no event
// changes them: loading them costs as much as there are.
type shelf struct {
	mu    sync.Mutex
	stamp string
	held  *memories
}

// A memories is the store, and what every page would work out from it. It is only read.
type memories struct {
	*memory.Store
	projects     []string
	conflicts    map[string][]string
	predecessors map[string][]*memory.Memory
	rulings      []*memory.Ruling // in force, the latest first
	waiting      []*memory.Memory
}

func newMemories(s *memory.Store) *memories {
	v := memory.View{Store: s}
	m := &memories{Store: s, conflicts: v.Conflicts(), predecessors: v.Predecessors(), rulings: v.InForce(), waiting: v.ToReview(false)}
	slices.Reverse(m.rulings)
	for _, one := range s.Memories {
		m.projects = append(m.projects, one.Project)
	}
	slices.Sort(m.projects)
	m.projects = slices.Compact(m.projects)
	return m
}

// readMemories returns the memories. more, which may be nil, reads what else is
// needed from the same state. With no home it is not called.
func (r *request) readMemories(more func(*sql.Tx, *memories) error) (m *memories, err error) {
	m = &memories{Store: &memory.Store{}}
	err = r.Syncer.Read(r.Context(), memory.Name, func(tx *sql.Tx) (err error) {
		m, err = r.site.shelf.get(r, tx)
		if err != nil || more == nil {
			return err
		}
		return more(tx, m)
	})
	return m, err
}

func (s *shelf) get(r *request, tx *sql.Tx) (*memories, error) {
	stamp, err := memory.Stamp(r.Context(), tx)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.held == nil || s.stamp != stamp {
		store, err := memory.Load(r.Context(), tx)
		if err != nil {
			return nil, err
		}
		s.stamp, s.held = stamp, newMemories(store)
	}
	return s.held, nil
}

// A toldMemory is a memory or skill that an agent was told. It has no URL if it is gone.
type toldMemory struct{ Type, Text, URL string }

// told returns what the agent was told at some steps, by their keys.
func (r *request) told(steps []sessions.Step) (map[string][]toldMemory, error) {
	var keys []string
	for i := range steps {
		if steps[i].Kind == taxonomy.PromptSubmit || steps[i].Kind == taxonomy.SessionStart {
			keys = append(keys, steps[i].Key)
		}
	}
	var (
		ids map[string][]string
		m   *memories
	)
	err := r.Syncer.Read(r.Context(), memory.Name, func(tx *sql.Tx) (err error) {
		ids, err = memory.Injected(r.Context(), tx, keys...)
		if len(ids) > 0 && err == nil {
			m, err = r.site.shelf.get(r, tx)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	told := map[string][]toldMemory{}
	learned := sync.OnceValues(func() ([]skills.Skill, error) { return r.Syncer.Skills(r.Context()) })
	for key, list := range ids {
		for _, id := range list[:min(len(list), r.room(200))] {
			t := toldMemory{Type: "gone", Text: "A memory that has since been forgotten"}
			if one := m.Get(id); one != nil {
				t = toldMemory{string(one.Type), one.Text, "/memory/" + one.ID}
			} else if all, err := learned(); err != nil {
				return nil, err
			} else if s := skillWithID(all, id); s != nil {
				t = toldMemory{"skill", s.Name, skillURL(s)}
			}
			told[key] = append(told[key], t)
		}
	}
	return told, nil
}
