package sessions

import (
	"cmp"
	"database/sql"
	"slices"
	"strings"
	"time"
)

// The activity table sums each listed session's work by the quarter of an hour. A row
// with no tool has all of that work, and a row with a tool repeats that tool's calls.
const activityTable = `
CREATE TABLE activity (
	tool TEXT, quarter INTEGER, session INTEGER, model TEXT, tier TEXT, band INTEGER, reported INTEGER,
	day INTEGER, -- the quarter's, in UTC
	agent TEXT, project TEXT,
	items INTEGER, -- how many things are summed, so that a row can go with the last of them
	` + totalsColumns + `,
	PRIMARY KEY (tool, day, agent, model, tier, band, reported, quarter, session)
) WITHOUT ROWID;
CREATE INDEX activity_by_session ON activity (session, quarter);`

const totalsColumns = `turns INTEGER, tool_calls INTEGER, failed_calls INTEGER, denied_calls INTEGER, tool_ms INTEGER, ` + tokenColumns

// unnamedTool stands in the statistics for a tool that its host did not name.
const unnamedTool = "unknown"

// totals are what the statistics add up.
type totals struct {
	turns, calls, failed, denied, toolMS int64
	tokens                               tokens
}

func (t *totals) columns() []column {
	return append([]column{
		{"turns", &t.turns}, {"tool_calls", &t.calls}, {"failed_calls", &t.failed}, {"denied_calls", &t.denied}, {"tool_ms", &t.toolMS},
	}, t.tokens.columns()...)
}

func (t *totals) add(other totals, sign int64) {
	t.turns += sign * other.turns
	t.calls += sign * other.calls
	t.failed += sign * other.failed
	t.denied += sign * other.denied
	t.toolMS += sign * other.toolMS
	t.tokens.add(other.tokens, sign)
}

var (
	priceKeyNames = names(new(priceKey).columns())
	totalsNames   = names(new(totals).columns())

	addExcluded = `items = items + excluded.items, ` + formatNames("%[1]s = %[1]s + excluded.%[1]s", new(totals).columns())

	activityUpsert = `INSERT INTO activity VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?` + strings.Repeat(", ?", len(new(totals).columns())) + `)
		ON CONFLICT DO UPDATE SET ` + addExcluded
)

// labels are what a session's rows of activity take from the session as a whole.
type labels struct {
	listed              bool
	project, firstModel string
}

func (s *Session) labels() labels { return labels{s.listed(), s.Project, s.firstModel()} }

type activityKey struct {
	tool    string
	quarter int64
	priceKey
}

type activityRow struct {
	items int64
	totals
}

// activity holds what to add to one session's rows.
type activity map[activityKey]activityRow

// add adds or, with a sign of -1, subtracts a replay's rows. workOf is the same in SQL.
func (a activity) add(r *replay, sign int64) {
	if !r.Session.listed() {
		return
	}
	add := func(tool string, at time.Time, price priceKey, work totals) {
		price.Model = cmp.Or(price.Model, r.Session.firstModel())
		key := activityKey{tool, floor(at.UnixMilli(), quarterMillis), price}
		row := a[key]
		row.items += sign
		row.add(work, sign)
		a[key] = row
	}
	add("", r.Session.FirstEventAt, priceKey{}, totals{}) // a session counts even if nothing is done in it
	for _, t := range r.turns {
		add("", t.StartedAt, priceKey{Model: t.FirstModel}, totals{turns: 1})
	}
	for _, u := range r.usage {
		add("", u.At, u.Key, totals{tokens: u.Tokens})
	}
	for _, c := range r.calls {
		counts := c.counts()
		work := totals{calls: 1, failed: counts.FailedCalls, denied: counts.DeniedCalls, toolMS: counts.ToolMS}
		add("", c.At, priceKey{Model: c.Model}, work)
		add(cmp.Or(c.Call.Name, unnamedTool), c.At, priceKey{Model: c.Model}, work)
	}
}

func (u *update) writeActivity(before, after *replay) {
	u.daily.add(&u.stored, u.readActivity, -1)
	differences := activity{}
	differences.add(after, 1)
	if before.Session.Project == after.Session.Project {
		differences.add(before, -1)
	} else if before.Session.Events > 0 { // both replays are of the whole session
		u.Exec(`DELETE FROM activity WHERE session = ?`, u.session)
	}
	for key, row := range differences {
		if row == (activityRow{}) {
			continue
		}
		args := []any{
			key.tool, key.quarter, u.session, key.Model, key.Tier, key.Band, key.Reported,
			floor(key.quarter, dayMillis), u.key.agent, after.Session.Project, row.items,
		}
		u.Insert(activityUpsert, append(args, u.values(row.columns())...)...)
		if row.items < 0 {
			u.Exec(`DELETE FROM activity WHERE session = ? AND quarter = ? AND items = 0`, u.session, key.quarter)
		}
	}
	read := u.readActivity
	if u.stored.Events == 0 {
		read = func() activity { return differences }
	}
	u.daily.add(&after.Session.Session, read, 1)
}

