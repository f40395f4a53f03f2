package memory

import (
	"context"
	"database/sql"
	"time"

	"github.com/hookledger/hookledger/projector"
	"github.com/hookledger/hookledger/projector/memory/recall"
	"github.com/hookledger/hookledger/taxonomy"
)

// clearTimes holds the time of the latest memory.clear of each scope, and of all under "".
type clearTimes map[string]time.Time

// covers reports whether what was said in a scope at a time has been cleared.
func (c clearTimes) covers(scope string, at time.Time) bool {
	return !at.After(c[scope]) || !at.After(c[""])
}

func readClearTimes(ctx context.Context, tx *sql.Tx) (clearTimes, error) {
	c := clearTimes{}
	return c, projector.EachRow(ctx, tx, func(rows *sql.Rows) error {
		var (
			scope string
			at    time.Time
		)
		err := rows.Scan(&scope, Millis{&at})
		c[scope] = at
		return err
	}, `SELECT scope, max(at) FROM notes CROSS JOIN events e USING (key) WHERE text = '' AND kind = ? AND `+OwnSession+` GROUP BY scope`,
		string(taxonomy.MemoryClear))
}

// A SessionEntry is a session in which the owner prompted, with the time of the first prompt.
type SessionEntry struct {
	Agent, ID, Project string
	StartedAt          time.Time
}

// Timeline returns the sessions that have not been cleared, in all projects, oldest first.
func Timeline(ctx context.Context, tx *sql.Tx) (sessions []SessionEntry, err error) {
	cleared, err := readClearTimes(ctx, tx)
	if err != nil {
		return nil, err
	}
	err = projector.EachRow(ctx, tx, func(rows *sql.Rows) error {
		var (
			s    SessionEntry
			last time.Time
		)
		err := rows.Scan(&s.Agent, &s.ID, &s.Project, Millis{&s.StartedAt}, Millis{&last})
		if !cleared.covers(recall.Scope(s.Project), last) {
			sessions = append(sessions, s)
		}
		return err
	}, `SELECT agent, session, project, min(at), max(at) FROM events e NOT INDEXED WHERE `+OwnPrompt+`
		GROUP BY agent, session, project ORDER BY min(at), agent, session, project`)
	return sessions, err
}
