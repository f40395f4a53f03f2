package memory

import (
	"slices"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/taxonomy"
)

// RulingEvent returns the event for a ruling on a store's memories. It is dated when
// it is recorded.
func RulingEvent(s *Store, r *Ruling) adapters.Occurrence {
	o := eventAbout(s, r, taxonomy.Kind("dream."+r.Action), r.By, time.Time{})
	o.Data.Message = Tidy(r.Reason)
	return o
}

// UndoEvent returns the event that takes a ruling back. A pair is then left alone for good.
func UndoEvent(s *Store, r *Ruling, by Author, now time.Time) adapters.Occurrence {
	return eventAbout(s, r, taxonomy.DreamUndo, by, now)
}

func eventAbout(s *Store, r *Ruling, kind taxonomy.Kind, by Author, at time.Time) adapters.Occurrence {
	m := s.Get(r.Memory)
	targets := m.SourceKeys
	if other := s.Get(r.Other); other != nil {
		targets = slices.Concat(targets, other.SourceKeys)
	}
	o := NewEvent(kind, m.Project, at, targets, envelope.Memory{ID: r.Memory, Other: r.Other, Global: m.Global, By: string(by)})
	o.EventID = r.ID
	return o
}
