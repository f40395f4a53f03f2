package sessions

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"time"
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
	q := statsQuery{statements: newStatements(ctx, tx), filter: f, period: f.period()}
	q.filter.Since, q.filter.Until = time.Time{}, time.Time{}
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
	*statements
	filter Filter // without its times
	period period
}

// statGroups are the Stats of one dimension, by name.
type statGroups map[string]*Stat

func (g statGroups) named(name string) *Stat {
	if g[name] == nil {
		g[name] = &Stat{Name: name}
	}
	return g[name]
}

func (g statGroups) list(by Dimension) []Stat {
	stats := make([]Stat, 0, len(g))
	for _, s := range g {
		s.By = by
		stats = append(stats, *s)
	}
	return stats
}

func (q *statsQuery) byName(by Dimension) ([]Stat, error) {
	groups := statGroups{}
	source := q.activityIn(by, q.period)
	if q.filter == (Filter{}) {
		// The daily table answers for most sessions, which leaves activity the rest.
		days := dailyWithin(q.period)
		if err := q.addDaily(groups, by, days); err != nil {
			return nil, err
		}
		source = q.activityOf(sessionsOutside(days, q.period), by, q.period)
	}
	if err := q.addActivity(groups, string(by), source); err != nil {
		return nil, err
	}
	stats := groups.list(by)
	slices.SortFunc(stats, func(a, b Stat) int {
		return cmp.Or(cmp.Compare(b.Turns, a.Turns), cmp.Compare(b.ToolCalls, a.ToolCalls), strings.Compare(a.Name, b.Name))
	})
	return stats, nil
}

// byDay asks about one day at a time, since SQLite knows no time zones.
func (q *statsQuery) byDay(by Dimension, zone *time.Location) (stats []Stat, err error) {
	name := "agent"
	if by == ByDay {
		name = "''"
	}
	for rest := q.period; rest.from < rest.to; {
		var next sql.NullInt64
		err := q.eachRow(func(rows *sql.Rows) error { return rows.Scan(&next) },
			`SELECT min(quarter) FROM activity WHERE tool = '' AND quarter >= ?`, floor(rest.from, quarterMillis))
		if err != nil || !next.Valid {
			return stats, err
		}
		date := fromMillis(next.Int64).In(zone).Format(time.DateOnly)
		day := period{max(next.Int64, rest.from), min(endOfDay(next.Int64, zone), rest.to)}
		rest.from = day.to

		groups := statGroups{}
		if err := q.addActivity(groups, name, q.activityIn(by, day)); err != nil {
			return nil, err
		}
		agents := groups.list(by)
		slices.SortFunc(agents, func(a, b Stat) int { return strings.Compare(a.Name, b.Name) })
		for _, s := range agents {
			s.Name, s.Agent = date, s.Name
			stats = append(stats, s)
		}
	}
	return stats, nil
}

// endOfDay returns the first quarter of an hour after one that has another date.
// It is searched for, because a change of the clocks may skip midnight.
func endOfDay(quarter int64, zone *time.Location) int64 {
	dayOf := func(ms int64) int { return fromMillis(ms).In(zone).YearDay() }
	today := dayOf(quarter)
	for dayOf(quarter) == today {
		quarter += quarterMillis
	}
	return quarter
}

// activityIn selects the work in a period that the filter picks.
func (q *statsQuery) activityIn(by Dimension, p period) query {
	if q.filter == (Filter{}) {
		return q.activityOf(query{}, by, p)
	}
	f := q.filter
	f.Since, f.Until = fromMillis(p.from), fromMillis(p.to)
	where := f.where()
	return q.activityOf(query{`SELECT s.id FROM sessions s` + f.index() + ` WHERE ` + where.text, where.args}, by, p)
}

// addActivity groups rows of activity by an expression, and adds them to groups.
func (q *statsQuery) addActivity(groups statGroups, name string, source query) error {
	from := ` FROM (` + source.text + `)`
	err := q.eachRow(groups.addRow, `SELECT `+name+`, 0, `+pricedSums()+from+` GROUP BY 1, `+priceKeyNames, source.args...)
	if err != nil {
		return err
	}
	return q.eachRow(func(rows *sql.Rows) error {
		var name string
		var sessions int64
		err := rows.Scan(&name, &sessions)
		groups.named(name).Sessions += sessions
		return err
	}, `SELECT `+name+`, count(DISTINCT session)`+from+` GROUP BY 1`, source.args...)
}

// pricedSums selects the totals and the cost of rows that are grouped by priceKeyNames.
func pricedSums() string { return formatNames("sum(%s)", new(totals).columns()) + ", " + costOfGroup() }

// addRow adds a row of a name, a number of sessions and pricedSums.
func (g statGroups) addRow(rows *sql.Rows) error {
	var (
		name     string
		sessions int64
		sum      totals
		spent    cost
	)
	columns := append([]column{{"name", &name}, {"sessions", &sessions}}, sum.columns()...)
	if err := scan(rows, columns, &spent.usd, &spent.unpriced); err != nil {
		return err
	}
	s := g.named(name)
	s.Sessions += sessions
	s.Turns += sum.turns
	s.Add(Counts{ToolCalls: sum.calls, FailedCalls: sum.failed, DeniedCalls: sum.denied, ToolMS: sum.toolMS})
	s.Add(sum.tokens.counts())
	s.addCost(spent)
	return nil
}
