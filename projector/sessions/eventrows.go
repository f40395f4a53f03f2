package sessions

import (
	"database/sql"
	"encoding/json"
)

// In the events table, an empty value is stored as NULL. Most sessions are too short to
// be worth indexing by key, so a session's first 256 events are scanned instead.
const eventsTable = `
CREATE TABLE events (
	session INTEGER, position INTEGER, -- in the session's order, from 0
	key TEXT, rank INTEGER, seq INTEGER, at INTEGER, kind TEXT, context INTEGER, turn_id TEXT, subagent_id TEXT,
	title TEXT, prompt TEXT, typed TEXT, generated INTEGER, response TEXT, reason TEXT, outcome TEXT, error TEXT,
	tool TEXT, class TEXT, call_id TEXT, command TEXT, paths TEXT, input TEXT, arguments_hash INTEGER,
	output TEXT, error_lines TEXT, exit_code INTEGER, duration_ms INTEGER,
	veto_rule TEXT, veto_decision TEXT, veto_reason TEXT,
	tier TEXT, prompt_length INTEGER, ` + tokenColumns + `
);
CREATE INDEX events_in_order ON events (session, position);
CREATE INDEX events_by_key ON events (session, key) WHERE position >= 256;

CREATE TABLE contexts (
	id INTEGER PRIMARY KEY, via TEXT, origin TEXT, parent TEXT, forked_from TEXT, user TEXT, machine TEXT,
	project TEXT, cwd TEXT, branch TEXT, worktree TEXT,
	platform TEXT, source TEXT, model TEXT, profile TEXT, sender TEXT, transcript TEXT, headless INTEGER
);`

// An eventRow is an event with its place in the tables.
type eventRow struct {
	event
	session, contextID int64
	position           int
}

func (e *eventRow) columns() []column {
	return append([]column{
		{"session", &e.session}, {"position", &e.position}, {"context", &e.contextID},
		{"key", &e.key}, {"rank", &e.rank}, {"seq", &e.seq}, {"at", &e.at}, {"kind", (*string)(&e.kind)},
		{"turn_id", &e.turnID}, {"subagent_id", &e.subagent}, {"title", &e.title},
		{"prompt", &e.prompt}, {"typed", &e.authorship.Typed}, {"generated", &e.authorship.Generated}, {"response", &e.response},
		{"reason", &e.reason}, {"outcome", (*string)(&e.outcome)}, {"error", &e.errorMessage},
		{"tool", &e.tool}, {"class", (*string)(&e.class)}, {"call_id", &e.callID},
		{"command", &e.command}, {"paths", &e.paths}, {"input", &e.input}, {"arguments_hash", &e.argumentsHash},
		{"output", &e.output}, {"error_lines", &e.errorLines}, {"exit_code", &e.exitCode}, {"duration_ms", &e.durationMS},
		{"veto_rule", &e.veto.Rule}, {"veto_decision", (*string)(&e.veto.Decision)}, {"veto_reason", &e.veto.Reason},
		{"tier", &e.tier}, {"prompt_length", &e.promptLength},
	}, e.tokens.columns()...)
}

func (c *eventContext) columns() []column {
	return []column{
		{"via", &c.Via}, {"origin", &c.Origin}, {"parent", &c.parent}, {"forked_from", &c.forkedFrom},
		{"user", &c.user}, {"machine", &c.machine},
		{"project", &c.project}, {"cwd", &c.cwd}, {"branch", &c.branch}, {"worktree", &c.worktree},
		{"platform", &c.platform}, {"source", &c.source}, {"model", &c.model},
		{"profile", &c.profile}, {"sender", &c.sender}, {"transcript", &c.transcript}, {"headless", &c.headless},
	}
}

// readEvents returns the session's events from a position on.
func (u *update) readEvents(from int) (events []*event) {
	if u.stored == 0 {
		return nil
	}
	const inTail = ` FROM events WHERE session = ? AND position >= ?`
	contexts := map[int64]eventContext{}
	u.read(func(rows *sql.Rows) error {
		var c eventContext
		var id int64
		err := scan(rows, c.columns(), &id)
		contexts[id], u.contextIDs[c] = c, id
		return err
	}, `SELECT `+names(new(eventContext).columns())+`, id FROM contexts WHERE id IN (SELECT context`+inTail+`)`, u.session, from)

	var row eventRow
	columns := row.columns()
	u.read(func(rows *sql.Rows) error {
		row = eventRow{}
		err := scan(rows, columns)
		row.eventContext = contexts[row.contextID]
		events = append(events, new(row.event))
		return err
	}, `SELECT `+names(columns)+inTail+` ORDER BY position`, u.session, from)
	return events
}

func (u *update) writeEvents(t *tail) {
	unchanged := t.unchanged()
	row := eventRow{session: u.session, position: t.start.position + unchanged}
	if unchanged < len(t.before) {
		u.exec(`DELETE FROM events WHERE session = ? AND position >= ?`, u.session, row.position)
	}
	columns := row.columns()
	for _, e := range t.after[unchanged:] {
		row.event, row.contextID = *e, u.contextID(&e.eventContext)
		u.insertNonZero("events", 2, columns)
		row.position++
	}
}

// contextID returns the id of a row with this context, which it adds unless the update has seen one.
func (u *update) contextID(c *eventContext) int64 {
	id, seen := u.contextIDs[*c]
	if !seen {
		id = u.replace("contexts", c.columns())
		u.contextIDs[*c] = id
	}
	return id
}

// A storedEvent is what tells whether a new event with the same key replaces it.
type storedEvent struct {
	key      string
	rank     int64
	position int
}

// findStored returns the session's events that have any of the keys.
func (u *update) findStored(keys []string) (found []storedEvent) {
	if u.stored == 0 {
		return nil
	}
	array, _ := json.Marshal(keys) // strings always can be
	u.read(func(rows *sql.Rows) error {
		var e storedEvent
		err := rows.Scan(&e.key, &e.rank, &e.position)
		found = append(found, e)
		return err
	}, `WITH wanted AS (SELECT value FROM json_each(?2))
		SELECT key, rank, position FROM events WHERE session = ?1 AND position < 256 AND key IN wanted UNION ALL
		SELECT key, rank, position FROM events INDEXED BY events_by_key WHERE session = ?1 AND position >= 256 AND key IN wanted`,
		u.session, string(array))
	return found
}
