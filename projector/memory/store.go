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

	// records and pairs are what all the rest follows from.
	records []*record
	pairs   []pair

	byID    map[string]*Memory
	cleared clearTimes
	// forgotten are the memories that the user took back. What one of them replaced stays replaced.
	forgotten map[string]*Memory
	// hiddenKeys are the keys of the events in which a forgotten memory was said.
	hiddenKeys map[string]bool
	// formerIDs gives a memory's earlier ids, and currentID the reverse.
	formerIDs map[string][]string
	currentID map[string]string
}

// Load reads the store from the projector's tables. It takes the transaction that
// projector.Runner.View gives for [Name], as do the methods that need one.
func Load(ctx context.Context, tx *sql.Tx) (*Store, error) {
	records, err := loadRecords(ctx, tx)
	if err != nil {
		return nil, err
	}
	s := &Store{}
	if err := s.loadFormerNames(ctx, tx, records); err != nil {
		return nil, err
	}
	pairs, err := loadPairs(ctx, tx)
	if err != nil {
		return nil, err
	}
	s.derive(records, pairs)
	return s, nil
}

// derive works out the memories and rulings. It changes no record.
func (s *Store) derive(records []*record, pairs []pair) {
	s.records, s.pairs = records, pairs
	s.byID, s.forgotten = map[string]*Memory{}, map[string]*Memory{}
	s.cleared, s.hiddenKeys = clearTimes{}, map[string]bool{}
	s.buildMemories(records)
	s.applyRulings(records, pairs)
	for _, m := range s.byID {
		m.setDatesAndSources()
		s.Memories = append(s.Memories, m)
	}
	slices.SortFunc(s.Memories, func(a, b *Memory) int {
		if a.last() == b.last() { // one was merged into the other
			return strings.Compare(a.ID, b.ID)
		}
		return byOrder(b.last(), a.last())
	})
}

// buildMemories makes memories of the mentions.
func (s *Store) buildMemories(records []*record) {
	accepted, clears := map[string]time.Time{}, map[string][]*record{}
	for _, rec := range records {
		switch rec.kind {
		case taxonomy.MemoryClear:
			s.cleared[rec.scope] = rec.at
			clears[rec.scope] = append(clears[rec.scope], rec)
		case taxonomy.MemoryAccept:
			accepted[rec.id] = rec.at
		default:
		}
	}
	gone, named := forgottenMentions(records), namedByClears(records)
	for event := range named {
		s.hiddenKeys[event.key] = true
	}
	for _, rec := range records {
		if !rec.isMention() {
			continue
		}
		reviewed := rec.by == ByUser || !accepted[rec.id].Before(rec.at)
		trusted := reviewed || rec.by == ByRules || rec.by == ByModel
		takesBack := func(clearRec *record) bool { return !rec.at.After(clearRec.at) && clearRec.reaches(rec) }
		cleared := s.cleared.covers("", rec.at) || slices.ContainsFunc(clears[rec.scope], takesBack) || rec.isIn(named)
		if !cleared && !gone[rec] {
			addMention(s.byID, rec, trusted, reviewed)
			continue
		}
		for _, key := range rec.sources() {
			s.hiddenKeys[key] = true
		}
		if trusted && !cleared {
			addMention(s.forgotten, rec, trusted, reviewed)
		}
	}
}

// addMention adds a mention to its memory. The latest wording counts, and the user's own above any other.
func addMention(memories map[string]*Memory, rec *record, trusted, reviewed bool) {
	m := memories[rec.id]
	switch {
	case m == nil || m.Status == Pending && trusted:
		m = &Memory{ID: rec.id, Status: Pending, Global: rec.scope == recall.GlobalScope, Project: recall.ProjectOf(rec.scope)}
		memories[rec.id] = m
	case m.Status == Live && !trusted:
		return // an agent that repeats a memory does not make it newer
	}
	if trusted {
		m.Status = Live
	}
	if m.By != ByUser || rec.by == ByUser {
		m.Type, m.Text, m.By = rec.typ, rec.text, rec.by
	}
	m.Reviewed = m.Reviewed || reviewed
	m.mentions = append(m.mentions, rec)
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
func (s *Store) Get(id string) *Memory { return cmp.Or(s.byID[id], s.byID[s.currentID[id]]) }

// Forgotten counts the memories that were forgotten and not said again: those
// that held in a project, or with "" those of every project.
func (s *Store) Forgotten(project string) (n int) {
	for id, m := range s.forgotten {
		if s.byID[id] == nil && (project == "" || m.In(project)) {
			n++
		}
	}
	return n
}
