// Package ruling makes decisions about memories, and the events that record them
// and take them back.
package ruling

import (
	"slices"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/memory/change"
	"github.com/hookledger/hookledger/projector/memory"
	"github.com/hookledger/hookledger/taxonomy"
)

// New returns a ruling that is not recorded yet. other is empty for memory.Age.
func New(action memory.Action, id, other string, by memory.Author, at time.Time) *memory.Ruling {
	return &memory.Ruling{ID: change.RulingID(string(action), id, other, at), Action: action, Memory: id, Other: other, By: by, At: at}
}

// Record returns the event for a ruling on a store's memories. It is dated when
// it is recorded.
func Record(s *memory.Store, r *memory.Ruling) adapters.Occurrence {
	o := event(s, r, taxonomy.Kind("dream."+r.Action), r.By, time.Time{})
	o.Data.Message = change.Tidy(r.Reason)
	return o
}

// Undo returns the event that takes a ruling back. A pair is then left alone for good.
func Undo(s *memory.Store, r *memory.Ruling, by memory.Author, now time.Time) adapters.Occurrence {
	return event(s, r, taxonomy.DreamUndo, by, now)
}

func event(s *memory.Store, r *memory.Ruling, kind taxonomy.Kind, by memory.Author, at time.Time) adapters.Occurrence {
	m := s.Get(r.Memory)
	targets := m.SourceKeys
	if other := s.Get(r.Other); other != nil {
		targets = slices.Concat(targets, other.SourceKeys)
	}
	o := change.Event(kind, m.Project, at, targets, envelope.Memory{ID: r.Memory, Other: r.Other, Global: m.Global, By: string(by)})
	o.EventID = r.ID
	return o
}
