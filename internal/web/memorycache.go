package web

import (
	"database/sql"
	"slices"
	"sync"
	"time"

	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/projector/memory"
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
