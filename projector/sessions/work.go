package sessions

import (
	"context"
	"database/sql"
	"math"

	"github.com/hookledger/hookledger/projector"
)

// Work is the part of a session that lies in a period.
type Work struct {
	// Session has no costs, and counts no subagents.
	Session Session
	// Turns are those that began, ended or made a call in the period.
	Turns []Turn
	// Commands are the calls that ran one.
	Commands []Step
	// Edits have only their paths, Step and At.
	Edits   []Edit
	Commits []Commit

	statements *projector.Statements
}

// EachWork calls visit with the work between a filter's times of each session that it
// picks, the earliest first. It reads no session that was idle then.
func EachWork(ctx context.Context, tx *sql.Tx, f Filter, visit func(*Work) error) error {
	q := newStatsQuery(ctx, tx, f)
	picked := q.pickSessions(q.period.empty(), q.period)
	var found []Session
	err := q.EachRow(func(rows *sql.Rows) error {
		var s Session
		err := scan(rows, s.columns(), &s.Parent)
		found = append(found, s)
		return err
	}, `SELECT `+formatNames("s.%s", new(Session).columns())+`, `+parentOf+`
		FROM (`+picked.text+`) picked CROSS JOIN sessions s ON s.id = picked.id
		WHERE s.active_at >= ? ORDER BY s.started_at, s.agent, s.session_id`, append(picked.args, q.period.from)...)
	for i := 0; err == nil && i < len(found); i++ {
		work := Work{Session: found[i], statements: q.Statements}
		err = q.readWork(&work)
		if err == nil {
			err = visit(&work)
		}
	}
	return err
}

func (q *statsQuery) readWork(w *Work) error {
	const ofSession = `session = (SELECT id FROM sessions WHERE session_id = ?1 AND agent = ?2)`
	args := []any{w.Session.ID, w.Session.Agent, q.period.from, q.period.to}
	err := q.EachRow(appendRows(&w.Turns, (*Turn).columns),
		`SELECT `+names(new(Turn).columns())+` FROM turns t WHERE `+ofSession+` AND started_at < ?4 AND active_at >= ?3 AND (
			started_at >= ?3 OR ended_at >= ?3 AND ended_at < ?4 OR EXISTS (SELECT 1 FROM calls c
				WHERE c.session = t.session AND step BETWEEN first_step AND last_step AND turn = t.number AND at >= ?3 AND at < ?4)
		) ORDER BY number`, args...)
	if err != nil {
		return err
	}
	const inPeriod = ofSession + ` AND at >= ?3 AND at < ?4`
	err = q.EachRow(func(rows *sql.Rows) error {
		c := emptyCall()
		err := scan(rows, c.columns())
		w.Commands = append(w.Commands, c.Step)
		return err
	}, `SELECT `+names(emptyCall().columns())+` FROM calls WHERE `+inPeriod+` AND command NOT NULL ORDER BY step`, args...)
	if err != nil {
		return err
	}
	err = q.EachRow(func(rows *sql.Rows) error {
		var e Edit
		err := scan(rows, []column{{"path", &e.Path}, {"in_project", &e.InProject}, {"step", &e.Step}, {"at", &e.At}})
		w.Edits = append(w.Edits, e)
		return err
	}, `SELECT path, in_project, step, at FROM edits WHERE `+inPeriod, args...)
	if err != nil {
		return err
	}
	w.Commits, err = listCommits(q.Statements, condition{`x.session = ` + sessionNamed + ` AND x.at >= ? AND x.at < ?`, args})
	return err
}

// StepsBesideCalls returns those steps of some turns that are no calls, by the turn's Number.
// They have only their Kind, Key, At and Subagent. It works while the transaction of EachWork lasts.
func (w *Work) StepsBesideCalls(turns []Turn) (map[int][]Step, error) {
	first, last := math.MaxInt, 0
	for _, t := range turns {
		first, last = min(first, t.Step), max(last, t.LastStep)
	}
	byTurn := map[int][]Step{}
	err := w.statements.EachRow(func(rows *sql.Rows) error {
		var s Step
		err := scan(rows, []column{{"turn", &s.Turn}, {"kind", (*string)(&s.Kind)}, {"key", &s.Key}, {"at", &s.At}, {"subagent_id", &s.Subagent}})
		byTurn[s.Turn] = append(byTurn[s.Turn], s)
		return err
	}, `SELECT turn, kind, key, at, subagent_id FROM steps WHERE session = `+sessionNamed+` AND step BETWEEN ? AND ?`,
		w.Session.ID, w.Session.Agent, first, last)
	return byTurn, err
}
