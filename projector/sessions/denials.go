package sessions

import (
	"context"
	"database/sql"
	"time"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/projector"
)

// A Denial is a tool call that was stopped. Long text is shortened.
type Denial struct {
	// These are of its session.
	SessionID, Agent, Project, Title string
	// Turn and Step are their Numbers. Turn is 0 for none.
	Turn, Step int
	At         time.Time

	Tool string
	// Subject is the call's command, or else its paths or arguments.
	Subject string
	// Rule is the veto's. It is empty if the host or the user stopped the call.
	Rule, Reason string
}

// Denials returns a page of the denied calls in the sessions that a filter picks,
// the latest first. Only those between the filter's times count.
func Denials(ctx context.Context, tx *sql.Tx, f Filter, page Page) (denials []Denial, err error) {
	w := f.where()
	w.and(!f.Since.IsZero(), `d.at >= ?`, f.Since.UnixMilli())
	w.and(!f.Until.IsZero(), `d.at < ?`, f.Until.UnixMilli())
	err = projector.EachRow(ctx, tx, func(rows *sql.Rows) error {
		var s Session
		var c call
		err := rows.Scan(summary{&s}, summary{&c})
		denials = append(denials, Denial{
			SessionID: s.ID, Agent: s.Agent, Project: s.Project, Title: s.Title, Turn: c.Turn, Step: c.Step, At: fromMillis(c.Time),
			Tool: c.Tool, Subject: c.Subject, Rule: c.Rule, Reason: c.Reason,
		})
		return err
	}, `SELECT s.summary, d.summary FROM denials d INDEXED BY denials_by_time CROSS JOIN sessions s ON s.id = d.session
		WHERE `+w.text+` ORDER BY d.at DESC, s.agent, s.session_id, d.step DESC`+page.clause(), w.args...)
	return denials, err
}

// putDenial adds a call to the denials or takes it out, as its outcome says.
func (u *update) putDenial(c *call) {
	if c.Outcome != envelope.Denied {
		u.exec(`DELETE FROM denials WHERE session = ? AND step = ?`, u.session, c.Step)
		return
	}
	u.buffer = encode(u.buffer[:0], c)
	u.exec(`REPLACE INTO denials VALUES (?, ?, ?, ?)`, u.session, c.Step, c.Time, u.buffer)
}
