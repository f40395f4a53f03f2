package memory

import (
	"database/sql"

	"github.com/hookledger/hookledger/adapters/builtin"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/projector"
	"github.com/hookledger/hookledger/projector/memory/recall"
	"github.com/hookledger/hookledger/taxonomy"
)

// Calls are most of a ledger, so they have a table of their own, whose rows lie together by session.
// A command is stored as text, and is parsed only near a failure or in a project that has lessons.
const callsSchema = `
-- The tool calls that ran a command or may have changed something. See call for the columns.
CREATE TABLE calls (session TEXT, agent TEXT, key TEXT, rank INTEGER, turn TEXT, captured INTEGER, needs_prompt INTEGER, ran INTEGER,
	at INTEGER, seq INTEGER, project TEXT, former TEXT, subagent TEXT, teaches INTEGER,
	command TEXT, top TEXT, dir TEXT, finished INTEGER, complaint TEXT, PRIMARY KEY (session, agent, key)) WITHOUT ROWID;
-- When each session last ran a command in a project, and whether any has failed.
CREATE TABLE call_sessions (project TEXT, session TEXT, agent TEXT, last INTEGER, failed INTEGER,
	PRIMARY KEY (session, agent, project)) WITHOUT ROWID;
CREATE INDEX call_sessions_by_project ON call_sessions (project);
-- Where each turn starts, and whether lessons may be learned from it.
CREATE TABLE turn_starts (session TEXT, agent TEXT, at INTEGER, seq INTEGER, key TEXT, teaches INTEGER,
	PRIMARY KEY (session, agent, at, seq, key)) WITHOUT ROWID;` + successesSchema

// turnTeaches is an SQL condition: lessons may be learned from the calls row c, and from its turn.
// On a host that serves chats, only a turn's prompt says whose it is.
const turnTeaches = `c.teaches AND coalesce((SELECT t.teaches FROM turn_starts t
	WHERE t.session = c.session AND t.agent = c.agent AND (t.at, t.seq) <= (c.at, c.seq)
	ORDER BY t.at DESC, t.seq DESC, t.key DESC LIMIT 1), NOT c.needs_prompt)`

// mayTeach reports whether an event is of a turn that lessons may be learned from, as far as it tells.
func (w *writer) mayTeach(e *envelope.HookEventEnvelope) bool {
	speaker := recall.SpeakerOf(e)
	isTimer := speaker == recall.ProgramSpeaks && e.SubagentID == ""
	unattended := e.Routing.Headless || isTimer
	if speaker == recall.StrangerSpeaks || e.Data.Memory.Exempt {
		return false
	}
	return w.headless || !unattended
}

func (w *writer) insertTurnStart(e *envelope.HookEventEnvelope) {
	teaches := e.Kind == taxonomy.PromptSubmit && w.mayTeach(e)
	w.Exec(`INSERT INTO turn_starts VALUES (?, ?, ?, ?, ?, ?)`,
		e.SessionID, e.Agent, e.OccurredAt.UnixMilli(), e.Seq, e.IdempotencyKey, teaches)
}

// A sessionInProject is the key of a row of call_sessions, and a callSummary the rest of it.
type (
	sessionInProject struct {
		session
		project string
	}
	callSummary struct {
		last   int64
		failed bool
	}
)

// applyCall stores a call, or a revision of one.
func (w *writer) applyCall(e *envelope.HookEventEnvelope) {
	const intoCalls = ` INTO calls VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`
	s, rank, c := session{e.Agent, e.SessionID}, projector.Rank(e), callOf(e)
	c.teaches = w.mayTeach(e)
	ran := ranCommand(e) && recall.SpeakerOf(e) == recall.OwnerSpeaks
	row := []any{
		s.id, s.agent, c.key, rank, e.TurnID, e.CapturedAt.UnixMilli(), builtin.TraitsOf(e.Agent).ServesChats, ran,
		c.at, c.seq, c.project, c.former, c.subagent, c.teaches, c.command, c.top, c.dir, c.finished, c.complaint,
	}
	if !w.Exec(`INSERT OR IGNORE`+intoCalls, row...) {
		earlier, earlierAt := w.storedCopy(`SELECT rank, at FROM calls WHERE session = ? AND agent = ? AND key = ?`, s.id, s.agent, c.key)
		if earlier >= rank {
			return
		}
		w.noteChange(s, earlierAt)
		w.deleteLessonNote(c.key, lessonNote)
		w.deleteLessonNote(c.key, plainWorksNote)
		w.Exec(`DELETE FROM successes WHERE key = ?`, c.key)
		w.Exec(`REPLACE`+intoCalls, row...)
	}
	w.noteChange(s, c.at)
	where := sessionInProject{s, c.project}
	summary := w.callSummaries[where]
	w.callSummaries[where] = callSummary{last: max(summary.last, c.at), failed: summary.failed || c.complaint != ""}
	w.noteSuccess(s, c)
}

func (w *writer) storeCallSummaries() {
	for where, summary := range w.callSummaries {
		w.Exec(`INSERT INTO call_sessions VALUES (?1, ?2, ?3, ?4, ?5)
			ON CONFLICT DO UPDATE SET last = max(last, ?4), failed = failed OR ?5`,
			where.project, where.id, where.agent, summary.last, summary.failed)
	}
}

func (w *writer) sessionsWithCalls(project string, since int64) (sessions []session) {
	w.Read(func(rows *sql.Rows) error {
		var s session
		err := rows.Scan(&s.agent, &s.id)
		sessions = append(sessions, s)
		return err
	}, `SELECT agent, session FROM call_sessions WHERE project = ? AND last >= ?`, project, since)
	return sessions
}

// callsWhere returns a session's calls that meet a condition, in order. Its parameters start at ?3.
func (w *writer) callsWhere(s session, condition string, args ...any) (calls []*call) {
	w.Read(func(rows *sql.Rows) error {
		c := &call{}
		calls = append(calls, c)
		return rows.Scan(&c.key, &c.at, &c.seq, &c.project, &c.former, &c.subagent, &c.teaches,
			&c.command, &c.top, &c.dir, &c.finished, &c.complaint)
	}, `SELECT key, at, seq, project, former, subagent, teaches, command, top, dir, finished, complaint
		FROM calls WHERE session = ?1 AND agent = ?2 AND `+condition+` ORDER BY at, seq, key`, append([]any{s.id, s.agent}, args...)...)
	return calls
}

// isInTeachingTurn reports whether lessons may be learned from a call, given the prompt of its turn.
func (w *writer) isInTeachingTurn(s session, c *call) (teaches bool) {
	w.Get(&teaches, `SELECT `+turnTeaches+` FROM calls c WHERE session = ? AND agent = ? AND key = ?`, s.id, s.agent, c.key)
	return teaches
}
