package sessions

import (
	"context"
	"database/sql"
	"path"
	"reflect"
	"time"

	"github.com/hookledger/hookledger/projector"
	"github.com/hookledger/hookledger/projector/sessions/edits"
)

// The edits table has a row for each file that a call changed.
const editsTable = `
CREATE TABLE edits (
	session INTEGER, step INTEGER, turn INTEGER, at INTEGER,
	path TEXT, in_project TEXT, name TEXT, -- as in files, and the path's last part
	moved_from TEXT, change TEXT, added INTEGER, removed INTEGER,
	code_row INTEGER,                      -- in the table code, or 0
	clipped INTEGER,                       -- the ledger has more of it in a blob
	outline BLOB                           -- an edits.Outline
);
CREATE INDEX edits_in_order ON edits (session, step);
CREATE INDEX edits_by_name ON edits (name, at);
CREATE INDEX edits_by_code ON edits (code_row);`

// An Origin is the tool call that an Edit or a Commit comes from.
type Origin struct {
	SessionID string `json:"session_id"`
	Agent     string `json:"agent"`
	// Project, User and Title are the session's.
	Project string `json:"project,omitempty"`
	User    string `json:"user,omitempty"`
	Title   string `json:"title,omitempty"`
	// Turn and Step are Numbers. A subagent's call may be in no turn.
	Turn   int       `json:"turn,omitempty"`
	TurnID string    `json:"turn_id,omitempty"`
	Step   int       `json:"step"`
	At     time.Time `json:"at"`
}

// originJoins leads from a row x of edits or commits to what Origin.columns names.
const originJoins = ` CROSS JOIN sessions s ON s.id = x.session LEFT JOIN turns t ON t.session = x.session AND t.number = x.turn`

func (o *Origin) columns() []column {
	return []column{
		{"s.session_id", &o.SessionID}, {"s.agent", &o.Agent}, {"s.project", &o.Project}, {"s.user", &o.User}, {"s.title", &o.Title},
		{"x.turn", &o.Turn}, {"t.turn_id", &o.TurnID}, {"x.step", &o.Step}, {"x.at", &o.At},
	}
}

// An Edit is one call's change to one file. A call that failed or was denied has none.
type Edit struct {
	Origin
	// Path and InProject are as a File's.
	Path      string       `json:"path"`
	InProject string       `json:"in_project,omitempty"`
	From      string       `json:"moved_from,omitempty"`
	Change    edits.Change `json:"change"`
	Added     int          `json:"added"`
	Removed   int          `json:"removed"`
	// Key and ResultKey are those of the call's events.
	Key       string `json:"key"`
	ResultKey string `json:"result_key,omitempty"`
}

const editJoins = originJoins + ` CROSS JOIN calls c ON c.session = x.session AND c.step = x.step`

func (e *Edit) columns() []column {
	return append(e.Origin.columns(), []column{
		{"x.path", &e.Path}, {"x.in_project", &e.InProject}, {"x.moved_from", &e.From}, {"x.change", (*string)(&e.Change)},
		{"x.added", &e.Added}, {"x.removed", &e.Removed}, {"c.key", &e.Key}, {"c.result_key", &e.ResultKey},
	}...)
}

func (u *update) writeEdits(before, after *replay) {
	writeCallRows(u, "edits", before, after, (*call).appliedEdits, func(_ *call, edit *placedEdit) []column {
		name := path.Base(edit.Path)
		return []column{
			{"path", &edit.Path}, {"in_project", &edit.InProject}, {"name", &name}, {"moved_from", &edit.From},
			{"change", (*string)(&edit.Change)}, {"added", &edit.Added}, {"removed", &edit.Removed},
			{"code_row", &edit.Code}, {"clipped", &edit.Clipped}, {"outline", (*[]byte)(&edit.Outline)},
		}
	})
}

// writeCallRows brings a table that has some rows for each call up to date.
func writeCallRows[R any](u *update, table string, before, after *replay, rowsOf func(*call) []R, columns func(*call, *R) []column) {
	stale := map[int]*call{} // by step
	for _, c := range before.calls {
		if len(rowsOf(c)) > 0 {
			stale[c.Number] = c
		}
	}
	var changed []*call
	for _, c := range after.calls {
		if old := stale[c.Number]; old != nil && reflect.DeepEqual(old, c) {
			delete(stale, c.Number)
		} else {
			changed = append(changed, c)
		}
	}
	for step := range stale {
		u.Exec(`DELETE FROM `+table+` WHERE session = ? AND step = ?`, u.session, step)
	}
	for _, c := range changed {
		rows := rowsOf(c)
		for i := range rows {
			u.replace(table, []column{{"session", &u.session}, {"step", &c.Number}, {"turn", &c.Turn}, {"at", &c.At}}, columns(c, &rows[i]))
		}
	}
}

// An EditFilter picks the edits of one file, or of one session, or both.
type EditFilter struct {
	// Path is a File's. With Project and InProject, the file is found in other checkouts too.
	// Without Path, InProject may also be a name from a session's folder.
	Path, Project, InProject string
	// Session, if set, picks its own edits and its subagents'.
	Session *Session
}

// Edits returns a page of the edits that a filter picks, the newest first.
func Edits(ctx context.Context, tx *sql.Tx, f EditFilter, page Page) (found []Edit, err error) {
	where := condition{text: "true"}
	switch {
	case f.Path == "" && f.InProject != "":
		where.and(`x.name = ? AND s.project = ? AND `+shortName+` = ?`, path.Base(f.InProject), f.Project, f.InProject)
	case f.Path != "":
		where.and(`x.name IN (?, ?) AND (x.path = ? OR x.in_project = ? AND s.project = ?)`,
			path.Base(f.Path), path.Base(f.InProject), f.Path, f.InProject, f.Project)
	}
	if f.Session != nil {
		where.and(`x.session IN (`+familyNamed+`)`, f.Session.ID, f.Session.Agent)
	}
	const newestFirst = ` ORDER BY x.at DESC, s.agent, s.session_id, x.step DESC, x.rowid`
	// Only the page's edits are joined with their calls and turns.
	onPage := `SELECT x.rowid FROM edits x CROSS JOIN sessions s ON s.id = x.session WHERE ` + where.text + newestFirst + page.clause()
	err = projector.EachRow(ctx, tx, appendRows(&found, (*Edit).columns),
		`SELECT `+names(new(Edit).columns())+` FROM edits x`+editJoins+` WHERE x.rowid IN (`+onPage+`)`+newestFirst, where.args...)
	return found, err
}
