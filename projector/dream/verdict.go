package dream

import (
	"slices"
	"time"

	"github.com/hookledger/hookledger/projector/memory"
)

// A verdict is a change as the model gives it.
type verdict struct {
	Action        memory.Action
	Memory, Other string
	Sure          bool
}

// Changes returns those in a model's reply that may be made on the store as it
// is now. They are about memories that were shown, and change no text. Where the
// model is unsure, or would hide what the user added or accepted, both stay.
// A reply that does not fit the schema gives model.ErrBadReply.
func (q *Question) Changes(s *memory.Store, reply string, now time.Time) (changes []*memory.Change, err error) {
	var got struct {
		Changes []verdict `json:"rulings"`
	}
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
	for _, v := range got.Changes {
		c := v.change(shown(v.Memory), shown(v.Other), now)
		if c == nil || isSettled(c, s.Changes) || isSettled(c, changes) {
			continue
		}
		if c.Action == memory.Merge || c.Action == memory.Replace {
			if successors[c.Memory] {
				continue
			}
			hidden[c.Memory], successors[c.Other] = true, true
		}
		changes = append(changes, c)
	}
	return changes, nil
}

// change returns what may be made of a verdict, or nil.
func (v verdict) change(m, other *memory.Memory, now time.Time) *memory.Change {
	switch {
	case m == nil:
		return nil
	case v.Action == memory.Age:
		if !v.Sure || !canAge(m) {
			return nil
		}
		return memory.NewChange(memory.Age, m.ID, "", memory.ByModel, now)
	case other == nil || other == m:
		return nil
	}
	action := v.Action
	switch {
	case !v.Sure, m.Reviewed && !other.Reviewed,
		action == memory.Replace && !other.LastSaid.After(m.LastSaid),
		action == memory.Merge && m.Standing() && !other.Standing():
		action = memory.Keep
	}
	if action == memory.Keep && m.LastSaid.After(other.LastSaid) {
		m, other = other, m // the older first, as the rules have it
	}
	return memory.NewChange(action, m.ID, other.ID, memory.ByModel, now)
}

// isSettled reports whether an earlier change on the same pair excludes c. Only a
// keep that is in force can be overruled, and not by another keep.
func isSettled(c *memory.Change, earlier []*memory.Change) bool {
	return slices.ContainsFunc(earlier, func(e *memory.Change) bool {
		same := e.Memory == c.Memory && e.Other == c.Other
		swapped := e.Memory == c.Other && e.Other == c.Memory
		overruled := e.Action == memory.Keep && e.Undone.IsZero() && c.Action != memory.Keep
		return (same || swapped) && !overruled
	})
}
