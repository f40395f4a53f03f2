package otlp

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/taxonomy"
)

// maxOpen bounds the spans that wait for an end. Past it the oldest is ended.
const maxOpen = 256

// unfinished is the outcome of a span whose end no host reported.
const unfinished envelope.Outcome = "unfinished"

type spanKind int

const (
	sessionSpan spanKind = iota // the root: an instant, since any session may be resumed
	turnSpan
	subagentSpan
	callSpan
	usageSpan // an instant, since hosts count tokens after the turn has ended
)

// A span is something that took time, and the events that tell of it.
type span struct {
	kind       spanKind
	id, parent string
	start, end time.Time
	outcome    envelope.Outcome
	model      string
	// first and last are the events that began and ended it, and may be one.
	first, last *event
	reply       *event // the latest message.assistant in a turn
}

// A tracer turns the events of one session, in order, into spans.
type tracer struct {
	open     []*span // oldest first
	denied   []*span // calls that have ended, of which some hosts send a tool.after all the same
	lastTurn *span
	model    *event // the latest to name one
	taken    map[string]int
	ids      map[string]bool
	ended    []*span
}

func newTracer() *tracer { return &tracer{taken: map[string]int{}, ids: map[string]bool{}} }

// take returns the spans that an event ends.
func (t *tracer) take(e *event) []*span {
	if _, again := t.taken[e.IdempotencyKey]; again {
		return nil
	}
	t.taken[e.IdempotencyKey] = len(t.taken)
	t.ended = nil
	if e.Routing.Model != "" && e.SubagentID == "" {
		t.model = e
	}
	if e.Seq == 1 {
		t.finish(t.begin(sessionSpan, e, nil), e, "")
	}
	switch e.Kind {
	case taxonomy.PromptSubmit:
		turn := t.turn()
		steersTurn := turn != nil && e.TurnID != "" && e.TurnID == turn.first.TurnID
		if e.SubagentID == "" && !steersTurn {
			t.abandon(turn)
			t.begin(turnSpan, e, nil)
		}
	case taxonomy.MessageAssistant:
		t.actor(e).reply = e
	case taxonomy.TurnEnd:
		if e.Data.Usage.Tokens() > 0 {
			t.finish(t.begin(usageSpan, e, t.usageOwner(e)), e, "")
		}
		t.finish(t.actor(e), e, e.Data.Outcome)
	case taxonomy.TurnUsage:
		t.finish(t.begin(usageSpan, e, t.usageOwner(e)), e, "")
	case taxonomy.SubagentStart:
		t.abandon(t.subagent(e))
		t.begin(subagentSpan, e, t.turn())
	case taxonomy.SubagentEnd:
		subagent := t.subagent(e)
		if subagent == nil {
			subagent = t.begin(subagentSpan, e, t.turn())
		}
		t.finish(subagent, e, e.Data.Outcome)
	case taxonomy.ToolBefore:
		call := t.begin(callSpan, e, t.actor(e))
		if e.Data.Veto.Decision == envelope.Deny {
			t.finish(call, e, envelope.Denied)
			t.denied = append(t.denied[max(len(t.denied)-maxOpen, 0):], call)
		}
	case taxonomy.ToolAfter:
		t.endCall(e)
	case taxonomy.SessionEnd:
		for len(t.open) > 0 {
			t.abandon(t.open[0])
		}
		t.denied, t.lastTurn = nil, nil
	default:
	}
	if len(t.open) > maxOpen {
		oldest := slices.IndexFunc(t.open, func(s *span) bool { return s.kind != turnSpan })
		t.abandon(t.open[max(oldest, 0)])
	}
	return t.ended
}

func latest(spans []*span, match func(*span) bool) *span {
	for _, s := range slices.Backward(spans) {
		if match(s) {
			return s
		}
	}
	return nil
}

func (t *tracer) turn() *span {
	return latest(t.open, func(s *span) bool { return s.kind == turnSpan })
}

func (t *tracer) subagent(e *event) *span {
	return latest(t.open, func(s *span) bool { return s.kind == subagentSpan && s.first.SubagentID == e.SubagentID })
}

// actor returns the open subagent or turn that an event belongs to, and begins
// one whose start was not seen.
func (t *tracer) actor(e *event) *span {
	kind, s := turnSpan, t.turn()
	if e.SubagentID != "" {
		kind, s = subagentSpan, t.subagent(e)
	} else if s != nil && !s.mayBeTurnOf(e) {
		t.abandon(s)
		s = nil
	}
	if s == nil {
		s = t.begin(kind, e, t.turn())
	}
	s.end = e.OccurredAt
	return s
}

// mayBeTurnOf reports whether s and e have the same turn id, or either has none.
func (s *span) mayBeTurnOf(e *event) bool {
	return e.TurnID == "" || s.first.TurnID == "" || e.TurnID == s.first.TurnID
}

// usageOwner returns the span that spent an event's tokens, which may have ended.
func (t *tracer) usageOwner(e *event) *span {
	if s := t.subagent(e); s != nil && e.SubagentID != "" {
		return s
	}
	if s := cmp.Or(t.turn(), t.lastTurn); s != nil && s.mayBeTurnOf(e) {
		return s
	}
	if e.TurnID != "" {
		return &span{id: spanID(e, taxonomy.TurnEnd, e.TurnID)}
	}
	return nil
}

