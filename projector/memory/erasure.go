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

// keptReason is the reason on a memory.add that takes the place of an erased mention.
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
func (s *Store) Erase(erased map[string]bool, byAge bool, now time.Time) Erasure {
	var e Erasure
	survives := map[*record]bool{}
	for _, rec := range s.records {
		survives[rec] = !erased[rec.key]
	}
	if byAge {
		e.keepMentions(s, erased, survives)
		e.keepRulings(s, survives)
	}
	var after Store
	after.derive(slices.DeleteFunc(slices.Clone(s.records), func(rec *record) bool { return !survives[rec] }), s.pairs)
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
	inForce := map[*record]bool{}
	for _, m := range s.Memories {
		for _, rec := range m.mentions {
			inForce[rec] = inForce[rec] || m.Status == Live
		}
	}
	for _, rec := range s.records {
		if survives[rec] || !inForce[rec] {
			continue
		}
		survives[rec] = true
		losesSource := slices.ContainsFunc(rec.sources(), func(key string) bool { return erased[key] })
		if losesSource && !rec.kept {
			e.Events = append(e.Events, rec.keep())
		} else {
			e.Spared = append(e.Spared, rec.key)
		}
	}
}

// keep returns the event that says the same without its turn. It names the turn's
// event and project, so that a purge of either still finds it.
func (rec *record) keep() adapters.Occurrence {
	global, project := rec.scope == recall.GlobalScope, recall.ProjectOf(rec.storedScope)
	if global {
		project = rec.project
	}
	o := Add(Proposal{Text: rec.text, Type: rec.typ, Project: project, Global: global, By: rec.by, At: rec.at, SourceKeys: rec.sources()})
	o.Project, o.Data.Reason = project, keptReason
	o.EventID = keptReason + o.EventID
	return o
}

// keepRulings keeps the rulings whose memories survive.
func (e *Erasure) keepRulings(s *Store, survives map[*record]bool) {
	known := map[string]bool{"": true, Purged: true}
	for _, rec := range s.records {
		if survives[rec] && rec.isMention() {
			known[rec.id] = true
		}
	}
	for _, rec := range s.records {
		isErasedRuling := !survives[rec] && !rec.isMention() && rec.ruling() != nil
		if isErasedRuling && known[rec.id] && known[rec.other] {
			survives[rec] = true
			e.Spared = append(e.Spared, rec.key)
		}
	}
}

// preserveStatus returns the events that keep a memory, as it would be after an erasure,
// as forgotten or replaced as it is in s.
func (s *Store) preserveStatus(m *Memory, now time.Time) []adapters.Occurrence {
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
	if successor := s.replacer(was.Successor); successor != nil && successor.last().at.After(at) {
		at = successor.last().at
	}
	ruling := envelope.Memory{ID: m.ID, Other: Purged, Global: m.Global, By: string(ByRules)}
	o := NewEvent(taxonomy.DreamReplace, m.Project, at, m.SourceKeys, ruling)
	o.EventID = envelope.NewID(now) // an earlier one may have been purged
	return []adapters.Occurrence{o}
}
