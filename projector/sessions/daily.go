package sessions

import "encoding/json"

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

// addToDaily adds the activity of the short sessions with these ids or, with a sign of -1, subtracts it.
func (w *writer) addToDaily(sessionIDs []string, sign int) {
	if len(sessionIDs) == 0 {
		return
	}
	array, _ := json.Marshal(sessionIDs) // strings always can be
	for _, by := range []Dimension{ByAgent, ByProject, ByModel, ByTool} {
		w.exec(dailyUpsert(by), string(array), sign)
	}
	w.exec(`DELETE FROM daily WHERE items = 0`)
}

func dailyUpsert(by Dimension) string {
	name, amounts := string(by), new(totals).columns()
	// A group has a row for each price key, and only the first of them counts a session.
	return `INSERT INTO daily
		SELECT '` + name + `', first_day, name, agent, ` + priceKeyNames + `,
			?2 * sum(is_first), ?2 * sum(items), ` + formatNames("?2 * sum(%s)", amounts) + `
		FROM (
			SELECT started_at - (started_at % 86400000 + 86400000) % 86400000 AS first_day, a.` + name + ` AS name, a.*,
				row_number() OVER (PARTITION BY session, a.` + name + ` ORDER BY a.model, tier, band, reported) = 1 AS is_first
			FROM sessions s CROSS JOIN activity a INDEXED BY activity_by_session ON session = s.id
			WHERE session_id IN (SELECT value FROM json_each(?1)) AND NOT ` + isLong + ` AND ` + rowsFor(by) + `
		) GROUP BY first_day, name, agent, ` + priceKeyNames + `
		ON CONFLICT DO UPDATE SET sessions = sessions + excluded.sessions, ` + addExcluded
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
	return q.eachRow(groups.addRow, `SELECT name, sum(sessions), NULL, `+pricedSums+` FROM daily
		WHERE `+where.text+` GROUP BY name, agent, `+priceKeyNames, where.args...)
}
