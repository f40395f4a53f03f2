package export

import "math"

// A detail says how much of each thing a document shows.
type detail struct {
	text, output, failure int // bytes; failure is also for a command
	diff                  DiffSize
	calls                 callDetail
	// subagents says that their words are shown, and those that have sessions of their own.
	subagents bool
	files     int // and commits, in the summary
	note      string
}

// A callDetail says which calls are shown. The others are counted. A denial is always shown.
type callDetail int

const (
	noCalls callDetail = iota
	editsAndFailures
	allCalls
)

// whole is the detail of a document that has no bound.
var whole = detail{
	text: math.MaxInt, output: math.MaxInt, failure: math.MaxInt, diff: wholeDiff, calls: allCalls, subagents: true, files: math.MaxInt,
}

const onlyFailuresShowOutput = "long text and diffs are cut, and only failed calls show their output"

// details are those of a bounded document, from the most to the least.
var details = [...]detail{
	{text: 1 << 20, output: 4000, failure: 4000, diff: diffOfLines(1000), calls: allCalls, subagents: true, files: 100},
	{
		text: 12_000, output: 600, failure: 2000, diff: diffOfLines(200), calls: allCalls, subagents: true, files: 50,
		note: "long text, diffs and output are cut",
	},
	{text: 6000, failure: 600, diff: diffOfLines(40), calls: allCalls, subagents: true, files: 30, note: onlyFailuresShowOutput},
	{text: 3000, failure: 400, diff: changesOfLines(16), calls: allCalls, subagents: true, files: 30, note: onlyFailuresShowOutput},
	{text: 3000, failure: 400, diff: changesOfLines(16), calls: allCalls, files: 30, note: onlyFailuresShowOutput},
	{text: 1000, failure: 300, diff: changesOfLines(6), calls: allCalls, files: 20, note: onlyFailuresShowOutput},
	{
		text: 1000, failure: 300, diff: changesOfLines(6), calls: editsAndFailures, files: 20,
		note: "long text and diffs are cut, and tool calls other than edits and failures are only counted",
	},
	{text: 1000, failure: 300, files: 10, note: "long text is cut, and tool calls are only counted"},
}

func diffOfLines(n int) DiffSize { return DiffSize{Files: 50, Lines: n, LineBytes: 400} }

func changesOfLines(n int) DiffSize {
	return DiffSize{Files: 10, Lines: n, LineBytes: 160, OnlyChanges: true}
}
