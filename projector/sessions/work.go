package sessions

import (
	"context"
	"database/sql"
	"slices"

	"github.com/hookledger/hookledger/projector"
)

// Work is the part of a session that lies in a period.
type Work struct {
	// Session has no costs, and counts no subagents.
	Session Session
	// Turns are those that began, ended or made a call in the period.
	Turns []Turn
	// Calls are those that ran a command or changed a file.
	Calls []Step
}

// EachWork calls visit with the work between a filter's times of each session that it
// picks, the earliest first. It reads no session that was idle then.
func EachWork(ctx context.Context, tx *sql.Tx, f Filter, visit func(*Work) error) error {
	q := newStatsQuery(ctx, tx, f)
	picked := q.pickSessions(q.period.empty(), q.period)
	var found []Session
	err := q.eachRow(func(rows *sql.Rows) error {
		var s Session
		err := scan(rows, s.columns(), &s.Parent)
		found = append(found, s)
		return err
	}, `SELECT `+formatNames("s.%s", new(Session).columns())+`, `+parentOf+`
		FROM (`+picked.text+`) picked CROSS JOIN sessions s ON s.id = picked.id
		WHERE s.active_at >= ? ORDER BY s.started_at, s.agent, s.session_id`, append(picked.args, q.period.from)...)
	for i := 0; err == nil && i < len(found); i++ {
		work := Work{Session: found[i]}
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
	err := q.eachRow(func(rows *sql.Rows) error {
		var t Turn
		err := scan(rows, t.columns())
		w.Turns = append(w.Turns, t)
		return err
	}, `SELECT `+names(new(Turn).columns())+` FROM turns t WHERE `+ofSession+` AND started_at < ?4 AND active_at >= ?3 AND (
			started_at >= ?3 OR ended_at >= ?3 AND ended_at < ?4 OR EXISTS (SELECT 1 FROM calls c
				WHERE c.session = t.session AND step BETWEEN first_step AND last_step AND turn = t.number AND at >= ?3 AND at < ?4)
		) ORDER BY number`, args...)
	if err != nil {
		return err
	}
	return q.eachRow(func(rows *sql.Rows) error {
		c := emptyCall()
		err := scan(rows, c.columns())
		w.Calls = append(w.Calls, c.Step)
		return err
	}, `SELECT `+names(emptyCall().columns())+` FROM calls
		WHERE `+ofSession+` AND at >= ?3 AND at < ?4 AND (changed OR command NOT NULL) ORDER BY step`, args...)
}

// ChangedFiles returns the files that the work's calls changed, each as often as they did.
func (w *Work) ChangedFiles(ctx context.Context, tx *sql.Tx) (files []File, err error) {
	if !slices.ContainsFunc(w.Calls, func(step Step) bool { return step.Call.Changed }) {
		return nil, nil
	}
	inProject := map[string]string{}
	err = projector.EachRow(ctx, tx, func(rows *sql.Rows) error {
		var f File
		err := rows.Scan(&f.Path, &f.InProject)
		inProject[f.Path] = max(inProject[f.Path], f.InProject)
		return err
	}, `SELECT path, in_project FROM files WHERE session = `+sessionNamed+` AND changes > 0`, w.Session.ID, w.Session.Agent)
	for _, step := range w.Calls {
		if !step.Call.Changed {
			continue
		}
		for _, name := range step.Call.Paths {
			file := locate(name, w.Session.Cwd, "").Path
			files = append(files, File{Path: file, InProject: inProject[file], Changed: true})
		}
	}
	return files, err
}

// StepsBesideCalls returns those of a turn's steps that are no calls, without their text.
func StepsBesideCalls(ctx context.Context, tx *sql.Tx, s *Session, t *Turn) (steps []Step, err error) {
	columns := func(step *Step) []column { return step.columnsWith([]column{{"kind", (*string)(&step.Kind)}}) }
	err = projector.EachRow(ctx, tx, func(rows *sql.Rows) error {
		var step Step
		err := scan(rows, columns(&step))
		steps = append(steps, step)
		return err
	}, `SELECT `+names(columns(new(Step)))+` FROM steps WHERE session = `+sessionNamed+` AND step BETWEEN ? AND ? AND turn = ?`,
		s.ID, s.Agent, t.Step, t.LastStep, t.Number)
	return steps, err
}
