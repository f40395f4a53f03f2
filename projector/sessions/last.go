package sessions

import (
	"context"
	"database/sql"
	"strings"

	"github.com/hookledger/hookledger/envelope"
)

// StartedByTimer reports whether a schedule or the host itself started the session.
func (s *Session) StartedByTimer() bool {
	return envelope.IsTimer(s.Platform) || envelope.IsTimer(s.Source)
}

// Last returns the most recently active session that a filter picks and a person drove. It passes over
// subagents, headless runs, timers' runs and sessions with no turn. Only if a person drove none does
// it take the latest that is no subagent's. Sessions of users other than the given one count only if
// there are no others. The list is empty if there is none at all.
func Last(ctx context.Context, tx *sql.Tx, f Filter, user string) (found []Session, err error) {
	f.TopLevel = true
	timers := `('` + strings.Join(envelope.TimerNames(), `', '`) + `')`
	driven := `s.turns > 0 AND NOT s.headless
		AND lower(coalesce(s.platform, '')) NOT IN ` + timers + ` AND lower(coalesce(s.source, '')) NOT IN ` + timers
	const own = `coalesce(s.user, '') IN ('', ?)`
	for _, preferred := range []condition{{own + ` AND ` + driven, []any{user}}, {own, []any{user}}, {text: driven}, {text: `true`}} {
		where := f.where()
		where.and(preferred.text, preferred.args...)
		found, err = list(ctx, tx, `SELECT s.id FROM sessions s`+f.index()+` WHERE `+where.text+newestFirst+` LIMIT 1`, where.args...)
		if err != nil || len(found) > 0 {
			break
		}
	}
	return found, err
}
