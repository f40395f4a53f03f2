package dream

import (
	"context"
	"database/sql"
	"slices"
	"time"

	"github.com/hookledger/hookledger/projector/memory"
)

// A memory ages once it has been neither said nor recalled for this long and in
// this many sessions. Time alone would age a project that was only left lying.
const (
	unusedFor      = 90 * 24 * time.Hour
	unusedSessions = 10
)

// byRules is the pass that needs no model.
func byRules(ctx context.Context, tx *sql.Tx, s *memory.Store, now time.Time) (changes []*memory.Change, err error) {
	for _, c := range s.Changes {
		if c.Key == "" && s.Holds(c) {
			changes = append(changes, c)
		}
	}
	uses, err := memory.Uses(ctx, tx)
	if err != nil {
		return nil, err
	}
	timeline, err := memory.Timeline(ctx, tx)
	return slices.Concat(changes, reviveUsed(s, uses, now), ageUnused(s, uses, timeline, now)), err
}

// reviveUsed undoes the ageing of the memories that have been recalled since.
func reviveUsed(s *memory.Store, uses map[string]memory.Use, now time.Time) (changes []*memory.Change) {
	for _, c := range s.Changes {
		if c.Action != memory.Age || !c.Undone.IsZero() {
			continue
		}
		if s.Get(c.Memory).Aged && uses[c.Memory].Last.After(c.At) {
			revived := *c
			revived.Undone = now
			changes = append(changes, &revived)
		}
	}
	return changes
}

// canAge reports whether a memory is of the sort that ages, and has not yet.
func canAge(m *memory.Memory) bool { return !m.Aged && !m.Reviewed && !m.Type.Standing() }

// ageUnused ages the memories that have long been unused.
func ageUnused(s *memory.Store, uses map[string]memory.Use, timeline []memory.SessionEntry, now time.Time) (changes []*memory.Change) {
	revivedAt := map[string]time.Time{}
	for _, c := range s.Changes {
		if c.Action == memory.Age {
			revivedAt[c.Memory] = c.Undone
		}
	}
	starts := map[string][]time.Time{} // by project, in order
	var allStarts []time.Time
	for _, e := range timeline {
		starts[e.Project] = append(starts[e.Project], e.StartedAt)
		allStarts = append(allStarts, e.StartedAt)
	}
	for _, m := range s.Memories {
		if m.Status != memory.Live || !canAge(m) {
			continue
		}
		lastUsed := slices.MaxFunc([]time.Time{m.LastSaid, uses[m.ID].Last, revivedAt[m.ID]}, time.Time.Compare)
		sessions := starts[m.Project]
		if m.Global {
			sessions = allStarts
		}
		enoughSessions := len(sessions) >= unusedSessions && sessions[len(sessions)-unusedSessions].After(lastUsed)
		if enoughSessions && now.Sub(lastUsed) >= unusedFor {
			changes = append(changes, memory.NewChange(memory.Age, m.ID, "", memory.ByRules, now))
		}
	}
	return changes
}
