package sessions

import (
	"context"
	"database/sql"

	"github.com/hookledger/hookledger/projector"
)

// Some hosts name the parent in the subagent's events, which gives sessions.parent.
// Others name only the subagent in the parent's, which gives this table.
const subagentsTable = `
CREATE TABLE subagents (
	session INTEGER, subagent_id TEXT,
	steps INTEGER, -- how many of the session's steps are the subagent's
	PRIMARY KEY (session, subagent_id)
) WITHOUT ROWID;
CREATE INDEX subagents_by_id ON subagents (subagent_id);`

// These are expressions about the row s of sessions.
const (
	parentOf = `coalesce(s.parent, (
		SELECT min(p.session_id) FROM subagents l CROSS JOIN sessions p ON p.id = l.session
		WHERE l.subagent_id = s.session_id AND p.agent = s.agent), '')`

	subagentsOf = `(SELECT count(*) FROM subagents WHERE session = s.id) + (
		SELECT count(*) FROM sessions c WHERE c.parent = s.session_id AND c.agent = s.agent
		AND NOT EXISTS (SELECT 1 FROM subagents WHERE session = s.id AND subagent_id = c.session_id))`

	// familyOf selects the ids of the session and of its subagents' own sessions, at
	// any depth. Recorded parents may form a cycle, which UNION ends.
	familyOf = `WITH RECURSIVE family (id, name) AS (
		SELECT s.id, s.session_id
		UNION SELECT c.id, c.session_id FROM family f CROSS JOIN sessions c ON c.parent = f.name AND c.agent = s.agent
		UNION SELECT c.id, c.session_id FROM family f CROSS JOIN subagents l ON l.session = f.id CROSS JOIN sessions c
			ON c.session_id = l.subagent_id AND c.agent = s.agent AND c.parent IS NULL
	) SELECT id FROM family`

	subagentDenials = `(SELECT coalesce(sum(denied_calls), 0) FROM sessions WHERE id IN (` + familyOf + `) AND id != s.id)`
)

// familyNamed is familyOf a session, given its ID and Agent.
const familyNamed = `SELECT m.id FROM sessions s CROSS JOIN sessions m ON m.id IN (` + familyOf + `) WHERE s.session_id = ? AND s.agent = ?`

// withAncestors selects the sessions whose ids a query gives, and all that have one of them in their family.
func withAncestors(ids string) string {
	return `WITH RECURSIVE line (id) AS (` + ids + `
		UNION SELECT p.id FROM line CROSS JOIN sessions c ON c.id = line.id CROSS JOIN sessions p
			ON p.session_id = c.parent AND p.agent = c.agent
		UNION SELECT p.id FROM line CROSS JOIN sessions c ON c.id = line.id AND c.parent IS NULL
			CROSS JOIN subagents l ON l.subagent_id = c.session_id CROSS JOIN sessions p ON p.id = l.session AND p.agent = c.agent
	) SELECT id FROM line`
}

// childrenOf selects the session_id of each subagent of a session, whose own it takes twice.
const childrenOf = `SELECT session_id FROM sessions WHERE parent = ? UNION
	SELECT subagent_id FROM sessions p CROSS JOIN subagents ON session = p.id WHERE p.session_id = ?`

func (u *update) writeSubagents(before, after *replay) {
	differences := map[string]int{}
	count := func(r *replay, sign int) {
		for _, s := range r.steps {
			differences[s.Subagent] += sign
		}
		for _, c := range r.calls {
			differences[c.Subagent] += sign
		}
	}
	count(before, -1)
	count(after, 1)
	for id, difference := range differences {
		if id == "" || difference == 0 {
			continue
		}
		u.Insert(`INSERT INTO subagents VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET steps = steps + excluded.steps`, u.session, id, difference)
		if difference < 0 {
			u.Exec(`DELETE FROM subagents WHERE session = ? AND subagent_id = ? AND steps = 0`, u.session, id)
		}
	}
}

// Descendants returns the subagents of a session, at any depth, that have
// sessions of their own, the most recently active first.
func Descendants(ctx context.Context, tx *sql.Tx, s *Session) (found []Session, err error) {
	if s.Subagents == 0 {
		return nil, nil
	}
	err = projector.EachRow(ctx, tx, appendRows(&found, (*Session).columns), `SELECT `+formatNames("d.%s", new(Session).columns())+`
		FROM sessions s CROSS JOIN sessions d ON d.id IN (`+familyOf+`) AND d.id != s.id
		WHERE s.session_id = ? AND s.agent = ? ORDER BY d.active_at DESC, d.session_id`, s.ID, s.Agent)
	return found, err
}
