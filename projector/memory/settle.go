package memory

import (
	"slices"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/taxonomy"
)

// A model that reads a turn settles what the rules suggested from it. What it keeps, it adds in
// its own words, naming the suggestion in Proposal.Rewords; the two are then one memory.
// The turn's other suggestions lapse, and can still be accepted.

// dismissedReason is data.reason on a memory.suggest that ends the offer of its target's suggestions.
const dismissedReason = "dismissed"

// Dismiss returns the event by which a model lets the suggestions in a turn lapse.
func Dismiss(project, turnKey string) adapters.Occurrence {
	o := NewEvent(taxonomy.MemorySuggest, project, time.Time{}, []string{turnKey}, envelope.Memory{By: string(ByModel)})
	o.EventID, o.Data.Reason = dismissedReason+turnKey, dismissedReason
	return o
}

// IsDecided reports whether a suggestion has left review other than by lapsing: it has come into force,
// or was edited, rejected, retracted or replaced. A model then has no say in it.
func (s *Store) IsDecided(id string) bool {
	m := s.Get(id)
	if m == nil {
		return s.WasForgotten(id)
	}
	return !m.Suggested()
}

// RewordedFrom returns the ids of the suggestions that a model has made into a memory, in no order.
func (s *Store) RewordedFrom(m *Memory) (ids []string) {
	for suggestion, id := range s.rewordedAs {
		if id == m.ID {
			ids = append(ids, suggestion)
		}
	}
	return ids
}

// rewordedID returns the suggestion that a model's mention puts in other words, or "".
func (rec *record) rewordedID() string {
	if rec.by != ByModel || rec.other == rec.id {
		return ""
	}
	return rec.other
}

// absorb makes a model's memory one with the suggestion that it rewords. It takes over
// the suggestion's mentions, and whatever names the suggestion from then on.
func (r *replay) absorb(m *Memory, rec *record) {
	id := rec.rewordedID()
	suggestion := r.byID[id]
	isOpen := suggestion == nil || suggestion != m && suggestion.Status == Pending
	if id == "" || !isOpen {
		return
	}
	r.rewordedAs[id] = m.ID
	if suggestion != nil {
		m.own = slices.Concat(m.own, suggestion.own)
		delete(r.byID, id)
	}
}
