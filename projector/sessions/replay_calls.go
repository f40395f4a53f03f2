package sessions

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/adapters/builtin"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/taxonomy"
)

// How long a call stays open. A result that comes later than that counts as a call of its own.
const (
	maxWaitingCalls  = 128
	maxAnsweredCalls = 16
	maxCallAge       = 4096 // in steps
)

// A call is a tool call's Step, with what a replay needs besides.
type call struct {
	Step
	Stream        stream
	Group         int // see state.CallGroup
	ArgumentsHash int64
	Files         []filePath
	// Presumed says that it counts as carried out even without a result.
	Presumed bool
	Effects  effects `json:",omitzero"`
}

func (c *Call) answered() bool { return c.ResultKey != "" }

// vetoed reports whether the veto stopped the call.
func (c *Call) vetoed() bool {
	return c.Veto.Rule != "" && c.Veto.Decision != envelope.Warn && c.Veto.Decision != envelope.Permit
}

func (c *Call) writes() bool { return c.Class == taxonomy.ClassWrite || c.Class == taxonomy.ClassEdit }

// succeeded reports whether the call did what it was to do, as far as is known.
func (c *call) succeeded() bool {
	if c.Outcome == "" {
		return c.Call.answered() || c.Presumed
	}
	return c.Outcome == envelope.OK
}

// counts returns what the call adds to its turn and session.
func (c *call) counts() Counts {
	counts := Counts{ToolCalls: 1, ToolMS: c.Call.DurationMS}
	switch c.Outcome {
	case envelope.Failed:
		counts.FailedCalls = 1
	case envelope.Denied:
		counts.DeniedCalls = 1
	}
	return counts
}

func (r *replay) beforeTool(e *event) {
	if r.LastKind != taxonomy.ToolBefore {
		r.CallGroup++
	}
	if r.callFromOtherStream(e) != nil {
		return
	}
	c := r.beginCall(e)
	r.noteEffects(c, e)
	if e.Veto.Rule != "" {
		c.Call.Veto = e.Veto
	}
	if c.Call.vetoed() {
		r.setOutcome(c, envelope.Denied, 0)
		r.numberedTurn(c.Turn).addErrors(excerpt(e.Veto.Reason, maxErrorLine))
	}
}

func (r *replay) afterTool(e *event) {
	c := cmp.Or(r.callAnsweredBy(e), r.callFromOtherStream(e))
	duration := e.DurationMS
	switch {
	case c == nil:
		c = r.beginCall(e)
	case c.Call.answered():
		duration = cmp.Or(c.Call.DurationMS, duration)
	case duration == 0 && c.Stream == e.Stream:
		if !c.Call.vetoed() {
			duration = max(e.At.UnixMilli()-c.At.UnixMilli(), 0)
		}
	}
	outcome := cmp.Or(e.Outcome, c.Outcome)
	if c.Call.vetoed() && outcome != envelope.OK { // to most hosts a denial is just an error
		outcome, duration = envelope.Denied, 0
	}
	if !c.Call.answered() {
		c.Call.ResultKey, c.Call.EndedAt = e.Key, e.At
	}
	setOnce(&c.Error, e.ErrorMessage)
	setOnce(&c.Call.Output, e.Output)
	if e.ExitCode.Valid {
		c.Call.ExitCode = new(e.ExitCode.Int64)
	}
	r.setOutcome(c, outcome, duration)
	r.noteEffects(c, e)

	t := r.numberedTurn(c.Turn)
	t.addErrors(e.ErrorLines)
	t.markActive(e)
}

// setOutcome sets how a call ended, in place of what was counted for it before.
func (r *replay) setOutcome(c *call, outcome envelope.Outcome, duration int64) {
	old := c.counts()
	c.Outcome, c.Call.DurationMS = outcome, duration
	c.Call.Changed = c.Call.writes() && c.succeeded()
	now := c.counts()
	r.count(r.numberedTurn(c.Turn), Counts{
		FailedCalls: now.FailedCalls - old.FailedCalls,
		DeniedCalls: now.DeniedCalls - old.DeniedCalls,
		ToolMS:      now.ToolMS - old.ToolMS,
	})
}

