package memory

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/projector/memory/recall"
	"github.com/hookledger/hookledger/projector/memory/statement"
	"github.com/hookledger/hookledger/taxonomy"
)

// The values of data.reason.
const (
	clearAll       = "all"      // on a memory.clear of every project
	rejectedReason = "rejected" // on a memory.forget of a suggestion
	// A dream.undo with either of these keeps no pair apart. It says so itself, as a purge may erase the other memory.
	editReason      = "edit"      // it undoes an edit
	forgottenReason = "forgotten" // the other memory is forgotten
	// A memory.add with either of these takes the place of a mention that a purge by age has
	// erased. What the rules found is in force with the second, and is judged anew with the first.
	keptReason  = "kept"
	keptInForce = "kept_in_force"
)

// A Proposal is a memory that someone puts forward.
type Proposal struct {
	Text string
	// Type may be empty, and is then inferred from the text.
	Type    Type
	Project string
	Global  bool
	By      Author
	// At is when it was said. For a model's proposal that is the time of its source.
	At time.Time
	// SourceKeys are the events that it comes from. Purging one of them erases it.
	SourceKeys []string
	// Rewords is, in a model's proposal, the id of the suggestion that it takes the place of.
	Rewords string
}

// ID returns the id of the memory that the proposal is about.
func (p Proposal) ID() string { return idOf(recall.ScopeOf(p.Project, p.Global), Tidy(p.Text)) }

// Add returns the event that adds a memory.
func Add(p Proposal) adapters.Occurrence {
	if p.Global {
		p.Project = ""
	}
	text := Tidy(p.Text)
	if p.By == ByUser {
		p.Type = cmp.Or(p.Type, Type(statement.Classify(text)))
	}
	o := NewEvent(taxonomy.MemoryAdd, p.Project, p.At, p.SourceKeys,
		envelope.Memory{Type: string(p.Type), Text: text, Global: p.Global, By: string(p.By), Other: p.Rewords})
	o.EventID = IDOf(append([]string{recall.ScopeOf(p.Project, p.Global), text, string(p.Type), string(p.By)}, p.SourceKeys...)...)
	return o
}

// Edit returns the event that puts the user's wording, type or both in the place of a memory's.
func (m *Memory) Edit(text string, typ Type, now time.Time) adapters.Occurrence {
	o := Add(Proposal{
		Text: cmp.Or(text, m.Text), Type: cmp.Or(typ, m.Type), Project: m.Project, Global: m.Global,
		By: ByUser, At: m.after(now), SourceKeys: m.SourceKeys,
	})
	o.Data.Memory.Other, o.Data.Memory.Fingerprint = m.ID, m.lessonFingerprint()
	return o
}

// Accept returns the event that approves a memory.
func (m *Memory) Accept(now time.Time) adapters.Occurrence {
	// With its fingerprint, a lesson lapses again when its command next works.
	accepted := envelope.Memory{ID: m.ID, Type: string(m.Type), Global: m.Global, By: string(ByUser), Fingerprint: m.lessonFingerprint()}
	return NewEvent(taxonomy.MemoryAccept, m.Project, m.after(now), m.SourceKeys, accepted)
}

// after returns now, unless a clock that was ahead has dated the memory's last event later.
func (m *Memory) after(now time.Time) time.Time {
	next := m.changedAt.Add(time.Millisecond)
	if next.After(now) {
		return next
	}
	return now
}

// Forget returns the events that take back a memory, and those that were merged
// into it. They hold none of its text.
func (m *Memory) Forget(now time.Time) (events []adapters.Occurrence) {
	indexByID := map[string]int{}
	isHistory := m.Status == Replaced || m.Status == Retracted
	for _, rec := range slices.Backward(m.mentions) {
		if isHistory && rec.id != m.ID {
			continue // those words counted for this memory once, and may be in force by themselves now
		}
		i, seen := indexByID[rec.id]
		if !seen {
			i = len(events)
			indexByID[rec.id] = i
			events = append(events, NewEvent(taxonomy.MemoryForget, m.Project, now, nil,
				envelope.Memory{ID: rec.id, Global: m.Global, By: string(ByUser), Fingerprint: Fingerprint(rec.text)}))
		}
		targets := &events[i].Data.Targets
		if len(*targets) < MaxTargets {
			*targets = append(*targets, rec.sources()...)
		}
	}
	return events
}

// Reject is Forget for a suggestion, which is then not suggested again.
func (m *Memory) Reject(now time.Time) []adapters.Occurrence {
	events := m.Forget(now)
	for i := range events {
		events[i].Data.Reason = rejectedReason
	}
	return events
}

// Clear returns the events that take back all that was said until now in a
// project, or with global all that was said to hold everywhere.
func (s *Store) Clear(project string, global bool, now time.Time) []adapters.Occurrence {
	if global {
		project = ""
	}
	selected := func(m *Memory) bool { return m.Global == global && m.Project == project }
	return append(slices.Concat(s.forgetFutureDated(now, selected), s.forgetRenamed(now, selected)),
		NewEvent(taxonomy.MemoryClear, project, now, nil, envelope.Memory{Global: global, By: string(ByUser)}))
}

// ClearAll is Clear for every project and the global memories at once.
func (s *Store) ClearAll(now time.Time) []adapters.Occurrence {
	o := NewEvent(taxonomy.MemoryClear, "", now, nil, envelope.Memory{By: string(ByUser)})
	o.Data.Reason, o.EventID = clearAll, clearAll
	return append(s.forgetFutureDated(now, func(*Memory) bool { return true }), o)
}

// forgetFutureDated forgets the memories that a wrong clock has put beyond the reach of a clear.
func (s *Store) forgetFutureDated(now time.Time, selected func(*Memory) bool) (events []adapters.Occurrence) {
	for _, m := range s.Memories {
		if selected(m) && m.Status != Merged && m.LastSaid.After(now) {
			events = append(events, m.Forget(now)...)
		}
	}
	return events
}

// MaxTargets keeps an event well inside a line.
const MaxTargets = 5000

// NewEvent returns an event of the memory or dream family. With the zero time it is
// dated when it is recorded.
func NewEvent(kind taxonomy.Kind, project string, at time.Time, targets []string, m envelope.Memory) adapters.Occurrence {
	family, _, _ := strings.Cut(string(kind), ".")
	return adapters.Occurrence{
		Agent: taxonomy.Product, Kind: kind, SessionID: family, Project: project, Time: at,
		EventID: cmp.Or(m.ID, IDOf(recall.ScopeOf(project, m.Global))),
		Data:    envelope.Data{Memory: m, Targets: lastN(targets, MaxTargets)},
	}
}

// SummaryEvent returns the event that gives a session a summary, in the place of the
// one that rules make. The latest counts.
func SummaryEvent(project, sessionID, text, by string, sourceKeys []string) adapters.Occurrence {
	o := NewEvent(taxonomy.MemorySummary, project, time.Time{}, sourceKeys, envelope.Memory{Text: Tidy(text), By: by})
	o.SessionID, o.EventID = sessionID, IDOf(sourceKeys...)
	return o
}
