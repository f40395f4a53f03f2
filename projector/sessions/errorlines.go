package sessions

import (
	"slices"
	"strings"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/taxonomy"
)

const (
	maxErrorLines = 6
	maxErrorLine  = 240
	errorWindow   = 8 << 10 // bytes looked at, from each end of an output
)

var errorWords = textx.NewNeedles(
	"error", "fail", "fatal", "panic", "exception", "cannot", "can't", "could not", "unable", "undefined",
	"no such", "not found", "denied", "refused", "timed out", "invalid", "conflict", "err!",
)

// errorLines picks, for search, the lines that say what went wrong in a call.
// A command with no failure on record counts too: some hosts give no exit code,
// and a pipe into tail hides it.
func errorLines(t *envelope.Tool, outcome envelope.Outcome) string {
	failed := outcome == envelope.Failed || outcome == envelope.Denied
	mayHideFailure := t.Class == taxonomy.ClassShell && (outcome == "" || strings.Contains(t.Command, "|"))
	if !failed && !mayHideFailure {
		return ""
	}
	var lines []string
	keep := func(line string) {
		line = textx.Head(strings.TrimSpace(line), maxErrorLine)
		if line != "" && len(lines) < maxErrorLines && !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	first, rest, _ := strings.Cut(t.Error, "\n")
	if !strings.HasPrefix(strings.ToLower(first), "exit code ") {
		keep(first)
	}
	text := t.Output
	if text == "" {
		text = rest
	}
	if len(text) > 2*errorWindow {
		text = textx.Head(text, errorWindow) + "\n" + textx.Tail(text, errorWindow)
	}
	for line := range strings.Lines(text) {
		if len(lines) == maxErrorLines {
			break
		}
		if errorWords.AnyIn(strings.ToLower(textx.Head(line, maxErrorLine))) {
			keep(line)
		}
	}
	if failed && len(lines) == 0 { // a program's last line is most often its complaint
		text = strings.TrimSpace(text)
		keep(text[strings.LastIndexByte(text, '\n')+1:])
	}
	return strings.Join(lines, "\n")
}
