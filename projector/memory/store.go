package memory

import (
	"cmp"
	"context"
	"database/sql"
	"slices"
	"strings"
)

// A Store is the durable memories of every project, at one moment. It holds no
// transaction: load it again to see what was recorded.
type Store struct {
	// Memories are those of every status, the most recently said first.
	Memories []*Memory
	// Changes are what was merged, replaced, kept or aged, oldest first.
	Changes []*Change

	// records and relations are what all the rest follows from.
	records   []*record
	relations relations

	byID    map[string]*Memory
	cleared clearTimes
	// forgotten are the memories that the user took back. What one of them replaced stays replaced.
	forgotten map[string]*Memory
	// rejected are the ids of the suggestions among them.
	rejected map[string]bool
	// keptApart are the pairs on which a change was undone. Neither merges with or replaces the other.
	keptApart map[idPair]bool
	// hiddenKeys are the keys of the events in which a forgotten memory was said.
	hiddenKeys map[string]bool
	// rewordedAs gives, by a suggestion's id, the memory that a model has made of it.
	rewordedAs map[string]string
	// formerIDs gives a memory's earlier ids, and currentID the reverse.
	formerIDs map[string][]string
	currentID map[string]string
}

// Load reads the store from the projector's tables. It takes the transaction that
// projector.Runner.View gives for [Name], as do the methods that need one.
// It reads no clock, so no suggestion has lapsed: see [Store.Lapse].
func Load(ctx context.Context, tx *sql.Tx) (*Store, error) {
	records, err := loadRecords(ctx, tx)
	if err != nil {
		return nil, err
	}
	s := &Store{}
	if err := s.loadFormerNames(ctx, tx, records); err != nil {
		return nil, err
	}
	related, err := loadRelations(ctx, tx)
	if err != nil {
		return nil, err
	}
	s.derive(preferRecovered(records), related)
	return s, nil
}

// Stamp returns a text that changes whenever what Load returns may have, as
// after a new event or a project's new name. It reads two rows.
func Stamp(ctx context.Context, tx *sql.Tx) (stamp string, err error) {
	err = tx.QueryRowContext(ctx, `SELECT sum || '.' || version FROM stamp, _projection`).Scan(&stamp)
	return stamp, err
}

// derive works out the memories and changes. It changes no record.
func (s *Store) derive(records []*record, related relations) {
	s.records, s.relations = records, related
	s.byID, s.forgotten = map[string]*Memory{}, map[string]*Memory{}
	s.rejected, s.keptApart = map[string]bool{}, map[idPair]bool{}
	s.cleared, s.hiddenKeys = clearTimes{}, map[string]bool{}
	s.rewordedAs = map[string]string{}

	r := newReplay(s)
	for _, rec := range records {
		r.apply(rec)
	}
	s.collectMentions()
	for _, m := range s.byID {
		m.setDatesAndSources()
		m.setScoreAndLapse(r.suggestedAt, r.dismissedAt)
		s.Memories = append(s.Memories, m)
	}
	slices.SortFunc(s.Memories, func(a, b *Memory) int {
		return cmp.Or(byOrder(b.last(), a.last()), strings.Compare(a.ID, b.ID))
	})
	r.finishChanges()
}

// collectMentions gives each memory its own mentions, and those of the memories merged into it.
func (s *Store) collectMentions() {
	for _, m := range s.byID {
		for _, member := range m.group() {
			m.mentions = append(m.mentions, member.own...)
		}
		slices.SortFunc(m.mentions, byOrder)
	}
}

// group returns a memory and those that are merged into it, at any depth.
func (m *Memory) group() []*Memory {
	group := []*Memory{m}
	for _, member := range m.merged {
		group = append(group, member.group()...)
	}
	return group
}

// head returns the memory that stands for an id after merging, or nil.
func (s *Store) head(id string) *Memory {
	m := s.byID[id]
	for m != nil && m.Status == Merged {
		m = s.byID[m.Successor]
	}
	return m
}

// LatestWording returns what merges and edits have made of a memory, which may be itself.
func (s *Store) LatestWording(m *Memory) *Memory {
	for m.Status == Merged || m.Edited() {
		next := s.byID[m.Successor]
		if next == nil {
			break
		}
		m = next
	}
	return m
}

// setDatesAndSources fills in what follows from the mentions.
func (m *Memory) setDatesAndSources() {
	m.FirstSaid, m.LastSaid = m.mentions[0].at, m.last().at
	seen := map[string]bool{}
	for _, rec := range m.mentions {
		for _, key := range rec.sources() {
			if !seen[key] {
				seen[key] = true
				m.SourceKeys = append(m.SourceKeys, key)
			}
		}
	}
}

// Get returns the memory that has an id, or had it, or nil.
func (s *Store) Get(id string) *Memory {
	return cmp.Or(s.byID[id], s.byID[s.currentID[id]], s.byID[s.rewordedAs[id]])
}

// WasForgotten reports whether an id is that of a memory that is forgotten or rejected.
func (s *Store) WasForgotten(id string) bool { return s.forgotten[id] != nil && s.Get(id) == nil }

// WasRejected is WasForgotten for a suggestion.
func (s *Store) WasRejected(id string) bool { return s.rejected[id] && s.WasForgotten(id) }

// Forgotten counts the memories that were forgotten and not said again: those
// that held in a project, or with "" those of every project.
func (s *Store) Forgotten(project string) (n int) {
	for id, m := range s.forgotten {
		inScope := project == "" || m.In(project)
		if inScope && m.wasInForce && s.byID[id] == nil {
			n++
		}
	}
	return n
}
