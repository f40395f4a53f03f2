package memory

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"github.com/hookledger/hookledger/taxonomy"
)

// Activity is what a dream's gate needs to know. Its times are those of recording.
type Activity struct {
	// FirstMemory and LastDream are zero if there has been none. Once there has
	// been a dream, or if no sessions are counted, FirstMemory is any memory's time.
	FirstMemory, LastDream time.Time
	// Sessions counts those with a prompt since the last dream, up to a limit.
	Sessions int
}

// Recent returns the activity, without loading the store.
func Recent(ctx context.Context, tx *sql.Tx, sessionLimit int) (a Activity, err error) {
	err = tx.QueryRowContext(ctx, `WITH dream AS (SELECT max(captured) AS at FROM events WHERE session = 'dream' AND kind = ?1) SELECT
		(SELECT min(captured) FROM (SELECT captured FROM notes CROSS JOIN events e USING (key) WHERE text != ''
			LIMIT iif((SELECT at FROM dream) IS NULL AND ?2 > 0, -1, 1))), at,
		(SELECT count(*) FROM (SELECT DISTINCT agent, session FROM events e INDEXED BY prompts_by_capture
			WHERE captured > coalesce(dream.at, 0) AND `+OwnPrompt+` LIMIT ?2)) FROM dream`,
		string(taxonomy.DreamRun), sessionLimit).Scan(Millis{&a.FirstMemory}, Millis{&a.LastDream}, &a.Sessions)
	return a, err
}

// WhyNoDream returns why no dream is due, or "" if one is: after a time with at
// least one new session, or after so many new sessions.
func WhyNoDream(ctx context.Context, tx *sql.Tx, after time.Duration, sessions int, now time.Time) (why string, err error) {
	a, err := Recent(ctx, tx, sessions)
	since := a.LastDream
	if since.IsZero() {
		since = a.FirstMemory
	}
	switch {
	case a.FirstMemory.IsZero():
		return "there are no memories yet", err
	case a.Sessions == 0:
		return "there is no new session", err
	case a.Sessions < sessions && now.Sub(since) < after:
		return fmt.Sprintf("%d of %d new sessions, and %.0f of %.0f hours", a.Sessions, sessions,
			max(now.Sub(since), 0).Truncate(time.Hour).Hours(), after.Hours()), err
	}
	return "", err
}
