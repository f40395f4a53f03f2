package sessions

import (
	"context"
	"database/sql"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/projector"
)

// A SessionStep is a step, and the id of the session whose timeline has it.
type SessionStep struct {
	SessionID string
	Step
}

// FailedCalls returns a page of the calls that a session's FailedCalls counts, in order.
func FailedCalls(ctx context.Context, tx *sql.Tx, s *Session, page Page) ([]SessionStep, error) {
	return callsWithOutcome(ctx, tx, s, envelope.Failed, `s.id`, page)
}

// DeniedCalls returns a page of the calls that a session's DeniedCalls counts: its
// own in order, and then those in each of its subagents' own sessions.
func DeniedCalls(ctx context.Context, tx *sql.Tx, s *Session, page Page) ([]SessionStep, error) {
	return callsWithOutcome(ctx, tx, s, envelope.Denied, familyOf, page)
}

// callsWithOutcome looks in the sessions whose ids an expression about the row s selects.
func callsWithOutcome(
	ctx context.Context, tx *sql.Tx, s *Session, outcome envelope.Outcome, among string, page Page,
) (found []SessionStep, err error) {
	err = projector.EachRow(ctx, tx, func(rows *sql.Rows) error {
		var sessionID string
		c := emptyCall()
		err := scan(rows, c.columns(), &sessionID)
		found = append(found, SessionStep{sessionID, c.Step})
		return err
	}, `SELECT `+formatNames("c.%s", emptyCall().columns())+`, owner.session_id
		FROM sessions s CROSS JOIN sessions owner ON owner.id IN (`+among+`) CROSS JOIN calls c ON c.session = owner.id
		WHERE s.session_id = ? AND s.agent = ? AND c.outcome = ?
		ORDER BY owner.id != s.id, owner.started_at, owner.session_id, c.step`+page.clause(), s.ID, s.Agent, string(outcome))
	return found, err
}
