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

// formerSchema has a row for each earlier name of a record's project. Position 0 is
// the name that its event is stored under. Only a mention has ids.
const formerSchema = `
CREATE TABLE former (key TEXT, n INTEGER, position INTEGER, project TEXT, old_id TEXT, id TEXT,
	PRIMARY KEY (key, n, position)) WITHOUT ROWID;
CREATE INDEX former_by_id ON former (id)`

func (w *writer) insertFormerNames(e *envelope.HookEventEnvelope, number int, rec *record) {
	if rec.scope != recall.Scope(e.Project) {
		return
	}
	for position, project := range e.FormerProjects {
		var oldID, id string
		if rec.isMention() {
			oldID, id = idOf(recall.Scope(project), rec.text), rec.id
		}
		w.Exec(`INSERT INTO former VALUES (?, ?, ?, ?, ?, ?)`, e.IdempotencyKey, number, position, project, oldID, id)
	}
}

// loadFormerNames reads the earlier ids, and makes the records refer to today's.
func (s *Store) loadFormerNames(ctx context.Context, tx *sql.Tx, records []*record) error {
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
			renamed[scopedID{scope, oldID}] = id
			s.currentID[oldID] = id
			s.formerIDs[id] = append(s.formerIDs[id], oldID)
		}
		return err
	}, `SELECT key, scope, position, project, old_id, former.id FROM former CROSS JOIN notes USING (key, n) ORDER BY key, n, position`)
	for _, rec := range records {
		rec.storedScope = rec.scope
		if scope, ok := storedIn[rec.key]; ok && rec.scope != recall.GlobalScope {
			rec.storedScope = scope
		}
		if id, ok := renamed[scopedID{rec.scope, rec.id}]; ok {
			rec.id = id
		}
		if id, ok := renamed[scopedID{rec.scope, rec.other}]; ok {
			rec.other = id
		}
	}
	return err
}

// IDs returns a memory's id, and then those that it had under earlier names of its project.
func (s *Store) IDs(id string) []string { return append([]string{id}, s.formerIDs[id]...) }

// ChangeIDs is IDs for a change.
func (s *Store) ChangeIDs(c *Change) (ids []string) {
	for _, memory := range s.IDs(c.Memory) {
		for _, other := range s.IDs(c.Other) {
			ids = append(ids, changeID(c.Action, memory, other, c.At))
		}
	}
	return ids
}

// reaches reports whether a memory.clear takes back an earlier mention of its scope.
// It does not if the mention was then in another project, which has since been joined
// to this one. Clear forgets mentions under an earlier name one by one.
func (c *record) reaches(mention *record) bool {
	return c.storedScope == mention.storedScope || mention.captured.After(c.captured)
}

// forgetRenamed forgets the memories that were said under another name than today's.
func (s *Store) forgetRenamed(now time.Time, selected func(*Memory) bool) (events []adapters.Occurrence) {
	isRenamed := func(rec *record) bool { return rec.storedScope != rec.scope }
	for _, m := range s.Memories {
		if selected(m) && m.Status != Merged && slices.ContainsFunc(m.mentions, isRenamed) {
			events = append(events, m.Forget(now)...)
		}
	}
	return events
}
