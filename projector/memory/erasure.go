package memory

import (
	"slices"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/projector/memory/recall"
	"github.com/hookledger/hookledger/taxonomy"
)

// Purged stands for the id of a successor that a purge has erased. The id itself
// is a hash of the text, and goes with it.
const Purged = "purged"

// keptReason is the reason on a memory.add that takes the place of an erased saying.
const keptReason = "kept"

// An Erasure is what purging some events does to the memories.
type Erasure struct {
	// Lost are the memories that go, the most recently said first.
	Lost []*Memory
	// Events must be recorded before anything is erased. They keep what is in force
	// through a purge by age, and what is not from coming back after any purge.
	Events []adapters.Occurrence
	// Spared are the keys, among those given, of events that must not be erased.
	Spared []string
}

// Erase works out what follows from erasing the events of some keys.
func (s *Store) Erase(gone map[string]bool, byAge bool, now time.Time) Erasure {
	var e Erasure
	stays := map[*note]bool{}
	for _, n := range s.notes {
		stays[n] = !gone[n.key]
	}
	if byAge {
		e.keepSayings(s, gone, stays)
		e.keepRulings(s, stays)
	}
	var after Store
	after.derive(slices.DeleteFunc(slices.Clone(s.notes), func(n *note) bool { return !stays[n] }), s.pairs)
	for _, m := range s.Memories {
		if after.Get(m.ID) == nil {
			e.Lost = append(e.Lost, m)
		}
	}
	for _, m := range after.Memories {
		e.Events = append(e.Events, s.holdBack(m, now)...)
	}
	return e
}

// keepSayings keeps every saying of the memories in force.
func (e *Erasure) keepSayings(s *Store, gone map[string]bool, stays map[*note]bool) {
	inForce := map[*note]bool{}
	for _, m := range s.Memories {
		for _, n := range m.sayings {
			inForce[n] = inForce[n] || m.Status == Live
		}
	}
	for _, n := range s.notes {
		if stays[n] || !inForce[n] {
			continue
		}
		stays[n] = true
		losesSource := slices.ContainsFunc(n.sources(), func(key string) bool { return gone[key] })
		if losesSource && !n.kept {
			e.Events = append(e.Events, n.keep())
		} else {
			e.Spared = append(e.Spared, n.key)
		}
	}
}

// keep returns the event that says the same without its turn. It names the turn's
// event and project, so that a purge of either still finds it.
func (n *note) keep() adapters.Occurrence {
	global, project := n.scope == recall.GlobalScope, recall.ProjectScope(n.storedScope)
	if global {
		project = n.project
	}
	o := Add(Proposal{Text: n.text, Type: n.typ, Project: project, Global: global, By: n.by, At: n.at, SourceKeys: n.sources()})
	o.Project, o.Data.Reason = project, keptReason
	o.EventID = keptReason + o.EventID
	return o
}

// keepRulings keeps those whose memories stay.
func (e *Erasure) keepRulings(s *Store, stays map[*note]bool) {
	said := map[string]bool{"": true, Purged: true}
	for _, n := range s.notes {
		if stays[n] && n.text != "" {
			said[n.id] = true
		}
	}
	for _, n := range s.notes {
		if !stays[n] && n.text == "" && n.ruling() != nil && said[n.id] && said[n.other] {
			stays[n] = true
			e.Spared = append(e.Spared, n.key)
		}
	}
}

// holdBack returns the events that keep a memory, as it would be after an erasure,
// as forgotten or replaced as it is in s.
func (s *Store) holdBack(m *Memory, now time.Time) []adapters.Occurrence {
	was := s.group(m.ID)
	switch {
	case m.Status == Merged:
		return nil // it goes with its group
	case was == nil:
		return m.Forget(now)
	case was.Status != Replaced || m.Status == Replaced:
		return nil
	}
	at := m.LastSaid
	if successor := s.speaking(was.Successor); successor != nil && successor.last().at.After(at) {
		at = successor.last().at
	}
	ruling := envelope.Memory{ID: m.ID, Other: Purged, Global: m.Global, By: string(ByRules)}
	o := NewEvent(taxonomy.DreamReplace, m.Project, at, m.SourceKeys, ruling)
	o.EventID = envelope.NewID(now) // an earlier one may have been purged
	return []adapters.Occurrence{o}
}
