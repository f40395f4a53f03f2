package sessions

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/adapters/builtin"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/taxonomy"
)

// How long the fold remembers a call. A result that comes later than that
// counts as a call of its own.
const (
	maxWaitingCalls  = 128
	maxAnsweredCalls = 16
	maxCallAge       = 4096 // in steps
)

// A call is a tool call that may still change.
type call struct {
	Step, Turn, Wave int
	Stream           stream
	ID, Subagent     string
	Tool, Model      string
	Arguments        int64
	Time             int64

	Answered bool // it has had a tool.after
	Vetoed   bool
	Outcome  envelope.Outcome
	Duration int64

	// Files are those that it names, and Writes says that it is to change them.
	// Presumed says that it counts as carried out even without a result, and
	// Counted that its files are counted at present.
	Files                     []fileKey
	Writes, Presumed, Counted bool

	// What a Denial says of it.
	Subject, Rule, Reason string

	shown *Step
}

func (s *fold) beforeTool(f *fact) {
	if s.Kind != taxonomy.ToolBefore {
		s.Wave++
	}
	if s.callFromOtherStream(f) != nil {
		return
	}
	c := s.beginCall(f)
	if c.shown != nil && f.rule != "" {
		c.shown.Call.Veto = envelope.Veto{Rule: f.rule, Decision: f.decision, Reason: f.ruleReason}
	}
	c.Vetoed = f.vetoed()
	if c.Vetoed {
		c.Rule, c.Reason = f.rule, excerpt(f.ruleReason, maxExcerpt)
		s.setOutcome(c, envelope.Denied, 0)
		s.turnNumbered(c.Turn).addErrors(excerpt(f.ruleReason, maxErrorLine))
	}
	s.countFiles(c)
}

func (s *fold) afterTool(f *fact) {
	c := cmp.Or(s.waitingFor(f), s.callFromOtherStream(f))
	duration := f.spent.ToolMS
	switch {
	case c == nil:
		c = s.beginCall(f)
	case c.Answered:
		duration = cmp.Or(c.Duration, duration)
	case duration == 0 && c.Stream == f.stream && !c.Vetoed:
		duration = max(f.time-c.Time, 0)
	}
	outcome := cmp.Or(f.outcome, c.Outcome)
	if c.Vetoed && outcome != envelope.OK { // to most hosts a denial is just an error
		outcome, duration = envelope.Denied, 0
	}
	c.Answered = true
	if outcome == envelope.Denied {
		c.Reason = cmp.Or(c.Reason, f.failure, f.output)
	}
	s.setOutcome(c, outcome, duration)
	s.countFiles(c)
	t := s.turnNumbered(c.Turn)
	t.addErrors(f.errorLines)
	t.markActive(f)
	if step := c.shown; step != nil {
		step.Error, step.Call.Output = cmp.Or(step.Error, f.failure), cmp.Or(step.Call.Output, f.output)
		if step.Call.ResultKey == "" {
			step.Call.ResultKey, step.Call.EndedAt = f.key, fromMillis(f.time)
		}
		if f.exited != 0 {
			step.Call.ExitCode = new(f.exitCode)
		}
	}
}

// callFromOtherStream returns the call that f is about, if another stream recorded it first.
func (s *fold) callFromOtherStream(f *fact) *call {
	if f.callID == "" {
		return nil
	}
	for _, c := range slices.Backward(s.Calls) {
		if c.ID == f.callID && c.Stream != f.stream && c.Turn == s.knownTurn(f).number() {
			return c
		}
	}
	return nil
}

