package opencode

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/transcript"
	"github.com/hookledger/hookledger/normalize"
)

func databases(site adapters.Site) []string {
	dir := dataFolder(site)
	name := site.Getenv("OPENCODE_DB")
	switch {
	case filepath.IsAbs(name), strings.HasPrefix(name, "~"):
		return transcript.Existing(site.Path("OPENCODE_DB", ""))
	case name != "":
		return transcript.Existing(transcript.Join(dir, name))
	}
	// Each release channel has a database of its own.
	return slices.DeleteFunc(transcript.FilesIn(dir, ".db"), func(path string) bool {
		return !strings.HasPrefix(filepath.Base(path), "opencode")
	})
}

var database = adapters.Database{
	Tables:         []string{"session", "message", "part"},
	OptionalTables: []string{"project", "session_message"},
	List: `SELECT id, (SELECT count(*) || '/' || total(time_updated) FROM message WHERE session_id = s.id) || '/' || time_updated
		|| (SELECT '/' || count(*) FROM part WHERE session_id = s.id) FROM session s`,
	IDColumn: "id",
	Read:     readSession,
}

func readSession(ctx context.Context, db adapters.DB, id string, from adapters.Position, r *adapters.Reading) error {
	session, err := db.One(`SELECT * FROM session WHERE id = ?`, id)
	if err != nil {
		return err
	}
	p := startSession(r, session, originOf(db, session))
	const messages = `SELECT id, time_created, data FROM message WHERE session_id = ? AND time_created >= ? ORDER BY time_created, id`
	// The id is the anchor, because a message is written again as its turn goes on.
	first, err := db.One(messages, id, from.Offset)
	if err == nil && xxhash.Sum64String(first.Get("id").String()) == from.Anchor {
		r.Resume = from
	}
	empty := true
	for row, err := range db.Rows(messages, id, r.Resume.Offset) {
		if err != nil || r.Stopped || ctx.Err() != nil {
			return cmp.Or(err, ctx.Err())
		}
		empty = false
		messageID := row.Get("id").String()
		r.Offset, r.Text = row.Get("time_created").Count(), []byte(messageID)
		var parts []normalize.Value
		for row, err := range db.Rows(`SELECT data FROM part WHERE message_id = ? ORDER BY id`, messageID) {
			if err != nil {
				return err
			}
			if part := dataOf(r, row, messageID); part.Exists() {
				parts = append(parts, part)
			}
		}
		p.message(newMessage(messageID, dataOf(r, row, messageID), parts))
	}
	if empty {
		p.readNewerTable(db)
	}
	r.Finish()
	return nil
}

// readNewerTable reads a session that OpenCode's second engine ran. That keeps each
// message, with its parts, in one row of a table of its own.
func (p parser) readNewerTable(db adapters.DB) {
	const messages = `SELECT id, type, data FROM session_message WHERE session_id = ? ORDER BY time_created, id`
	for row, err := range db.Rows(messages, p.SessionID) {
		if err != nil || p.Reading.Stopped { // most versions lack the table
			return
		}
		id := row.Get("id").String()
		data := dataOf(p.Reading, row, id)
		m := newMessage(id, data, nil)
		m.role = row.Get("type").String()
		switch m.role {
		case "user":
			m.parts = []normalize.Value{data}
			p.message(m)
		case "compaction":
			p.Compacted(id, m.created, data.Get("reason").String(), data.Get("summary").Text())
		case "synthetic", "system", "shell", "agent-switched", "model-switched":
		default:
			p.message(m)
		}
	}
}

// originOf finds a session's repository, and the session that it is a fork of.
// OpenCode does not record that, but a copied message keeps its time.
func originOf(db adapters.DB, session normalize.Value) origin {
	const (
		lastCopy = `SELECT time_created FROM message WHERE session_id = ? AND time_created < ? ORDER BY time_created DESC`
		original = `SELECT id FROM session s WHERE time_created <= ?1
			AND EXISTS (SELECT 1 FROM message WHERE session_id = s.id AND time_created = ?1)`
	)
	project, _ := db.One(`SELECT worktree FROM project WHERE id = ?`, session.Get("project_id").String()) // it may be gone
	from := origin{repository: repositoryOf(project)}
	copied, err := db.One(lastCopy, session.Get("id").String(), session.Get("time_created").Count())
	if err == nil {
		parent, _ := db.One(original, copied.Get("time_created").Count()) // and so may this
		from.forkedFrom = parent.Get("id").String()
	}
	return from
}

// dataOf returns the object that a row holds as JSON, and reports one that is damaged.
func dataOf(r *adapters.Reading, row normalize.Value, messageID string) normalize.Value {
	v, err := normalize.Decode([]byte(row.Get("data").String()))
	if err != nil {
		r.Fail(fmt.Errorf("message %s: %w", messageID, transcript.RecordError(err)))
	}
	return v
}