// callFromOtherStream returns the call that e is about, if another stream recorded it first.
func (r *replay) callFromOtherStream(e *event) *call {
	if e.CallID == "" {
		return nil
	}
	for _, c := range slices.Backward(r.OpenCalls) {
		if c.Call.ID == e.CallID && c.Stream != e.Stream && c.Turn == r.namedOrLastTurn(e).number() {
			return c
		}
	}
	return nil
}

// callAnsweredBy returns the waiting call that a tool.after answers, or nil.
//
// Ids may be missing or reused, so the arguments count as well. Among calls that
// are alike, the latest group wins, because an earlier call may have been
// refused in silence. Within a group they were parallel, and the first wins.
func (r *replay) callAnsweredBy(e *event) (best *call) {
	turn := r.namedOrLastTurn(e).number()
	bestMatch, hasIdenticalCall := noMatch, false
	for _, c := range r.OpenCalls {
		match := c.matchWith(e, turn)
		isLatest := c.Group == r.CallGroup
		if match == sameArguments && isLatest {
			hasIdenticalCall = true
		}
		if c.Call.answered() || match == noMatch {
			continue
		}
		// Another hook may have rewritten the arguments, but only of a call just made.
		if match == sameTool && (!isLatest || c.Call.vetoed()) {
			continue
		}
		if match > bestMatch || match == bestMatch && c.Group > best.Group {
			best, bestMatch = c, match
		}
	}
	if bestMatch == sameTool && hasIdenticalCall {
		return nil // two identical parallel calls, whose two tool.before looked like one
	}
	return best
}

// A callMatch says how well a result fits a call. A higher one fits better.
type callMatch int

const (
	noMatch callMatch = iota
	sameTool
	sameID
	sameArguments
)

// matchWith compares a call with a tool.after in a turn.
func (c *call) matchWith(e *event, turn int) callMatch {
	match := noMatch
	switch {
	case c.Call.ID != "" && e.CallID != "":
		if c.Call.ID == e.CallID {
			match = sameID
		}
	case c.Turn == turn && c.Subagent == e.Subagent && strings.EqualFold(c.Call.Name, e.Tool):
		if !c.Call.vetoed() || e.Outcome != envelope.OK {
			match = sameTool
		}
	}
	if match != noMatch && c.ArgumentsHash == e.ArgumentsHash {
		return sameArguments
	}
	return match
}

func (r *replay) beginCall(e *event) *call {
	t := r.findOrBeginTurn(e)
	c := &call{Step: r.nextStep(e, ToolCall, t), Stream: e.Stream, Group: r.CallGroup, ArgumentsHash: e.ArgumentsHash}
	c.Call = &Call{Name: e.Tool, Class: e.Class, ID: e.CallID, Command: e.Command, Paths: e.Paths, Input: e.Input}
	c.Effects.ResultDue = builtin.TraitsOf(r.Session.Agent).ExpectsResult(e.Stream.Via)
	c.Presumed = !c.Call.writes() || !c.Effects.ResultDue
	c.Call.Changed = c.Call.writes() && c.succeeded()
	for _, path := range e.Paths {
		c.Files = append(c.Files, locate(path, cmp.Or(e.Cwd, r.Session.Cwd), e.Worktree))
	}
	if t != nil {
		t.Commands.add(e.Command, c.Number)
		for i, file := range c.Files {
			t.Files.add(cmp.Or(file.InProject, e.Paths[i]))
		}
	}
	r.count(t, c.counts())
	r.closeOldCalls()
	r.OpenCalls = append(r.OpenCalls, c)
	r.calls = append(r.calls, c)
	return c
}

// closeOldCalls makes room for one more open call.
func (r *replay) closeOldCalls() {
	var waiting, answered int
	firstKept := len(r.OpenCalls)
	for _, c := range slices.Backward(r.OpenCalls) {
		var keep bool
		if c.Call.answered() {
			answered++
			keep = answered < maxAnsweredCalls
		} else {
			waiting++
			keep = waiting < maxWaitingCalls
		}
		if keep && r.Session.Steps-c.Number < maxCallAge {
			firstKept--
			r.OpenCalls[firstKept] = c
		}
	}
	r.OpenCalls = slices.Delete(r.OpenCalls, 0, firstKept)
}