// waitingFor returns the call that a tool.after answers, or nil.
//
// Ids may be missing or reused, so the arguments count as well. Among calls that
// are alike, the latest wave wins, because an earlier call may have been
// refused in silence. Within a wave they were parallel, and the first wins.
func (s *fold) waitingFor(f *fact) (best *call) {
	turn := s.knownTurn(f).number()
	bestMatch, hasTwin := noMatch, false
	for _, c := range s.Calls {
		match := c.matchWith(f, turn)
		if match == sameArguments && c.Wave == s.Wave {
			hasTwin = true
		}
		if c.Answered || match == noMatch {
			continue
		}
		// Another hook may have rewritten the arguments, but only of a call just made.
		if match == sameTool && (c.Wave != s.Wave || c.Vetoed) {
			continue
		}
		if match > bestMatch || match == bestMatch && c.Wave > best.Wave {
			best, bestMatch = c, match
		}
	}
	if bestMatch == sameTool && hasTwin {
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
func (c *call) matchWith(f *fact, turn int) callMatch {
	match := noMatch
	switch {
	case c.ID != "" && f.callID != "":
		if c.ID == f.callID {
			match = sameID
		}
	case c.Turn == turn && c.Subagent == f.subagent && strings.EqualFold(c.Tool, f.tool):
		if !c.Vetoed || f.outcome != envelope.OK {
			match = sameTool
		}
	}
	if match != noMatch && c.Arguments == f.arguments {
		return sameArguments
	}
	return match
}

func (s *fold) beginCall(f *fact) *call {
	t := s.workTurn(f)
	step := s.step(f, ToolCall, t, "")
	c := &call{
		Step: s.Session.Steps, Turn: t.number(), Wave: s.Wave, Stream: f.stream, ID: f.callID, Subagent: f.subagent,
		Tool: f.tool, Model: s.model(f), Arguments: f.arguments, Time: f.time, shown: step,
		Subject: excerpt(cmp.Or(f.command, strings.ReplaceAll(f.paths, pathSeparator, " "), f.input), maxSubject),
	}
	s.pruneCalls()
	s.Calls = append(s.Calls, c)
	s.count(t, c.occasion(), &Counts{ToolCalls: 1})

	paths := f.pathList()
	if step != nil {
		step.Call = &Call{Name: f.tool, Class: f.class, ID: f.callID, Command: f.command, Paths: paths, Input: f.input}
	}
	c.Writes = f.class == taxonomy.ClassWrite || f.class == taxonomy.ClassEdit
	c.Presumed = !c.Writes || !builtin.TraitsOf(s.agent).ExpectsResult(f.Via)
	if s.block == nil { // the rest is for the tables
		return c
	}
	if t != nil {
		t.Commands.add(f.command)
	}
	for _, path := range paths {
		file := locate(path, cmp.Or(f.cwd, s.Session.Cwd), f.worktree)
		if t != nil {
			t.Files.add(cmp.Or(file.InProject, path))
		}
		c.Files = append(c.Files, file)
	}
	return c
}

// succeeded reports whether the call did what it was to do, as far as is known.
func (c *call) succeeded() bool {
	if c.Outcome == "" {
		return c.Answered || c.Presumed
	}
	return c.Outcome == envelope.OK
}

// countFiles brings the counts of a call's files in line with how it stands.
func (s *fold) countFiles(c *call) {
	done := c.succeeded()
	if c.shown != nil {
		c.shown.Call.Changed = done && c.Writes
	}
	switch {
	case s.block == nil || done == c.Counted:
	case done:
		s.block.useFiles(c, 1)
	default:
		s.block.useFiles(c, -1)
	}
	c.Counted = done
}

// pruneCalls makes room for one more.
func (s *fold) pruneCalls() {
	var waiting, answered int
	kept := len(s.Calls)
	for _, c := range slices.Backward(s.Calls) {
		n, limit := &waiting, maxWaitingCalls
		if c.Answered {
			n, limit = &answered, maxAnsweredCalls
		}
		*n++
		if *n < limit && s.Session.Steps-c.Step < maxCallAge {
			kept--
			s.Calls[kept] = c
		}
	}
	s.Calls = slices.Delete(s.Calls, 0, kept)
}

func (c *call) occasion() occasion {
	return occasion{c.Time, c.Model, cmp.Or(c.Tool, unnamedTool)}
}

// unnamedTool stands in the statistics for a tool that its host did not name.
const unnamedTool = "unknown"

// setOutcome sets how a call ended, and takes back what was counted for it before.
func (s *fold) setOutcome(c *call, outcome envelope.Outcome, duration int64) {
	change := Counts{ToolMS: duration - c.Duration}
	for _, side := range [...]struct {
		outcome envelope.Outcome
		n       int64
	}{{c.Outcome, -1}, {outcome, 1}} {
		switch side.outcome {
		case envelope.Failed:
			change.FailedCalls += side.n
		case envelope.Denied:
			change.DeniedCalls += side.n
		}
	}
	s.count(s.turnNumbered(c.Turn), c.occasion(), &change)
	wasDenied := c.Outcome == envelope.Denied
	c.Outcome, c.Duration = outcome, duration
	if c.shown != nil {
		c.shown.Outcome, c.shown.Call.DurationMS = outcome, duration
	}
	if s.block != nil {
		s.block.reach = min(s.block.reach, c.Step)
	}
	if s.denied != nil && (wasDenied || outcome == envelope.Denied) {
		s.denied(c)
	}
}

// turnNumbered returns a turn that can still change, or nil.
func (s *fold) turnNumbered(number int) *turn {
	if i := len(s.Turns) - 1 - (s.Session.Turns - number); number > 0 && i >= 0 {
		return s.Turns[i]
	}
	return nil
}
