package sessions

import (
	"context"
	"database/sql"
	"time"
)

// LastDays is Stats by day for only the last n days with any work, and the number of
// such days before them. In a long ledger it is much quicker than summing every day.
func LastDays(ctx context.Context, tx *sql.Tx, f Filter, zone *time.Location, n int) (stats []Stat, earlier int, err error) {
	q := newStatsQuery(ctx, tx, f)
	var days []period
	err = q.eachDay(zone, func(day period) (hasWork bool, err error) {
		source := q.activityOn(day)
		err = q.eachRow(func(rows *sql.Rows) error { return rows.Scan(&hasWork) }, `SELECT EXISTS (`+source.text+`)`, source.args...)
		if hasWork {
			days = append(days, day)
		}
		return hasWork, err
	})
	if err != nil || len(days) == 0 || n <= 0 {
		return nil, len(days), err
	}
	earlier = max(len(days)-n, 0)
	q.period.from = days[earlier].from
	stats, err = q.byDay(ByDay, zone)
	return stats, earlier, err
}

// byDay asks about one day at a time, since SQLite knows no time zones.
func (q *statsQuery) byDay(by Dimension, zone *time.Location) (stats []Stat, err error) {
	err = q.eachDay(zone, func(day period) (hasWork bool, err error) {
		groups, source := statGroups{}, q.activityOn(day)
		// This is the order of activity's key, which spares SQLite a sort.
		err = q.addGroups(groups, selectGroups("agent")+` FROM (`+source.text+`) GROUP BY day, agent, `+priceKeyNames, source.args)
		if err != nil || len(groups) == 0 {
			return false, err
		}
		total := Stat{By: by, Name: fromMillis(day.from).In(zone).Format(time.DateOnly)}
		for _, s := range groups.list(by) {
			total.Sessions += s.Sessions // no session is of two agents
			total.Turns += s.Turns
			total.Add(s.Counts)
			if by == ByDayAndAgent {
				s.Name, s.Agent = total.Name, s.Name
				stats = append(stats, s)
			}
		}
		if by == ByDay {
			stats = append(stats, total)
		}
		return true, nil
	})
	return stats, err
}

// eachDay visits, in order, the days of the query's period that may have work.
func (q *statsQuery) eachDay(zone *time.Location, visit func(day period) (hasWork bool, err error)) (err error) {
	hasWork := false
	for from := q.period.from; from < q.period.to && err == nil; {
		if !hasWork {
			from, err = q.skipIdleDays(from)
			if err != nil || from >= q.period.to {
				break
			}
		}
		day := period{from, min(endOfDay(floor(from, quarterMillis), zone), q.period.to)}
		hasWork, err = visit(day)
		from = day.to
	}
	return err
}

// skipIdleDays returns a time from which to look for the next work, or forever if there is none.
func (q *statsQuery) skipIdleDays(from int64) (next int64, err error) {
	err = q.eachRow(func(rows *sql.Rows) error { return rows.Scan(&next) },
		`SELECT coalesce(min(day), ?) FROM activity WHERE tool = '' AND day >= ?`, int64(forever), floor(from, dayMillis))
	return max(next, from), err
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

// activityOn selects the work on a day that the filter picks.
func (q *statsQuery) activityOn(day period) query {
	var sessions query
	if !q.fitsSummaries() {
		sessions = q.pickSessions(day.empty(), day)
	}
	return q.activityOf(sessions, ByDay, day)
}
