package memory

import (
	"slices"
	"strings"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/taxonomy"
)

// An Action is what a change does. Its event's kind is "dream." and the action.
type Action string

// The actions. None of them loses a memory's text or sources.
const (
	Merge   Action = "merge"   // Memory joins Other
	Replace Action = "replace" // Other takes the place of Memory
	Keep    Action = "keep"    // the two may conflict, and both stay
	Age     Action = "age"     // Memory ranks lower until it is said again
)

// A Change is what a dream, the rules or an edit did to a memory, or to a pair of them.
//
// The rules' changes are there before a dream records them. Of those, only a
// replacement takes effect at once, so that a stale value is never recalled.
type Change struct {
	ID     string    `json:"id"`
	Action Action    `json:"action"`
	Memory string    `json:"memory_id"`
	Other  string    `json:"other_id,omitempty"`
	By     Author    `json:"by"`
	Reason string    `json:"reason,omitempty"`
	At     time.Time `json:"at"`
	// Key is the key of its event, or empty if no dream has recorded it yet.
	Key string `json:"key,omitempty"`
	// Undone is when it was taken back, or zero.
	Undone time.Time `json:"undone_at,omitzero"`
	// Edit says that the replacement is the user's rewording.
	Edit bool `json:"-"`

	otherWasInForce bool // before an edit
}

// NewChange returns a change that is not recorded yet. other is empty for [Age].
func NewChange(action Action, id, other string, by Author, at time.Time) *Change {
	return &Change{ID: changeID(action, id, other, at), Action: action, Memory: id, Other: other, By: by, At: at}
}

// Applied reports whether a change has been made, and not just proposed for the next dream.
func (c *Change) Applied() bool { return c.Key != "" || c.Action == Replace }

// Holds reports whether a change still describes its memories. Only such a one can be undone.
func (s *Store) Holds(c *Change) bool {
	m, other := s.byID[c.Memory], s.byID[c.Other]
	if m == nil || !c.Undone.IsZero() {
		return false
	}
	switch {
	case c.Action == Age:
		return m.Aged
	case c.Action == Replace:
		return m.Status == Replaced && m.Successor == c.Other
	case c.Action == Merge && c.Applied():
		return m.Status == Merged && m.Successor == c.Other
	}
	return m.Status == Live && other != nil && other.Status == Live
}

// ChangeEvent returns the event that records a change to a store's memories.
func ChangeEvent(s *Store, c *Change, now time.Time) adapters.Occurrence {
	o := eventAbout(s, c, taxonomy.Kind("dream."+c.Action), c.By, now)
	o.Data.Message = Tidy(c.Reason)
	return o
}

// UndoEvent returns the event that takes a change back. Unless that was an edit,
// the pair is then left alone until one of the two is forgotten.
func UndoEvent(s *Store, c *Change, by Author, now time.Time) adapters.Occurrence {
	o := eventAbout(s, c, taxonomy.DreamUndo, by, now)
	switch {
	case c.Edit:
		o.Data.Reason = editReason
	case s.WasForgotten(c.Other):
		o.Data.Reason = forgottenReason
	}
	return o
}

func eventAbout(s *Store, c *Change, kind taxonomy.Kind, by Author, now time.Time) adapters.Occurrence {
	m, other := s.Get(c.Memory), s.Get(c.Other)
	targets, at := m.SourceKeys, m.after(now)
	if other != nil {
		targets, at = slices.Concat(targets, other.SourceKeys), other.after(at)
	}
	o := NewEvent(kind, m.Project, at, targets, envelope.Memory{ID: c.Memory, Other: c.Other, Global: m.Global, By: string(by)})
	o.EventID = c.ID
	return o
}

// action returns the action of a recorded change, or "" for any other record.
func (rec *record) action() Action {
	switch rec.kind {
	case taxonomy.DreamMerge, taxonomy.DreamReplace, taxonomy.DreamKeep, taxonomy.DreamAge:
		return Action(strings.TrimPrefix(string(rec.kind), "dream."))
	default:
		return ""
	}
}

// An idPair is two ids in no order.
type idPair [2]string

func idPairOf(a, b string) idPair { return idPair{min(a, b), max(a, b)} }
