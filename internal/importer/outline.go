package importer

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/taxonomy"
)

// An outline is enough of a thread's events to compare it with another thread.
type outline struct {
	thread
	steps []step // in order of time, once sorted

	moments map[kindAt]bool
	ids     map[stepID]bool
	// What the session's start says of it.
	forkedFrom      string
	isFork, isFresh bool
}

// A step is one event of an outline.
type step struct {
	kindAt
	id stepID
}

// A stepID is what a copy of an event has in common with it, besides its time.
// Its name is empty if there is nothing.
type stepID struct {
	kind taxonomy.Kind
	name string
}

func newOutline(t thread) *outline {
	return &outline{thread: t, moments: map[kindAt]bool{}, ids: map[stepID]bool{}}
}

func momentOf(e *event) kindAt { return kindAt{e.Kind, e.OccurredAt.UnixMilli()} }

// add takes an event of the thread. One may come twice: stored, and from its transcript.
func (o *outline) add(e *event) {
	if e.Kind == taxonomy.SessionStart {
		o.forkedFrom = cmp.Or(o.forkedFrom, strings.Clone(e.Data.ForkedFrom))
		o.isFork = o.isFork || e.Data.Reason == "fork"
		o.isFresh = o.isFresh || e.Data.Reason == "startup"
		return
	}
	kind := taxonomy.Kind(strings.Clone(string(e.Kind)))
	if kind == taxonomy.SubagentStart {
		kind = taxonomy.PromptSubmit // which is what its parent has it as
	}
	s := step{kindAt{kind, e.OccurredAt.UnixMilli()}, stepID{kind, strings.Clone(cmp.Or(e.Data.ResponseID, e.Data.Tool.CallID))}}
	if e.Data.Prompt != "" && kind == taxonomy.PromptSubmit {
		s.id.name = signatureOf(e).head
	}
	if s.id.name != "" {
		o.ids[s.id] = true
	}
	if e.Via == envelope.ViaHistory { // a hook has other times
		o.moments[s.kindAt] = true
		o.steps = append(o.steps, s)
	}
}

// sort puts the steps in order. Of two for one moment it keeps the one with an id.
func (o *outline) sort() {
	slices.SortFunc(o.steps, func(a, b step) int {
		return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.kind, b.kind), cmp.Compare(b.id.name, a.id.name))
	})
	o.steps = slices.CompactFunc(o.steps, func(a, b step) bool { return a.kindAt == b.kindAt })
}

// shares reports whether another thread has one of o's steps too.
func (o *outline) shares(s step, other *outline) bool {
	switch s.kind {
	case taxonomy.TurnUsage:
		return other.moments[s.kindAt] || o.sessionName == other.sessionName && other.ids[s.id]
	case taxonomy.ToolAfter:
		return other.moments[s.kindAt] || other.ids[stepID{taxonomy.ToolBefore, s.id.name}]
	default:
		return other.moments[s.kindAt]
	}
}

// sharedRuns returns the runs of o's steps that another thread has too. A run lies
// between two responses of o's own, and has at least one that is not.
func (o *outline) sharedRuns(other *outline) (runs [][]step) {
	first, last, hasResponse := -1, -1, false
	endRun := func() {
		if hasResponse {
			runs = append(runs, o.steps[first:last+1])
		}
		first, hasResponse = -1, false
	}
	for i, s := range o.steps {
		shared := o.shares(s, other)
		if s.kind == taxonomy.TurnUsage && !shared {
			endRun()
			continue
		}
		// The other may have the prompt only from a hook, with another time.
		opensRun := shared || s.kind == taxonomy.PromptSubmit && other.ids[s.id]
		if first < 0 && opensRun {
			first = i
		}
		if shared {
			last, hasResponse = i, hasResponse || s.kind == taxonomy.TurnUsage
		}
	}
	endRun()
	return runs
}

// isCopyOf decides which of two threads with common responses copied the other.
// Where nothing tells, it is o.
func (o *outline) isCopyOf(other *outline) bool {
	switch {
	case o.subagent == "" && other.subagent != "":
		return false
	case o.subagent != "" && other.subagent == "":
		return true
	case o.forkedFrom == other.id, other.isFresh:
		return true
	case other.forkedFrom == o.id, o.isFresh:
		return false
	}
	ownFirst, othersFirst := o.firstOwnResponse(other), other.firstOwnResponse(o)
	// A copy may lack the start of its original, but has nothing before it.
	if o.beginsWith(ownFirst) != other.beginsWith(othersFirst) {
		return other.beginsWith(othersFirst)
	}
	if o.isFork != other.isFork {
		return o.isFork
	}
	// The original usually stops where it is copied, or else goes on first.
	return !ownFirst.Before(othersFirst)
}

// firstOwnResponse returns the time of the first response that another thread lacks, or zero.
func (o *outline) firstOwnResponse(other *outline) time.Time {
	for _, s := range o.steps {
		if s.kind == taxonomy.TurnUsage && !o.shares(s, other) {
			return time.UnixMilli(s.at)
		}
	}
	return time.Time{}
}

// beginsWith reports whether the thread's first response has a time.
func (o *outline) beginsWith(at time.Time) bool {
	i := slices.IndexFunc(o.steps, func(s step) bool { return s.kind == taxonomy.TurnUsage })
	return i >= 0 && o.steps[i].at == at.UnixMilli()
}
