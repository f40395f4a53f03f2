package sessions

import (
	"context"
	"database/sql"
	"fmt"
	"strings"

	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/projector"
)

// familyOf selects the ids of the session in the row s and of the subagents, at
// any depth, that have sessions of their own. Recorded parents may
// form a cycle, which UNION ends.
const familyOf = `WITH RECURSIVE family (id, name) AS (
		SELECT s.id, s.session_id
		UNION SELECT c.id, c.session_id FROM family f CROSS JOIN sessions c INDEXED BY sessions_by_parent
			ON c.parent = f.name AND c.parent != '' AND c.agent = s.agent
		UNION SELECT c.id, c.session_id FROM family f CROSS JOIN subagents l ON l.session = f.id CROSS JOIN sessions c
			ON c.session_id = l.child AND c.agent = s.agent AND c.parent = ''
	) SELECT id FROM family`

// subagentDenials counts the denials in the family of the row s, other than its own.
const subagentDenials = `(SELECT count(*) FROM denials WHERE session IN (` + familyOf + `) AND session != s.id)`

// Descendants returns the subagents of a session, at any depth, that have
// sessions of their own, the most recently active first.
func Descendants(ctx context.Context, tx *sql.Tx, s *Session) (found []Session, err error) {
	if s.Subagents == 0 {
		return nil, nil
	}
	err = projector.EachRow(ctx, tx, func(rows *sql.Rows) error {
		found = append(found, Session{})
		return rows.Scan(summary{&found[len(found)-1]})
	}, `SELECT d.summary FROM sessions s CROSS JOIN sessions d ON d.id IN (`+familyOf+`) AND d.id != s.id
		WHERE s.session_id = ? AND s.agent = ? ORDER BY d.active DESC, d.session_id`, s.ID, s.Agent)
	return found, err
}

// Calls words the session's counts of tool calls.
func (s *Session) Calls() string {
	own := WordCalls(s.ToolCalls, s.FailedCalls, s.DeniedCalls-s.SubagentDeniedCalls)
	if s.SubagentDeniedCalls == 0 {
		return own
	}
	return textx.Join(", ", own, textx.Roughly(s.SubagentDeniedCalls)+" denied in subagents")
}

// WordCalls words a count of tool calls, and of those among them that went badly.
func WordCalls(all, failed, denied int64) string {
	var bad []string
	if failed != 0 {
		bad = append(bad, fmt.Sprint(failed, " failed"))
	}
	if denied != 0 {
		bad = append(bad, fmt.Sprint(denied, " denied"))
	}
	text := textx.Counted(all, "tool call")
	if len(bad) == 0 {
		return text
	}
	return text + " (" + strings.Join(bad, ", ") + ")"
}
