package memory

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/hookledger/hookledger/projector"
	"github.com/hookledger/hookledger/taxonomy"
)

// A Use says how often a memory was injected, and when last.
type Use struct {
	Count int
	Last  time.Time
}

// Uses returns the use of each memory that was ever injected, by id.
func Uses(ctx context.Context, tx *sql.Tx) (map[string]Use, error) {
	uses := map[string]Use{}
	current := map[string]string{} // by an id from before a project was renamed
	err := projector.EachRow(ctx, tx, func(rows *sql.Rows) error {
		var oldID, id string
		err := rows.Scan(&oldID, &id)
		current[oldID] = id
		return err
	}, `SELECT old_id, id FROM former WHERE old_id NOT IN (SELECT id FROM notes WHERE text != '') ORDER BY id`)
	if err != nil {
		return nil, err
	}
	return uses, projector.EachRow(ctx, tx, func(rows *sql.Rows) error {
		var (
			ids string
			at  time.Time
		)
		err := rows.Scan(&ids, Millis{&at})
		for id := range strings.FieldsSeq(ids) {
			id = cmp.Or(current[id], id)
			uses[id] = Use{uses[id].Count + 1, at}
		}
		return err
	}, `SELECT detail, at FROM events WHERE kind = ? ORDER BY at`, string(taxonomy.MemoryInject))
}

// Injections counts the times that a memory was injected. It reads one row for each id that it has had.
func Injections(ctx context.Context, tx *sql.Tx, id string) (n int, err error) {
	err = tx.QueryRowContext(ctx, `SELECT coalesce(sum(n), 0) FROM uses
		WHERE id IN (SELECT ?1 UNION SELECT old_id FROM former WHERE id = ?1)`, id).Scan(&n)
	return n, err
}

// Injected returns the ids of the memories and skills that were injected in
// answer to each of some events, such as prompts, by the event's key.
func Injected(ctx context.Context, tx *sql.Tx, keys ...string) (map[string][]string, error) {
	injected := map[string][]string{}
	list, err := json.Marshal(keys)
	if err != nil {
		return nil, err
	}
	return injected, projector.EachRow(ctx, tx, func(rows *sql.Rows) error {
		var target, ids string
		err := rows.Scan(&target, &ids)
		injected[target] = append(injected[target], strings.Fields(ids)...)
		return err
	}, `SELECT target, ids FROM injections WHERE target IN (SELECT value FROM json_each(?)) ORDER BY target, key`, string(list))
}

// Stamp returns a text that changes whenever what Load returns may have, as
// after a new event or a project's new name. It reads two rows.
func Stamp(ctx context.Context, tx *sql.Tx) (stamp string, err error) {
	err = tx.QueryRowContext(ctx, `SELECT sum || '.' || version FROM stamp, _projection`).Scan(&stamp)
	return stamp, err
}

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
