package sessions

import (
	"context"
	"database/sql"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// LastDays is Stats by day for only the last n days with any work, and the number of
// such days before them. In a long ledger it is much quicker than summing every day.
func LastDays(ctx context.Context, tx *sql.Tx, f Filter, zone *time.Location, n int) (stats []Stat, earlier int, err error) {
	q := newStatsQuery(ctx, tx, f)
	firstUTCDays, err := q.datesWithWork(zone)
	if err != nil || len(firstUTCDays) == 0 || n <= 0 {
		return nil, len(firstUTCDays), err
	}
	dates := slices.Sorted(maps.Keys(firstUTCDays))
	earlier = max(len(dates)-n, 0)
	q.period.from = max(q.period.from, firstUTCDays[dates[earlier]])
	stats, err = q.byDay(ByDay, zone)
	return stats[max(len(stats)-n, 0):], earlier, err
}

// datesWithWork returns those of a zone, each with the day in UTC on which its work begins.
func (q *statsQuery) datesWithWork(zone *time.Location) (map[string]int64, error) {
	firstUTCDays := map[string]int64{}
	addRow := func(rows *sql.Rows) error {
		var first, last int64 // a day in UTC has at most two dates
		err := rows.Scan(&first, &last)
		for _, quarter := range []int64{first, last} {
			date := dateOf(quarter, zone)
			if _, known := firstUTCDays[date]; !known {
				firstUTCDays[date] = floor(quarter, dayMillis)
			}
		}
		return err
	}
	for _, part := range q.period.splitAt(quarterMillis) {
		source := q.activityIn(part)
		err := q.EachRow(addRow, `SELECT min(quarter), max(quarter) FROM (`+source.text+`) GROUP BY day ORDER BY day`, source.args...)
		if err != nil {
			return nil, err
		}
	}
	return firstUTCDays, nil
}

func dateOf(ms int64, zone *time.Location) string {
	return fromMillis(ms).In(zone).Format(time.DateOnly)
}

func (q *statsQuery) byDay(by Dimension, zone *time.Location) (stats []Stat, err error) {
	groups, err := q.sumByDateAndAgent(zone)
	for _, s := range groups.list(by) {
		s.Name, s.Agent, _ = strings.Cut(s.Name, " ")
		if by == ByDayAndAgent {
			stats = append(stats, s)
			continue
		}
		if len(stats) == 0 || stats[len(stats)-1].Name != s.Name {
			stats = append(stats, Stat{By: by, Name: s.Name})
		}
		total := &stats[len(stats)-1]
		total.Sessions += s.Sessions // no session is of two agents
		total.Turns += s.Turns
		total.Add(s.Counts)
	}
	return stats, err
}

// sumByDateAndAgent returns groups that are named by both, with a space between.
//
// SQLite knows no time zones, and grouping by anything but activity's key would take a sort.
// So it groups by the day in UTC, once for the hours before the zone's midnight and once for the rest.
func (q *statsQuery) sumByDateAndAgent(zone *time.Location) (statGroups, error) {
	groups := statGroups{}
	for _, rest := range q.period.splitAt(quarterMillis) {
		for {
			span, offset, err := q.nextSpan(rest, zone)
			if err != nil {
				return nil, err
			}
			if span.from >= span.to {
				break
			}
			if err := q.addSpan(groups, span, offset); err != nil {
				return nil, err
			}
			rest.from = span.to
		}
	}
	return groups, nil
}

// nextSpan returns the first part of a period that may have work, and in which a zone keeps one offset from UTC.
func (q *statsQuery) nextSpan(p period, zone *time.Location) (span period, offsetMillis int64, err error) {
	var firstDay int64
	err = q.EachRow(func(rows *sql.Rows) error { return rows.Scan(&firstDay) },
		`SELECT coalesce(min(day), ?) FROM activity WHERE tool = '' AND day >= ?`, int64(forever), floor(p.from, dayMillis))
	span = period{max(firstDay, p.from), p.to}
	start := fromMillis(span.from).In(zone)
	if _, change := start.ZoneBounds(); !change.IsZero() {
		span.to = min(span.to, floor(max(change.UnixMilli()-1, span.from), quarterMillis)+quarterMillis)
	}
	_, offset := start.Zone()
	return span, int64(offset) * 1000, err
}

func (q *statsQuery) addSpan(groups statGroups, span period, offsetMillis int64) error {
	source := q.activityIn(span)
	name := fmt.Sprintf(`date((quarter + %d) / 1000, 'unixepoch') || ' ' || agent`, offsetMillis)
	text := selectGroups(name) + ` FROM (` + source.text + `) WHERE quarter - day BETWEEN ? AND ? GROUP BY day, agent, ` + priceKeyNames
	midnight := -offsetMillis - floor(-offsetMillis, dayMillis)
	for _, hours := range []period{{0, midnight}, {midnight, dayMillis}} {
		if hours.from == hours.to {
			continue
		}
		if err := q.addGroups(groups, text, append(source.args, hours.from, hours.to-1)); err != nil {
			return err
		}
	}
	return nil
}

// activityIn selects the work in a period that the filter picks.
func (q *statsQuery) activityIn(p period) query {
	var sessions query
	if !q.fitsSummaries() {
		sessions = q.pickSessions(p.empty(), p)
	}
	return q.activityOf(sessions, ByDay, p)
}
