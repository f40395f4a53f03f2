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
func (s *Store) Erase(erased map[string]bool, byAge bool, now time.Time) Erasure {
	var e Erasure
	survives := map[*record]bool{}
	for _, rec := range s.records {
		survives[rec] = !erased[rec.key]
	}
	if byAge {
		e.keepMentions(s, erased, survives)
		e.keepChanges(s, survives)
	}
	var left []*record
	for _, rec := range s.records {
		if survives[rec] {
			left = append(left, rec)
		}
	}
	var after Store
	after.derive(left, s.relations)
	for _, m := range s.Memories {
		if after.Get(m.ID) == nil {
			e.Lost = append(e.Lost, m)
		}
	}
	for _, m := range after.Memories {
		e.Events = append(e.Events, s.preserveStatus(m, now)...)
	}
	return e
}

// keepMentions keeps every mention of the memories in force.
func (e *Erasure) keepMentions(s *Store, erased map[string]bool, survives map[*record]bool) {
	for _, m := range slices.Backward(s.Memories) {
		if s.head(m.ID).Status != Live {
			continue
		}
		for _, rec := range m.own {
			if survives[rec] {
				continue
			}
			losesSource := slices.ContainsFunc(rec.sources(), func(key string) bool { return erased[key] })
			if losesSource && !rec.isKept() {
				e.Events = append(e.Events, m.keep(rec))
			} else {
				e.Spared = append(e.Spared, rec.key)
			}
			survives[rec] = true
		}
	}
}

// keep returns the event that says the same as a mention, without its turn. It names
// the turn's event and project, so that a purge of either still finds it.
func (m *Memory) keep(rec *record) adapters.Occurrence {
	p := Proposal{
		Text: rec.text, Type: rec.typ, Project: recall.ProjectOf(rec.storedScope), Global: m.Global,
		By: rec.by, At: rec.at, SourceKeys: rec.sources(), Rewords: rec.rewordedID(),
	}
	if rec.id != m.ID { // it was said in other words
		p.Text, p.Type = m.Text, m.Type
	}
	if m.By == ByModel && rec.by == ByRules && rec.id != m.ID { // the words are the model's
		p.By, p.Rewords = ByModel, rec.id
	}
	if m.Global {
		p.Project = rec.project
	}
	o := Add(p)
	o.Project, o.Data.Reason, o.Data.Memory.Fingerprint = p.Project, keptReason, rec.fingerprint
	if p.By == ByRules {
		o.Data.Reason = keptInForce
	}
	o.EventID = keptReason + o.EventID
	return o
}

// keepChanges keeps the recorded changes whose memories survive.
func (e *Erasure) keepChanges(s *Store, survives map[*record]bool) {
	known := map[string]bool{"": true, Purged: true}
	for _, rec := range s.records {
		if survives[rec] && rec.isMention() {
			known[rec.id] = true
		}
	}
	for _, rec := range s.records {
		isErasedChange := !survives[rec] && rec.action() != ""
		if isErasedChange && known[rec.id] && known[rec.other] {
			survives[rec] = true
			e.Spared = append(e.Spared, rec.key)
		}
	}
}

// preserveStatus returns the events that keep an erasure from bringing a memory back, or replacing one.
// m is the memory as it would be after the erasure, and s the store before it.
func (s *Store) preserveStatus(m *Memory, now time.Time) []adapters.Occurrence {
	was := s.head(m.ID)
	switch {
	case m.Status == Merged:
		return nil // it goes with its group
	case s.rejected[m.ID] && was == nil:
		return m.Reject(now)
	case was == nil:
		return m.Forget(now)
	case was.ID == m.ID && was.Status == Live && m.Status == Replaced:
		// What brought it back is erased, such as an edit of the memory that had replaced it.
		o := NewEvent(taxonomy.DreamUndo, m.Project, m.after(now), nil,
			envelope.Memory{ID: m.ID, Other: m.Successor, Global: m.Global, By: string(ByRules)})
		o.Data.Reason = keptReason
		return []adapters.Occurrence{o}
	}
	comesIntoForce := m.Status == Live && was.Status != Live
	comesBack := m.isCurrent() && !was.isCurrent()
	if !comesIntoForce && !comesBack {
		return nil
	}
	replaced := envelope.Memory{ID: m.ID, Other: Purged, Global: m.Global, By: string(ByRules)}
	o := NewEvent(taxonomy.DreamReplace, m.Project, m.after(now), m.SourceKeys, replaced)
	o.EventID = envelope.NewID(now) // an earlier one may have been purged
	return []adapters.Occurrence{o}
}
