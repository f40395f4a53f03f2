package sessions

import (
	"cmp"
	"strings"
)

// The daily table sums the activity of short sessions, each under the day in UTC
// on which it started. No session is in two days, so their numbers add up too.
const dailyTable = `
CREATE TABLE daily (
	dimension TEXT, day INTEGER, name TEXT, agent TEXT, model TEXT, tier TEXT, band INTEGER, reported INTEGER,
	sessions INTEGER, items INTEGER, ` + totalsColumns + `,
	PRIMARY KEY (dimension, name, agent, model, tier, band, reported, day)
) WITHOUT ROWID;
CREATE INDEX empty_days ON daily (items) WHERE items = 0;
CREATE INDEX short_sessions ON sessions (started_at) WHERE listed AND NOT ` + isLong + `;
CREATE INDEX long_sessions ON sessions (active_at, started_at) WHERE listed AND ` + isLong + `;`

// isLong is the condition that a session lasts over dayMillis. Leaving those out
// of daily bounds both the time that a day's row spans and the cost of updating it.
const isLong = `(active_at - started_at > 86400000)`

const shortSessionsStarted = `SELECT id FROM sessions INDEXED BY short_sessions
	WHERE listed AND NOT ` + isLong + ` AND started_at >= ? AND started_at < ?`

type dailyGroup struct {
	by   Dimension
	name string
}

type dailyKey struct {
	dailyGroup
	day   int64
	agent string
	priceKey
}

type dailyRow struct {
	sessions int64
	activityRow
}

// dailyChanges is what a transaction has yet to add to the daily table.
type dailyChanges map[dailyKey]dailyRow

// add adds all of a short session's activity or, with a sign of -1, subtracts it.
func (d dailyChanges) add(s *Session, read func() activity, sign int64) {
	if s.Events == 0 || s.ActiveAt.UnixMilli()-s.StartedAt.UnixMilli() > dayMillis {
		return
	}
	day := floor(s.StartedAt.UnixMilli(), dayMillis)
	// A group has a row for each price key, and only the first of them counts the session.
	firstPrices := map[dailyGroup]priceKey{}
	for key, work := range read() {
		groups := []dailyGroup{{ByAgent, s.Agent}, {ByProject, s.Project}, {ByModel, key.Model}}
		if key.tool != "" {
			groups = []dailyGroup{{ByTool, key.tool}}
		}
		for _, group := range groups {
			d.addRow(dailyKey{group, day, s.Agent, key.priceKey}, dailyRow{activityRow: work}, sign)
			first, seen := firstPrices[group]
			if !seen || key.compare(first) < 0 {
				firstPrices[group] = key.priceKey
			}
		}
	}
	for group, price := range firstPrices {
		d.addRow(dailyKey{group, day, s.Agent, price}, dailyRow{sessions: 1}, sign)
	}
}

func (d dailyChanges) addRow(key dailyKey, other dailyRow, sign int64) {
	row := d[key]
	row.sessions += sign * other.sessions
	row.items += sign * other.items
	row.add(other.totals, sign)
	d[key] = row
}

func (k priceKey) compare(other priceKey) int {
	order := cmp.Or(strings.Compare(k.Model, other.Model), strings.Compare(k.Tier, other.Tier), cmp.Compare(k.Band, other.Band))
	switch {
	case order != 0 || k.Reported == other.Reported:
		return order
	case k.Reported:
		return 1
	}
	return -1
}

var dailyUpsert = `INSERT INTO daily VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?` + strings.Repeat(", ?", len(new(totals).columns())) + `)
	ON CONFLICT DO UPDATE SET sessions = sessions + excluded.sessions, ` + addExcluded

func (w *writer) flushDaily() {
	hasLostItems := false
	for key, row := range w.daily {
		if row == (dailyRow{}) {
			continue
		}
		args := []any{string(key.by), key.day, key.name, key.agent, key.Model, key.Tier, key.Band, key.Reported, row.sessions, row.items}
		w.Insert(dailyUpsert, append(args, w.values(row.columns())...)...)
		hasLostItems = hasLostItems || row.items < 0
	}
	if hasLostItems {
		w.Exec(`DELETE FROM daily WHERE items = 0`)
	}
}

// dailyWithin returns the days whose short sessions lie wholly within a period.
func dailyWithin(p period) period { return period{p.from, p.to - dayMillis}.whole(dayMillis) }

// sessionsOutside selects the sessions that may have worked in a period, and that
// daily does not have under the given days.
func sessionsOutside(days, p period) query {
	return query{
		shortSessionsStarted + ` UNION ALL ` + shortSessionsStarted + ` UNION ALL
		SELECT id FROM sessions INDEXED BY long_sessions WHERE listed AND ` + isLong + ` AND active_at >= ? AND started_at < ?`,
		[]any{p.from - dayMillis, days.from, days.to, p.to, p.from, p.to},
	}
}

func (q *statsQuery) addDaily(groups statGroups, by Dimension, days period) error {
	where := condition{`dimension = ? AND day >= ? AND day < ?`, []any{string(by), days.from, days.to}}
	where.andIfSet(`agent = ?`, q.filter.Agent)
	return q.addGroups(groups, `SELECT name, sum(sessions), NULL, `+pricedSums+` FROM daily
		WHERE `+where.text+` GROUP BY name, agent, `+priceKeyNames, where.args)
}
