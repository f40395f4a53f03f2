package memory

import (
	"context"
	"database/sql"
	"slices"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/projector"
	"github.com/hookledger/hookledger/projector/memory/recall"
)

// A memory's id follows from its project's name, so a new name gives it a new id.
// The events that refer to it, and the user, still know it by an earlier one.

// formerSchema has a row for each earlier name of a note's project. Position 0 is
// the name that its event is stored under. Only a saying has ids.
const formerSchema = `
CREATE TABLE former (key TEXT, n INTEGER, position INTEGER, project TEXT, old_id TEXT, id TEXT,
	PRIMARY KEY (key, n, position)) WITHOUT ROWID;
CREATE INDEX former_by_id ON former (id)`

func (w *writer) noteFormerNames(e *envelope.HookEventEnvelope, number int, n *note) {
	if n.scope != recall.Scope(e.Project) {
		return
	}
	for position, project := range e.FormerProjects {
		var oldID, id string
		if n.text != "" {
			oldID, id = idOf(recall.Scope(project), n.text), n.id
		}
		w.exec(`INSERT INTO former VALUES (?, ?, ?, ?, ?, ?)`, e.IdempotencyKey, number, position, project, oldID, id)
	}
}

// loadFormerNames reads the earlier ids, and makes the notes refer to today's.
func (s *Store) loadFormerNames(ctx context.Context, tx *sql.Tx, notes []*note) error {
	type scopedID struct{ scope, id string }
	renamed, storedIn := map[scopedID]string{}, map[string]string{}
	s.formerIDs, s.currentID = map[string][]string{}, map[string]string{}
	err := projector.EachRow(ctx, tx, func(rows *sql.Rows) error {
		var (
			key, scope, project, oldID, id string
			position                       int
		)
		err := rows.Scan(&key, &scope, &position, &project, &oldID, &id)
		if position == 0 {
			storedIn[key] = recall.Scope(project)
		}
		if oldID != id && !slices.Contains(s.formerIDs[id], oldID) {
			renamed[scopedID{scope, oldID}], s.currentID[oldID] = id, id
			s.formerIDs[id] = append(s.formerIDs[id], oldID)
		}
		return err
	}, `SELECT key, scope, position, project, old_id, former.id FROM former CROSS JOIN notes USING (key, n) ORDER BY key, n, position`)
	for _, n := range notes {
		n.storedScope = n.scope
		if scope, ok := storedIn[n.key]; ok && n.scope != recall.GlobalScope {
			n.storedScope = scope
		}
		if id, ok := renamed[scopedID{n.scope, n.id}]; ok {
			n.id = id
		}
		if id, ok := renamed[scopedID{n.scope, n.other}]; ok {
			n.other = id
		}
	}
	return err
}

// IDs returns a memory's id, and then those that it had under earlier names of its project.
func (s *Store) IDs(id string) []string { return append([]string{id}, s.formerIDs[id]...) }

// RulingIDs is IDs for a ruling.
func (s *Store) RulingIDs(r *Ruling) (ids []string) {
	for _, memory := range s.IDs(r.Memory) {
		for _, other := range s.IDs(r.Other) {
			ids = append(ids, RulingID(string(r.Action), memory, other, r.At))
		}
	}
	return ids
}

// reaches reports whether a memory.clear takes back an earlier saying of its scope.
// It does not if that was in another project then, which has been joined since.
// What it took under another name, Clear has forgotten one by one.
func (clearing *note) reaches(saying *note) bool {
	return clearing.storedScope == saying.storedScope || saying.captured.After(clearing.captured)
}

// forgetRenamed forgets the memories that were said under another name than today's.
func (s *Store) forgetRenamed(now time.Time, picks func(*Memory) bool) (events []adapters.Occurrence) {
	isRenamed := func(n *note) bool { return n.storedScope != n.scope }
	for _, m := range s.Memories {
		if picks(m) && m.Status != Merged && slices.ContainsFunc(m.sayings, isRenamed) {
			events = append(events, m.Forget(now)...)
		}
	}
	return events
}
