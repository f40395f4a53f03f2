package memory

import (
	"context"
	"database/sql"
	"maps"
	"time"

	"github.com/hookledger/hookledger/projector/memory/recall"
)

// Withheld is what the user has taken out of memory, which no page of it may repeat.
// It is small and can be stored as JSON, so that a reader need not load the store.
type Withheld struct {
	// Keys are those of the events in which a forgotten memory was said.
	Keys    map[string]bool
	Cleared clearTimes
}

// Withheld returns what has been forgotten or cleared.
func (s *Store) Withheld() Withheld { return Withheld{s.hiddenKeys, s.cleared} }

// Covers reports whether an event in a project is withheld.
func (w Withheld) Covers(key, project string, at time.Time) bool {
	return w.Keys[key] || w.Cleared.covers(recall.Scope(project), at)
}

// ChangedSince returns the times, in pairs of first and last, between which events bear on
// what has been withheld since an earlier state. all says that any may.
func (w Withheld) ChangedSince(ctx context.Context, tx *sql.Tx, earlier Withheld) (spans [][2]time.Time, all bool, err error) {
	if !maps.EqualFunc(w.Cleared, earlier.Cleared, time.Time.Equal) {
		return nil, true, nil
	}
	either := map[string]bool{}
	maps.Copy(either, w.Keys)
	maps.Copy(either, earlier.Keys)
	for key := range either {
		if w.Keys[key] == earlier.Keys[key] {
			continue
		}
		// A request is repeated for as long as its session goes on with it.
		var span [2]time.Time
		err := tx.QueryRowContext(ctx, `SELECT min(e.at), max(e.at) FROM events said CROSS JOIN events e INDEXED BY events_by_session
			ON e.session = said.session AND e.at >= said.at WHERE said.key = ?`, key).Scan(Millis{&span[0]}, Millis{&span[1]})
		if err != nil {
			return nil, false, err
		}
		spans = append(spans, span)
	}
	return spans, false, nil
}
