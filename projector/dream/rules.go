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
func byRules(ctx context.Context, tx *sql.Tx, s *memory.Store, now time.Time) (rulings []*memory.Ruling, err error) {
	for _, r := range s.Rulings {
		if r.Key == "" && r.Undone.IsZero() {
			rulings = append(rulings, r)
		}
	}
	uses, err := memory.Uses(ctx, tx)
	if err != nil {
		return nil, err
	}
	timeline, err := memory.Timeline(ctx, tx)
	return append(rulings, age(s, uses, timeline, now)...), err
}

// age ages what is unused, and undoes that for what has been used since.
func age(s *memory.Store, uses map[string]memory.Use, timeline []memory.SessionEntry, now time.Time) (rulings []*memory.Ruling) {
	spared := map[string]time.Time{}
	for _, r := range s.Rulings {
		if r.Action != memory.Age {
			continue
		}
		spared[r.Memory] = r.Undone
		if r.Undone.IsZero() && s.Get(r.Memory).Aged && uses[r.Memory].Last.After(r.At) {
			revived := *r
			revived.Undone, rulings = now, append(rulings, &revived)
		}
	}
	starts := map[string][]time.Time{} // in order
	var all []time.Time
	for _, e := range timeline {
		starts[e.Project], all = append(starts[e.Project], e.StartedAt), append(all, e.StartedAt)
	}
	for _, m := range s.Memories {
		if m.Status != memory.Live || m.Aged || m.Reviewed || m.Type.Standing() {
			continue
		}
		last := slices.MaxFunc([]time.Time{m.LastSaid, uses[m.ID].Last, spared[m.ID]}, time.Time.Compare)
		sessions := starts[m.Project]
		if m.Global {
			sessions = all
		}
		if n := len(sessions) - unusedSessions; now.Sub(last) >= unusedFor && n >= 0 && sessions[n].After(last) {
			rulings = append(rulings, memory.NewRuling(memory.Age, m.ID, "", memory.ByRules, now))
		}
	}
	return rulings
}