func (t *tracer) endCall(e *event) {
	after := &e.Data.Tool
	sameTool := func(s *span) bool {
		before := &s.first.Data.Tool
		if before.CallID != "" && after.CallID != "" {
			return s.kind == callSpan && before.CallID == after.CallID
		}
		return s.kind == callSpan && s.first.SubagentID == e.SubagentID && strings.EqualFold(before.Name, after.Name)
	}
	sameCall := func(s *span) bool {
		return sameTool(s) && (after.CallID != "" || sameArguments(&s.first.Data.Tool, after))
	}
	call := latest(t.open, sameCall)
	if denied := latest(t.denied, sameCall); call == nil && denied != nil {
		t.denied = slices.DeleteFunc(t.denied, func(s *span) bool { return s == denied })
		return
	}
	call = cmp.Or(call, latest(t.open, sameTool))
	if call == nil {
		call = t.begin(callSpan, e, t.actor(e))
	}
	t.finish(call, e, after.Outcome)
	// The host's own measure leaves out the wait for the user's approval.
	if after.DurationMS > 0 {
		call.start = time.UnixMilli(call.end.UnixMilli() - after.DurationMS)
	}
}

func sameArguments(a, b *envelope.Tool) bool {
	return a.Command == b.Command && slices.Equal(a.Paths, b.Paths) && bytes.Equal(a.Input, b.Input)
}

// spanID returns the id that an envelope of a kind would carry in a turn.
func spanID(e *event, kind taxonomy.Kind, turnID string) string {
	sample := event{Agent: e.Agent, SessionID: e.SessionID, Kind: kind, TurnID: turnID}
	return envelope.NewTrace(&sample, "").SpanID
}

// begin opens a span. It has the envelope's span id where the host's ids give
// it one of its own, and otherwise one made from its first event's key.
func (t *tracer) begin(kind spanKind, e *event, parent *span) *span {
	s := &span{kind: kind, first: e, last: e, start: e.OccurredAt, end: e.OccurredAt, parent: spanID(e, taxonomy.SessionStart, "")}
	if parent != nil {
		s.parent = parent.id
	}
	switch {
	case kind == sessionSpan:
		s.id, s.parent = s.parent, ""
	case kind == turnSpan && e.TurnID != "":
		s.id = spanID(e, taxonomy.TurnEnd, e.TurnID)
	case kind == callSpan:
		s.id = envelope.NewTrace(e, "").SpanID
	}
	if s.id == "" || t.ids[s.id] {
		s.id = spanID(e, taxonomy.TurnEnd, e.IdempotencyKey+strconv.Itoa(int(kind)))
	}
	t.ids[s.id] = true
	t.open = append(t.open, s)
	return s
}

// finish ends a span with an event, and abandons the calls that it leaves open.
func (t *tracer) finish(s *span, e *event, outcome envelope.Outcome) {
	s.last, s.end, s.outcome = e, e.OccurredAt, outcome
	s.model = cmp.Or(e.Routing.Model, s.first.Routing.Model)
	if s.model == "" && t.model != nil && s.kind != subagentSpan {
		s.model = t.model.Routing.Model
	}
	t.open = slices.DeleteFunc(t.open, func(o *span) bool { return o == s })
	t.ended = append(t.ended, s)
	if s.kind == turnSpan {
		t.lastTurn, t.denied = s, nil
	}
	for _, o := range slices.Clone(t.open) {
		switch {
		case o.id == s.parent && e.OccurredAt.After(o.end):
			o.end = e.OccurredAt
		case o.parent == s.id && o.kind == callSpan:
			t.abandon(o)
		}
	}
}

// abandon ends a span, which may be nil, at the time of its latest event.
func (t *tracer) abandon(s *span) {
	if s != nil {
		end := s.end
		t.finish(s, s.first, unfinished)
		s.end = end
	}
}

// unfinished returns copies of the events from which a new tracer would come to
// the same state, as far as later spans depend on it.
func (t *tracer) unfinished(content bool) (events []*event) {
	// An event that is kept for one of its effects gets a kind that has no other.
	needed := map[*event]taxonomy.Kind{t.model: taxonomy.Notification}
	for _, s := range slices.Concat([]*span{t.lastTurn}, t.open, t.denied) { // parents before their calls
		if s == nil {
			continue
		}
		needed[s.reply], needed[s.first] = taxonomy.MessageAssistant, s.first.Kind
		if s.kind != callSpan && (s.first.Kind == taxonomy.ToolBefore || s.first.Kind == taxonomy.ToolAfter) {
			needed[s.first] = taxonomy.MessageAssistant
		}
		if s.last != s.first {
			needed[s.last] = s.last.Kind
		}
	}
	delete(needed, nil)
	byArrival := func(a, b *event) int { return t.taken[a.IdempotencyKey] - t.taken[b.IdempotencyKey] }
	for _, e := range slices.SortedFunc(maps.Keys(needed), byArrival) {
		kept := *e
		kept.Kind = needed[e]
		kept.Raw, kept.Data.Tool.Output = nil, ""
		if !content {
			kept.Data.Prompt, kept.Data.Response = "", ""
		}
		// Its strings are parts of one line, which they would keep in memory whole.
		if line, err := kept.MarshalJSON(); err == nil && kept.UnmarshalJSON(line) == nil {
			events = append(events, &kept)
		}
	}
	return events
}
