package sessions

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hookledger/hookledger/projector"
)

// A Dimension is a way to group work.
type Dimension string

// The dimensions.
const (
	ByAgent   Dimension = "agent"
	ByProject Dimension = "project"
	ByModel   Dimension = "model"
	ByTool    Dimension = "tool"
	ByDay     Dimension = "day"
	// ByDayAndAgent is ByDay, with a Stat for each agent that worked on the day.
	ByDayAndAgent Dimension = "day-and-agent"
)

// A Stat is the work in one group.
type Stat struct {
	By Dimension `json:"by"`
	// Name is empty where the events do not tell. A day is written 2006-01-02.
	Name string `json:"name"`
	// Agent is set only for ByDayAndAgent.
	Agent    string `json:"agent,omitempty"`
	Sessions int64  `json:"sessions"`
	Turns    int64  `json:"turns"`
	Counts
}

// Stats groups the work in the sessions that a filter picks, along each of the
// dimensions in turn. Days are those of zone, and come in order; other groups
// come busiest first.
//
// Only work between the filter's times counts, and only that of its model. A call
// counts when it began, and a subagent's own session only as itself.
func Stats(ctx context.Context, tx *sql.Tx, f Filter, zone *time.Location, by ...Dimension) (stats []Stat, err error) {
	q := newStatsQuery(ctx, tx, f)
	for _, dimension := range by {
		var groups []Stat
		switch dimension {
		case ByDay, ByDayAndAgent:
			groups, err = q.byDay(dimension, zone)
		case ByAgent, ByProject, ByModel, ByTool:
			groups, err = q.byName(dimension)
		default:
			err = fmt.Errorf("there are no statistics by %q", dimension)
		}
		if err != nil {
			return nil, err
		}
		stats = append(stats, groups...)
	}
	return stats, nil
}

type statsQuery struct {
	*projector.Statements
	filter Filter // without its times
	period period
}

func newStatsQuery(ctx context.Context, tx *sql.Tx, f Filter) *statsQuery {
	within := f.period()
	f.Since, f.Until = time.Time{}, time.Time{}
	return &statsQuery{Statements: projector.NewStatements(ctx, tx), filter: f, period: within}
}

// fitsSummaries reports whether the summary tables can apply the filter without the sessions table.
func (q *statsQuery) fitsSummaries() bool { return q.filter == Filter{Agent: q.filter.Agent} }

// statGroups are the Stats of one dimension, by name.
type statGroups map[string]*statGroup

type statGroup struct {
	Stat
	sessions []string // the ids of those that are counted one by one, with repeats
}

// A groupRow is a name, a number of sessions, a list of further sessions' ids and pricedSums.
type groupRow struct {
	name, ids string
	sessions  int64
	sum       totals
	spent     cost
}

// addGroups adds the groupRows of a query.
func (q *statsQuery) addGroups(groups statGroups, text string, args []any) error {
	var row groupRow
	columns := append([]column{{"name", &row.name}, {"sessions", &row.sessions}, {"ids", &row.ids}}, row.sum.columns()...)
	targets := make([]any, 0, len(columns)+2)
	for i := range columns {
		targets = append(targets, &columns[i])
	}
	targets = append(targets, &row.spent.usd, &row.spent.unpriced)
	return q.EachRow(func(rows *sql.Rows) error {
		row = groupRow{}
		err := rows.Scan(targets...)
		groups.add(&row)
		return err
	}, text, args...)
}

func (g statGroups) add(row *groupRow) {
	group := g[row.name]
	if group == nil {
		group = &statGroup{Stat: Stat{Name: row.name}}
		g[row.name] = group
	}
	sum := &row.sum
	group.sessions = slices.AppendSeq(group.sessions, strings.FieldsSeq(row.ids))
	group.Sessions += row.sessions
	group.Turns += sum.turns
	group.Add(Counts{ToolCalls: sum.calls, FailedCalls: sum.failed, DeniedCalls: sum.denied, ToolMS: sum.toolMS})
	group.Add(sum.tokens.counts())
	group.addCost(row.spent)
}

// list returns the groups in order of name.
func (g statGroups) list(by Dimension) []Stat {
	stats := make([]Stat, 0, len(g))
	for _, name := range slices.Sorted(maps.Keys(g)) {
		s := g[name].Stat
		s.By = by
		slices.Sort(g[name].sessions)
		s.Sessions += int64(len(slices.Compact(g[name].sessions)))
		stats = append(stats, s)
	}
	return stats
}

// pricedSums selects the totals and the cost of rows that are grouped by priceKeyNames.
var pricedSums = formatNames("sum(%s)", new(totals).columns()) + ", " + costOfGroup()

// selectGroups is the start of a query for addGroups over rows of activity.
func selectGroups(name string) string {
	return `SELECT ` + name + `, 0, group_concat(session, ' '), ` + pricedSums
}

func (q *statsQuery) byName(by Dimension) ([]Stat, error) {
	groups := statGroups{}
	sessions := q.pickSessions(q.period.empty(), q.period)
	if q.fitsSummaries() {
		// The daily table answers for most sessions, which leaves activity the rest.
		days := dailyWithin(q.period)
		if err := q.addDaily(groups, by, days); err != nil {
			return nil, err
		}
		sessions = q.pickSessions(days, q.period)
	}
	source := q.activityOf(sessions, by, q.period)
	err := q.addGroups(groups, selectGroups(string(by))+` FROM (`+source.text+`) GROUP BY 1, `+priceKeyNames, source.args)
	stats := groups.list(by)
	slices.SortStableFunc(stats, func(a, b Stat) int {
		return cmp.Or(cmp.Compare(b.Turns, a.Turns), cmp.Compare(b.ToolCalls, a.ToolCalls))
	})
	return stats, err
}

// pickSessions selects the sessions that the filter picks and that may have worked
// in a period, but for those that the daily table has under some days.
func (q *statsQuery) pickSessions(days, p period) query {
	candidates := sessionsOutside(days, p)
	if q.filter == (Filter{}) {
		return candidates
	}
	where := q.filter.where()
	return query{
		`SELECT s.id FROM (` + candidates.text + `) c CROSS JOIN sessions s ON s.id = c.id WHERE ` + where.text,
		slices.Concat(candidates.args, where.args),
	}
}
