package sessions

import (
	"cmp"
	"context"
	"database/sql"
	"strings"
	"time"

	"github.com/hookledger/hookledger/projector"
)

const maxSubject = 200 // bytes

// A Denial is a tool call that was stopped. Long text is shortened.
type Denial struct {
	// These are of its session.
	SessionID, Agent, Project, Title, User string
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
	where := f.where()
	within := f.period()
	where.and(`c.outcome = 'denied' AND c.at >= ? AND c.at < ?`, within.from, within.to)
	err = projector.EachRow(ctx, tx, func(rows *sql.Rows) error {
		var d Denial
		c := emptyCall()
		err := scan(rows, c.columns(), &d.SessionID, &d.Agent, &d.Project, &d.Title, &d.User)
		d.Turn, d.Step, d.At, d.Tool = c.Turn, c.Number, c.At, c.Call.Name
		d.Subject = excerpt(cmp.Or(c.Call.Command, strings.Join(c.Call.Paths, " "), c.Call.Input), maxSubject)
		if c.Call.vetoed() {
			d.Rule, d.Reason = c.Call.Veto.Rule, excerpt(c.Call.Veto.Reason, maxExcerpt)
		}
		d.Reason = cmp.Or(d.Reason, c.Error, c.Call.Output)
		denials = append(denials, d)
		return err
	}, `SELECT `+formatNames("c.%s", emptyCall().columns())+`, s.session_id, s.agent,
			coalesce(s.project, ''), coalesce(s.title, ''), coalesce(s.user, '')
		FROM calls c CROSS JOIN sessions s ON s.id = c.session
		WHERE `+where.text+` ORDER BY c.at DESC, s.agent, s.session_id, c.step DESC`+page.clause(), where.args...)
	return denials, err
}
