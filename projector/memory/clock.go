package memory

import (
	"context"
	"database/sql"
	"time"

	"github.com/hookledger/hookledger/projector"
	"github.com/hookledger/hookledger/projector/memory/recall"
	"github.com/hookledger/hookledger/taxonomy"
)

// A clear or a forget takes back what was said until its time. If that is in the
// future, because the clock was fast then or is slow now, it also takes what is said
// after it. Only the order of arrival shows which is which. The projector must not go
// by that, so a worker does, and records its finding as a revision of the event.

// clockSlack is how far two clocks that are both right may differ.
const clockSlack = 2 * time.Second

// A Redating corrects a memory.clear or memory.forget that is dated in the future.
type Redating struct {
	Key string
	// At is a time before everything that arrived after the event.
	At time.Time
	// Targets are the events that arrived before a clear, and are dated after At.
	// It has to name them.
	Targets []string
}

// Misdated returns the corrections that are due. tx is the projector's.
func Misdated(ctx context.Context, tx *sql.Tx, now time.Time) ([]Redating, error) {
	type misdated struct {
		key, scope string
		kind       taxonomy.Kind
		arrival    int64
	}
	var found []misdated
	err := projector.EachRow(ctx, tx, func(rows *sql.Rows) error {
		var m misdated
		err := rows.Scan(&m.key, &m.scope, &m.kind, &m.arrival)
		found = append(found, m)
		return err
	}, `SELECT key, scope, kind, e.rowid FROM events e INDEXED BY events_by_session CROSS JOIN notes USING (key)
		WHERE session = 'memory' AND at > ? AND kind IN (?, ?)`,
		now.Add(clockSlack).UnixMilli(), string(taxonomy.MemoryClear), string(taxonomy.MemoryForget))
	if err != nil {
		return nil, err
	}
	var due []Redating
	for _, m := range found {
		r := Redating{Key: m.key}
		r.At, err = timeOfArrival(ctx, tx, m.arrival, now)
		if err == nil && m.kind == taxonomy.MemoryClear {
			r.Targets, err = datedAfter(ctx, tx, m.scope, m.arrival, r.At)
		}
		if err != nil {
			return nil, err
		}
		due = append(due, r)
	}
	return due, nil
}

// timeOfArrival returns the latest time that is known to have passed when an event arrived.
func timeOfArrival(ctx context.Context, tx *sql.Tx, arrival int64, now time.Time) (at time.Time, err error) {
	err = tx.QueryRowContext(ctx, `
		WITH later AS (SELECT min(?2, coalesce(min(captured), ?2)) AS captured, min(?2, coalesce(min(at), ?2)) AS at
			FROM events WHERE rowid > ?1)
		SELECT coalesce((SELECT max(e.captured) FROM events e WHERE e.rowid < ?1 AND e.captured < later.captured), later.at - 1)
		FROM later`, arrival, now.UnixMilli()).Scan(Millis{To: &at})
	return at, err
}

// datedAfter returns the keys of a scope's prompts and mentions that arrived before
// an event, and are dated after a time.
func datedAfter(ctx context.Context, tx *sql.Tx, scope string, arrival int64, at time.Time) (keys []string, err error) {
	err = projector.EachRow(ctx, tx, func(rows *sql.Rows) error {
		var key string
		err := rows.Scan(&key)
		keys = append(keys, key)
		return err
	}, `SELECT key FROM events e WHERE rowid < ?1 AND at > ?2 AND (
			prompt != '' AND (?3 = '' OR ?3 != ?5 AND project = ?4) OR
			EXISTS (SELECT 1 FROM notes n WHERE n.key = e.key AND text != '' AND (?3 = '' OR scope = ?3)))
		ORDER BY rowid`, arrival, at.UnixMilli(), scope, recall.ProjectOf(scope), recall.GlobalScope)
	return keys, err
}

// A namedEvent is one that a clear of a scope names. The scope is "" for all.
type namedEvent struct{ scope, key string }

// namedByClears returns the events that the clears take back whatever their times.
func namedByClears(records []*record) map[namedEvent]bool {
	named := map[namedEvent]bool{}
	for _, rec := range records {
		if rec.kind != taxonomy.MemoryClear {
			continue
		}
		for _, key := range rec.targets {
			named[namedEvent{rec.scope, key}] = true
		}
	}
	return named
}

func (rec *record) isIn(named map[namedEvent]bool) bool {
	for _, key := range append([]string{rec.key}, rec.sources()...) {
		if named[namedEvent{rec.scope, key}] || named[namedEvent{"", key}] {
			return true
		}
	}
	return false
}
