package memory

import (
	"slices"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/projector/memory/recall"
)

// maxOpenFailures bounds the comparisons for each call that works.
const maxOpenFailures = 200

// A Failure is a command that failed, and what became of it.
type Failure struct {
	// Keys are those of the results of its failed calls, since it last passed.
	Keys []string
	// Command is the part of the latest call which failed, without what led up to it or shortened its output.
	Command string
	// Error is the line of output that tells of the failure, if there is one.
	Error string
	// IsCheck says that it tests, builds, lints, formats or deploys.
	IsCheck bool
	// IsOneOff says that nobody would run it again: it only tried something out, or may not have failed at all.
	IsOneOff bool

	// Passed says that it has worked since, alone or as a part of a wider run.
	Passed bool
	// WorkedAs is a variant of it that has worked since.
	WorkedAs string

	step     recall.Step
	said     complaint
	purposes []string // of a check
}

// Resolved reports whether the command or a variant of it has worked since.
func (f *Failure) Resolved() bool { return f.Passed || f.WorkedAs != "" }

// A FailureLog follows the commands of one project. It reads them as lessons do, but
// reports what happened, whether or not an agent should be told to do the same.
type FailureLog struct {
	// Failures are in the order of their latest failed calls.
	Failures []*Failure
}

// OnlyInspects reports whether a command only looks at things, so that a FailureLog has no use for its result.
func OnlyInspects(command string) bool {
	steps, readable := recall.Steps(command)
	return readable && !slices.ContainsFunc(steps, func(step recall.Step) bool { return !onlyInspects(&step) })
}

// Add takes the next tool.after.
func (l *FailureLog) Add(e *envelope.HookEventEnvelope) {
	c := callOf(e)
	if c.complaint == "" && (len(l.Failures) == 0 || !c.finished) {
		return
	}
	c.parse()
	if c.outcome == envelope.Failed {
		l.addFailure(e, c)
		return
	}
	for _, f := range lastN(l.Failures, maxOpenFailures) {
		for i := range c.steps {
			f.compareWith(&c.steps[i])
		}
	}
}

func (l *FailureLog) addFailure(e *envelope.HookEventEnvelope, c *call) {
	result := recall.ResultOf(e, &e.Data.Tool)
	f := &Failure{Keys: []string{c.key}, Error: result.FailureLine(), said: c.said}
	suspects := result.FailedSteps()
	// In "make && grep x log", the status may be that of the search.
	mayBeSearch := onlyInspects(&suspects[len(suspects)-1]) && f.Error == ""
	if mayBeSearch {
		return
	}
	f.step = culpritOf(slices.DeleteFunc(suspects, func(step recall.Step) bool { return onlyInspects(&step) }), f.said)
	f.step.Dir = c.folderOf(f.step.Dir)
	f.purposes = checkPurposes(&f.step)
	f.Command, f.IsCheck = commandLine(&f.step, f.step.Args), len(f.purposes) > 0
	// The output of any other program may be a log that tells of errors.
	isSure := f.IsCheck || result.ExitedBadly()
	isMissingTool := !f.IsCheck && f.said.isMissing(&f.step)
	f.IsOneOff = !isSure || isMissingTool || onlyTriesOut(&f.step)

	isEarlierTry := func(old *Failure) bool { return !old.Passed && old.step.ExactKey() == f.step.ExactKey() }
	i := slices.IndexFunc(l.Failures, isEarlierTry)
	if i >= 0 {
		f.Keys = slices.Concat(l.Failures[i].Keys, f.Keys)
		l.Failures = slices.Delete(l.Failures, i, i+1)
	}
	l.Failures = append(l.Failures, f)
}

// culpritOf picks the step that most likely failed: a missing program, or else the last check, or else the last.
func culpritOf(suspects []recall.Step, said complaint) recall.Step {
	for _, step := range suspects {
		if said.isMissing(&step) {
			return step
		}
	}
	for _, step := range slices.Backward(suspects) {
		if isCheck(&step) {
			return step
		}
	}
	return suspects[len(suspects)-1]
}

// compareWith takes a later step that worked.
func (f *Failure) compareWith(worked *recall.Step) {
	switch {
	case f.Passed:
	case worked.ExactKey() == f.step.ExactKey():
		f.Passed = true
	case f.WorkedAs != "":
	case worked.Dir == f.step.Dir && f.isVariant(worked):
		f.WorkedAs = commandLine(worked, worked.Args)
	default:
		f.Passed = f.isCoveredBy(worked)
	}
}

// isVariant reports whether a step does the failed one's work in another way.
func (f *Failure) isVariant(worked *recall.Step) bool {
	// What the user may have allowed once is not to be passed on as the way to do it.
	isNewBypass := func(word string) bool {
		isBypass := dropsSafeguard(word) || word == "--no-verify"
		return isBypass && !slices.Contains(f.step.Args, word) && !slices.Contains(f.step.Vars, word)
	}
	if isInlineScript(worked) || slices.ContainsFunc(slices.Concat(worked.Vars, worked.Args), isNewBypass) {
		return false
	}
	if len(changeBetween(&f.step, worked, f.said)) > 0 || wraps(&f.step, worked) || wraps(worked, &f.step) {
		return true
	}
	before, after := withoutLauncher(&f.step), withoutLauncher(worked)
	options, onlyAdds := addedOptions(&before, &after)
	asksLess := func(option string) bool {
		if f.IsCheck {
			return !isHarmless(after.Program(), option)
		}
		return idleWords.hasAny(partsOf(option))
	}
	vars, _ := addedWords(f.step.Vars, worked.Vars)
	return onlyAdds && !slices.ContainsFunc(slices.Concat(options, vars), asksLess)
}

// wraps reports whether one step only runs another through some program, as "nix develop -c cargo fmt" does.
func wraps(outer, inner *recall.Step) bool {
	extra := len(outer.Args) - len(inner.Args)
	return extra > 0 && len(inner.Args) > 1 && slices.Equal(outer.Args[extra:], inner.Args)
}