// readActivity returns all the session's rows.
func (u *update) readActivity() activity {
	var key activityKey
	var row activityRow
	columns := slices.Concat([]column{{"tool", &key.tool}, {"quarter", &key.quarter}, {"items", &row.items}}, key.columns(), row.columns())
	all := activity{}
	u.Read(func(rows *sql.Rows) error {
		err := scan(rows, columns) // none is NULL
		all[key] = row
		return err
	}, `SELECT `+names(columns)+` FROM activity INDEXED BY activity_by_session WHERE session = ?`, u.session)
	return all
}

// A query is a SELECT with its arguments.
type query struct {
	text string
	args []any
}

// activityOf selects rows like those of activity: the ones that a dimension adds up,
// for the work of some sessions in a period. An empty query stands for all sessions.
func (q *statsQuery) activityOf(sessions query, by Dimension, p period) query {
	quarters := p.whole(quarterMillis)
	where := condition{text: rowsFor(by)}
	where.and(`quarter >= ? AND quarter < ?`, quarters.from, quarters.to)
	where.and(`day >= ? AND day < ?`, floor(quarters.from, dayMillis), quarters.to)
	where.andIfSet(`agent = ?`, q.filter.Agent)
	where.andIfSet(`model = ? COLLATE nocase`, q.filter.Model)
	table := `activity`
	switch {
	case sessions.text == "":
	case by == ByDay: // the plus keeps SQLite to the table's own order, which is by day
		where.and(`+session IN (`+sessions.text+`)`, sessions.args...)
	default:
		table = `activity INDEXED BY activity_by_session`
		where.and(`session IN (`+sessions.text+`)`, sessions.args...)
	}
	columns := `session, day, quarter, agent, project, tool, ` + priceKeyNames + `, ` + totalsNames
	selected := query{`SELECT ` + columns + ` FROM ` + table + ` WHERE ` + where.text, where.args}

	// The period may begin or end within a quarter, for which there is no sum.
	for _, part := range []period{{p.from, quarters.from}, {quarters.to, p.to}} {
		if part.from < part.to {
			work := q.workOf(sessions, by, part)
			selected = query{selected.text + ` UNION ALL ` + work.text, slices.Concat(selected.args, work.args)}
		}
	}
	return selected
}

// rowsFor is the condition on the rows of activity that a dimension adds up.
func rowsFor(by Dimension) string {
	if by == ByTool {
		return `tool > ''`
	}
	return `tool = ''`
}

// workOf is activityOf with a row for each call, turn, usage and session. Its day and quarter are those of the period's start.
func (q *statsQuery) workOf(sessions query, by Dimension, p period) query {
	active := condition{text: `listed`}
	active.and(`active_at >= ? AND started_at < ?`, p.from, p.to)
	active.andIfSet(`agent = ?`, q.filter.Agent)
	if sessions.text != "" {
		active.and(`id IN (`+sessions.text+`)`, sessions.args...)
	}
	noTokens := formatNames("0 AS %s", new(tokens).columns())
	work := `
		SELECT session, at, coalesce(tool, '` + unnamedTool + `') AS tool, model, NULL AS tier, 0 AS band, 0 AS reported,
			0 AS turns, 1 AS tool_calls, outcome IS 'failed' AS failed_calls, outcome IS 'denied' AS denied_calls,
			duration_ms AS tool_ms, ` + noTokens + ` FROM calls WHERE session IN active`
	if by != ByTool {
		work += `
		UNION ALL SELECT session, started_at, '', first_model, NULL, 0, 0, 1, 0, 0, 0, 0, ` + noTokens + `
			FROM turns WHERE session IN active
		UNION ALL SELECT id, first_event_at, '', NULL, NULL, 0, 0, 0, 0, 0, 0, 0, ` + noTokens + `
			FROM sessions WHERE id IN active
		UNION ALL SELECT session, at, '', ` + priceKeyNames + `, 0, 0, 0, 0, 0, ` + names(new(tokens).columns()) + `
			FROM usage WHERE session IN active`
	}
	const model = `coalesce(w.model, s.first_model, '')`
	where := condition{`at >= ? AND at < ?`, []any{p.from, p.to}}
	where.andIfSet(model+` = ? COLLATE nocase`, q.filter.Model)
	text := `SELECT * FROM (
		WITH active AS (SELECT id FROM sessions WHERE ` + active.text + `)
		SELECT session, ?, ?, agent, coalesce(project, ''), tool, ` + model + `, coalesce(tier, ''), band, reported,
			` + formatNames("w.%s", new(totals).columns()) + `
		FROM (` + work + `) w CROSS JOIN sessions s ON s.id = session WHERE ` + where.text + `)`
	return query{text, slices.Concat(active.args, []any{floor(p.from, dayMillis), floor(p.from, quarterMillis)}, where.args)}
}
