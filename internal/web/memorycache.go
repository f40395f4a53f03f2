package web

import (
	"database/sql"
	"slices"
	"sync"
	"time"

	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/projector/memory"
	"github.com/hookledger/hookledger/projector/sessions"
	"github.com/hookledger/hookledger/projector/skills"
	"github.com/hookledger/hookledger/taxonomy"
)

// A memoryCache keeps the durable memories between requests, for as long as no event
// changes them: loading them costs as much as there are.
type memoryCache struct {
	mu     sync.Mutex
	stamp  string
	until  time.Time // when a suggestion lapses, or zero
	cached *memories
}

// memories holds the store, and what every page would work out from it. It is only read.
type memories struct {
	*memory.Store
	projects     []string
	labels       projectLabels
	conflicts    map[string][]string
	predecessors map[string][]*memory.Memory
	changes      []*memory.Change // that were made, the latest first
	waiting      []*memory.Memory
}

func newMemories(s *memory.Store) *memories {
	v := memory.View{Store: s}
	m := &memories{Store: s, conflicts: v.Conflicts(), predecessors: v.Predecessors(), changes: v.Applied(), waiting: v.ToReview(false)}
	slices.Reverse(m.changes)
	for _, one := range s.Memories {
		m.projects = append(m.projects, one.Project)
	}
	slices.Sort(m.projects)
	m.projects = slices.Compact(m.projects)
	m.labels = textx.ShortNames(m.projects)
	return m
}

// readMemories returns the memories. more, which may be nil, reads what else is
// needed from the same state. With no home it is not called.
func (r *request) readMemories(more func(*sql.Tx, *memories) error) (m *memories, err error) {
	m = &memories{Store: &memory.Store{}}
	err = r.Syncer.Read(r.Context(), memory.Name, func(tx *sql.Tx) (err error) {
		m, err = r.site.memoryCache.get(r, tx)
		if err != nil || more == nil {
			return err
		}
		return more(tx, m)
	})
	return m, err
}

func (s *memoryCache) get(r *request, tx *sql.Tx) (*memories, error) {
	stamp, err := memory.Stamp(r.Context(), tx)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	expired := !s.until.IsZero() && !r.now.Before(s.until)
	if s.cached == nil || s.stamp != stamp || expired {
		store, err := memory.Load(r.Context(), tx)
		if err != nil {
			return nil, err
		}
		s.until = store.Lapse(r.now)
		s.stamp, s.cached = stamp, newMemories(store)
	}
	return s.cached, nil
}

// A injectedMemory is a memory or skill that was injected. It has no URL if it is gone.
type injectedMemory struct{ Type, Text, URL string }

// injected returns what was injected at some steps, by their keys.
func (r *request) injected(steps []sessions.Step) (map[string][]injectedMemory, error) {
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
			m, err = r.site.memoryCache.get(r, tx)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	injected := map[string][]injectedMemory{}
	learned := sync.OnceValues(func() ([]skills.Skill, error) { return r.Syncer.Skills(r.Context()) })
	for key, list := range ids {
		for _, id := range list[:min(len(list), r.room(200))] {
			t := injectedMemory{Type: "gone", Text: "A memory that has since been forgotten"}
			if one := m.Get(id); one != nil {
				t = injectedMemory{string(one.Type), one.Text, "/memory/" + one.ID}
			} else if all, err := learned(); err != nil {
				return nil, err
			} else if s := skillWithID(all, id); s != nil {
				t = injectedMemory{"skill", s.Name, skillURL(s)}
			}
			injected[key] = append(injected[key], t)
		}
	}
	return injected, nil
}
