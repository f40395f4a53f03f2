package dream

import (
	"slices"
	"time"

	"github.com/hookledger/hookledger/projector/memory"
)

// A verdict is a ruling as the model gives it.
type verdict struct {
	Action        memory.Action
	Memory, Other string
	Sure          bool
}

// Rulings returns those in a model's reply that may be made on the store as it
// is now. They are about memories that were shown, and change no text. Where the
// model is unsure, or would hide what the user added or accepted, both stay.
// A reply that does not fit the schema gives model.ErrBadReply.
func (q *Question) Rulings(s *memory.Store, reply string, now time.Time) (rulings []*memory.Ruling, err error) {
	var got struct{ Rulings []verdict }
	if err := consultSchema.Decode(reply, &got); err != nil {
		return nil, err
	}
	// A memory that is merged or replaced cannot also be a successor.
	hidden, successors := map[string]bool{}, map[string]bool{}
	shown := func(id string) *memory.Memory {
		m := s.Get(id)
		hasID := func(m *memory.Memory) bool { return m.ID == id }
		wasShown := slices.ContainsFunc(q.New, hasID) || slices.ContainsFunc(q.Others, hasID)
		if !wasShown || hidden[id] {
			return nil
		}
		if m == nil || m.Status != memory.Live {
			return nil
		}
		return m
	}
	for _, v := range got.Rulings {
		r := v.ruling(shown(v.Memory), shown(v.Other), now)
		if r == nil || isSettled(r, s.Rulings) || isSettled(r, rulings) {
			continue
		}
		if r.Action == memory.Merge || r.Action == memory.Replace {
			if successors[r.Memory] {
				continue
			}
			hidden[r.Memory], successors[r.Other] = true, true
		}
		rulings = append(rulings, r)
	}
	return rulings, nil
}

// ruling returns what may be made of a verdict, or nil.
func (v verdict) ruling(m, other *memory.Memory, now time.Time) *memory.Ruling {
	switch {
	case m == nil:
		return nil
	case v.Action == memory.Age:
		if !v.Sure || !canAge(m) {
			return nil
		}
		return memory.NewRuling(memory.Age, m.ID, "", memory.ByModel, now)
	case other == nil || other == m:
		return nil
	}
	action := v.Action
	switch {
	case !v.Sure, m.Reviewed && !other.Reviewed,
		action == memory.Replace && !other.LastSaid.After(m.LastSaid),
		action == memory.Merge && m.Type.Standing() && !other.Type.Standing():
		action = memory.Keep
	}
	if action == memory.Keep && m.LastSaid.After(other.LastSaid) {
		m, other = other, m // the older first, as the rules have it
	}
	return memory.NewRuling(action, m.ID, other.ID, memory.ByModel, now)
}

// isSettled reports whether an earlier ruling on the same pair excludes r. Only a
// keep that is in force can be overruled, and not by another keep.
func isSettled(r *memory.Ruling, earlier []*memory.Ruling) bool {
	return slices.ContainsFunc(earlier, func(e *memory.Ruling) bool {
		same := e.Memory == r.Memory && e.Other == r.Other
		swapped := e.Memory == r.Other && e.Other == r.Memory
		overruled := e.Action == memory.Keep && e.Undone.IsZero() && r.Action != memory.Keep
		return (same || swapped) && !overruled
	})
}
