package sessions

import (
	"context"
	"database/sql"

	"github.com/hookledger/hookledger/projector"
)

// A SessionStep is a step, and the id of the session whose timeline has it.
type SessionStep struct {
	SessionID string
	Step
}

// FailedCalls returns a page of the calls that a session's FailedCalls counts, in order. It reads no further than the page.
func FailedCalls(ctx context.Context, tx *sql.Tx, s *Session, page Page) ([]SessionStep, error) {
	return sessionSteps(ctx, tx, s, `sessions owner CROSS JOIN calls c ON c.session = owner.id
		WHERE owner.id = `+sessionNamed+` AND c.outcome = 'failed' ORDER BY c.step`+page.clause())
}

// DeniedCalls returns a page of the calls that a session's DeniedCalls counts: its
// own in order, and then those in each of its subagents' own sessions.
func DeniedCalls(ctx context.Context, tx *sql.Tx, s *Session, page Page) ([]SessionStep, error) {
	return sessionSteps(ctx, tx, s, `sessions s CROSS JOIN sessions owner ON owner.id IN (`+familyOf+`)
		CROSS JOIN calls c ON c.session = owner.id WHERE s.session_id = ? AND s.agent = ? AND c.outcome = 'denied'
		ORDER BY owner.id != s.id, owner.started_at, owner.session_id, c.step`+page.clause())
}

// sessionSteps returns the calls c, each of a session owner, from a query that takes a session's ID and Agent.
func sessionSteps(ctx context.Context, tx *sql.Tx, s *Session, from string) (found []SessionStep, err error) {
	err = projector.EachRow(ctx, tx, func(rows *sql.Rows) error {
		var sessionID string
		c := emptyCall()
		err := scan(rows, c.columns(), &sessionID)
		found = append(found, SessionStep{sessionID, c.Step})
		return err
	}, `SELECT `+formatNames("c.%s", emptyCall().columns())+`, owner.session_id FROM `+from, s.ID, s.Agent)
	return found, err
}
