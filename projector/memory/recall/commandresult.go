package recall

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/hookledger/hookledger/adapters/builtin"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/textx"
)

// A Result is how a shell call ended.
type Result struct {
	tool envelope.Tool
	// unfinished says that the command may have gone on after the call.
	unfinished bool
}

// ResultOf returns the result in a tool.after. The call is given apart, since the event may hold metadata only.
func ResultOf(e *envelope.HookEventEnvelope, call *envelope.Tool) Result {
	corrected := *call
	builtin.TraitsOf(e.Agent).CorrectOutcome(&corrected)
	return correctedResult(e, corrected)
}

// correctedResult spares a hook TraitsOf, which makes every host's adapter.
func correctedResult(e *envelope.HookEventEnvelope, call envelope.Tool) Result {
	r := Result{tool: call}
	if r.tool.Outcome != envelope.Denied && r.tool.Outcome != envelope.Cancelled {
		exitedBadly := r.tool.ExitCode != nil && *r.tool.ExitCode != 0
		if exitedBadly || r.tool.Error != "" {
			r.tool.Outcome = envelope.Failed
		}
	}
	// A transcript has the status of every command that has ended.
	stillRunning := r.tool.Outcome == "" && e.Via == envelope.ViaHistory
	r.unfinished = stillRunning || bytes.Contains(call.Input, []byte(`background":true`))
	return r
}

// Stopped reports whether the call was refused or interrupted.
func (r *Result) Stopped() bool {
	return r.tool.Outcome == envelope.Denied || r.tool.Outcome == envelope.Cancelled
}

// Unfinished reports whether the command may have gone on after the call.
func (r *Result) Unfinished() bool { return r.unfinished }

// ExitedBadly reports whether the host says that the call failed.
func (r *Result) ExitedBadly() bool { return r.tool.Outcome == envelope.Failed }

// FailedSteps returns the steps that may have failed. Where the host or a pipe hides
// the exit status, the output decides. It parses no command that shows no sign of failure.
func (r *Result) FailedSteps() []Step {
	if r.Stopped() || !r.mayHaveFailed() {
		return nil
	}
	steps, _ := Steps(r.tool.Command) // one that cannot be read has none
	for i := range steps {
		if steps[i].Timeout != nil && IsReportedMissing("timeout", r.Text()) {
			steps[i] = steps[i].WithTimeout()
		}
	}
	showsFailure := !r.ExitedBadly() || r.showsFailure()
	return slices.DeleteFunc(steps, func(step Step) bool {
		if r.ExitedBadly() {
			return !step.ShowsResult() && !showsFailure
		}
		return r.tool.Outcome != "" && step.evidence == exitStatus
	})
}

func (r *Result) mayHaveFailed() bool {
	mayHideStatus := r.tool.Outcome == "" || strings.ContainsAny(r.tool.Command, "|;\n")
	return r.ExitedBadly() || mayHideStatus && r.showsFailure()
}

// Text returns the two ends of what the call printed, in lower case.
func (r *Result) Text() string {
	const end = 2 << 10
	var text strings.Builder
	for _, part := range [...]string{r.tool.Output, r.tool.Error} {
		if len(part) > 2*end {
			part = textx.Head(part, end) + "\n" + textx.Tail(part, end)
		}
		text.WriteString(strings.ToLower(part) + "\n")
	}
	return text.String()
}

func (r *Result) showsFailure() bool {
	for line := range strings.Lines(r.Text()) {
		if isFailureLine(strings.TrimSpace(line), hasKnownError(line)) {
			return true
		}
	}
	return false
}

// IsReportedMissing reports whether output, in lower case, says that a program could not be started.
func IsReportedMissing(program, output string) bool {
	name := strings.ToLower(program)
	for line := range strings.Lines(output) {
		if strings.Contains(line, ": bad interpreter") && strings.Contains(line, name+": ") {
			return true
		}
	}
	return containsAny(output,
		name+": command not found", "command not found: "+name, name+": not found", name+"' is not recognized",
		name+": no such file", name+": permission denied", "permission denied: "+name)
}

// IsUsageError reports whether a line, in lower case, says that a program does not know a part of its call.
func IsUsageError(line string) bool { return usageErrors().AnyIn(line) }

var usageErrors = sync.OnceValue(func() *textx.Needles {
	return textx.NewNeedles("unknown option", "unknown flag", "unknown shorthand", "unknown argument", "unknown command",
		"unknown switch", "unknown subcommand", "unknown task", "unrecognized", "unrecognised", "unexpected argument",
		"invalid option", "invalid choice", "invalid command", "illegal option", "bad option", "no such option",
		"no such command", "no such subcommand", "not defined: -", "missing script", "no rule to make target",
		"not contain recipe", "no module named", "is not a git command", "is not a docker command", `" not found`)
})

func isFailureLine(line string, isKnownError bool) bool {
	startsWith := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(line, prefix) })
	}
	switch {
	case startsWith("✓", "✔", "ok ", "pass ", "--- pass", "=== ", "# subtest"): // a test's name may say anything
		return strings.HasSuffix(line, "===") && reportsFailures(line)
	case startsWith("traceback (", "panic:", "usage:", "not ok", "npm err", "--- fail", "✖ fail"):
		return true
	}
	return isKnownError || reportsFailures(line)
}

// hasKnownError reports whether a text has the words of a program that could not start, build or read its arguments.
func hasKnownError(text string) bool { return startOrBuildErrors().AnyIn(text) || IsUsageError(text) }

var startOrBuildErrors = sync.OnceValue(func() *textx.Needles {
	return textx.NewNeedles("command not found", ": not found", "is not recognized", ": no such file", "permission denied",
		": *** ", "error[")
})

// reportsFailures reports whether a line is an error message, or counts more failures than none.
func reportsFailures(line string) bool {
	if !containsAny(line, "error", "fail", "fatal", "exception", "exit") {
		return false
	}
	line = strings.ReplaceAll(line, " code", "")
	words := strings.Fields(strings.ReplaceAll(line, "=", ": "))
	for i, word := range words {
		name := strings.Trim(word, "()[],.;:!")
		isLabel := strings.HasSuffix(word, ":")
		before, after := numberAt(words, i-1), numberAt(words, i+1)
		switch name {
		case "exit":
			if after > 0 {
				return true
			}
		case "error", "errors", "fail", "failed", "failing", "failure", "failures", "fatal":
			count := before
			if after >= 0 && (isLabel || before < 0) {
				count = after
			}
			isMessage := isLabel || i == 0 || words[i-1] == "build"
			if count > 0 || count < 0 && isMessage {
				return true
			}
		default:
			if isLabel && (strings.HasSuffix(name, "error") || strings.HasSuffix(name, "exception")) {
				return true
			}
		}
	}
	return false
}

// numberAt returns the number that a word is, or -1.
func numberAt(words []string, i int) int {
	if i < 0 || i >= len(words) {
		return -1
	}
	n, err := strconv.Atoi(strings.Trim(words[i], "(),.;"))
	if err != nil {
		return -1
	}
	return n
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
