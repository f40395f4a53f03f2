package memory

import (
	"context"
	"database/sql"
	"slices"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/projector"
	"github.com/hookledger/hookledger/projector/memory/statement"
	"github.com/hookledger/hookledger/taxonomy"
)

// A suggestion's weeks start when it is first offered. No date in its prompt tells that: the
// prompt may have been imported, or recorded under other rules. So a worker records the
// time in a memory.suggest event, which a rebuild reads like any other.

// ReviewPeriod is how long a suggestion waits for review.
const ReviewPeriod = 28 * 24 * time.Hour

// followedBonus lifts a correction that the agent has followed among the suggestions.
const followedBonus = 30

// SuggestEvents returns a memory.suggest for each event that gives a suggestion and has none yet.
// It does not load the store.
func SuggestEvents(ctx context.Context, tx *sql.Tx, now time.Time) (events []adapters.Occurrence, err error) {
	err = projector.EachRow(ctx, tx, func(rows *sql.Rows) error {
		var key, project string
		err := rows.Scan(&key, &project)
		o := NewEvent(taxonomy.MemorySuggest, project, now, []string{key}, envelope.Memory{By: string(ByRules)})
		o.EventID = key
		events = append(events, o)
		return err
	}, `SELECT key, project FROM events e WHERE `+OwnSession+` AND key IN (
			SELECT key FROM notes WHERE tier IN (?, ?)
			EXCEPT SELECT targets FROM events INDEXED BY events_by_session CROSS JOIN notes USING (key)
				WHERE session = 'memory' AND kind = ?)
		ORDER BY at, key`,
		string(statement.Suggested), string(statement.Correction), string(taxonomy.MemorySuggest))
	return events, err
}

func (r *replay) noteSuggested(rec *record) {
	for _, key := range rec.targets {
		if r.suggestedAt[key].IsZero() {
			r.suggestedAt[key] = rec.at
		}
		if rec.reason == dismissedReason {
			r.dismissedAt[key] = rec.at
		}
	}
}

// setScoreAndLapse fills in what only a suggestion has. One that is said again after it
// has lapsed gets a new period.
func (m *Memory) setScoreAndLapse(suggestedAt, dismissedAt map[string]time.Time) {
	if m.Status != Pending {
		return
	}
	var offers []time.Time
	var dismissed time.Time // of its latest mention
	for _, rec := range m.suggestions {
		m.Score = max(m.Score, rec.score)
		dismissed = dismissedAt[rec.key]
		if at, offered := suggestedAt[rec.key]; offered {
			offers = append(offers, at)
		}
	}
	if m.followedIn != (session{}) {
		m.Score = min(m.Score+followedBonus, 100)
	}
	if !dismissed.IsZero() {
		m.Status, m.LapsesAt = Lapsed, dismissed
		return
	}
	slices.SortFunc(offers, time.Time.Compare)
	for _, at := range offers {
		if !at.Before(m.LapsesAt) {
			m.LapsesAt = at.Add(ReviewPeriod)
		}
	}
}

// Lapse marks the suggestions whose period has ended. It returns when the next one's
// ends, or the zero time. Call it before the store is shared.
func (s *Store) Lapse(now time.Time) (next time.Time) {
	for _, m := range s.Memories {
		switch {
		case m.Status != Pending || m.LapsesAt.IsZero():
		case !now.Before(m.LapsesAt):
			m.Status = Lapsed
		case next.IsZero() || m.LapsesAt.Before(next):
			next = m.LapsesAt
		}
	}
	return next
}
