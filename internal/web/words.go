package web

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/export"
	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/projector/sessions"
	"github.com/hookledger/hookledger/taxonomy"
)

// stepName says what sort of step it is.
func stepName(step *sessions.Step) string {
	if step.Call != nil {
		return cmp.Or(step.Call.Name, "Tool")
	}
	return cmp.Or(map[taxonomy.Kind]string{
		taxonomy.SessionStart: "Session started", taxonomy.SessionEnd: "Session ended", taxonomy.PromptSubmit: "Prompt",
		taxonomy.MessageAssistant: "Reply", taxonomy.TurnEnd: "Reply", taxonomy.Error: "Error",
		taxonomy.SubagentStart: "Subagent started", taxonomy.SubagentEnd: "Subagent ended",
		taxonomy.CompactBefore: "Compacting", taxonomy.CompactAfter: "Compacted",
	}[step.Kind], string(step.Kind))
}

// subject is what a call is about.
func subject(c *sessions.Call, cwd string) string {
	var paths []string
	for _, path := range c.Paths[:min(len(c.Paths), 10)] {
		paths = append(paths, export.Within(cwd, path))
	}
	return cmp.Or(c.Command, strings.Join(paths, " "), firstArgument(c.Input))
}

// firstArgument returns the first text among a call's arguments, which are JSON that may be cut short.
func firstArgument(input string) string {
	tokens := json.NewDecoder(strings.NewReader(input))
	if first, _ := tokens.Token(); first != json.Delim('{') {
		return input
	}
	for tokens.More() {
		var value any
		if _, err := tokens.Token(); err != nil || tokens.Decode(&value) != nil {
			break
		}
		if text, _ := value.(string); text != "" {
			return text
		}
	}
	return strings.TrimPrefix(input, "{}")
}

// relative returns a diff with its files named from a folder.
func relative(d export.Diff, dir string) *export.Diff {
	for i := range d.Files {
		d.Files[i].Path, d.Files[i].From = export.Within(dir, d.Files[i].Path), export.Within(dir, d.Files[i].From)
	}
	return &d
}

// icon and outcomeWord return only words of our own, since they become CSS classes.
func icon(class taxonomy.Class) string {
	known := []taxonomy.Class{
		taxonomy.ClassShell, taxonomy.ClassRead, taxonomy.ClassWrite, taxonomy.ClassEdit,
		taxonomy.ClassSearch, taxonomy.ClassWeb, taxonomy.ClassAgent,
	}
	if !slices.Contains(known, class) {
		class = taxonomy.ClassOther
	}
	return string(class)
}

func outcomeWord(o envelope.Outcome) string {
	if !slices.Contains([]envelope.Outcome{envelope.OK, envelope.Failed, envelope.Denied, envelope.Cancelled}, o) {
		return ""
	}
	return string(o)
}

// callOutcome says how a call of a session's turn stands. The turn may be nil.
func (r *request) callOutcome(s *sessions.Session, turn *sessions.Turn, step *sessions.Step) string {
	// A host may say nothing of a call that its user refused or interrupted. Only a subagent works on after its turn.
	turnEnded := turn != nil && !turn.EndedAt.Before(step.At)
	over := step.Turn > 0 && (step.Turn < s.Turns || turnEnded)
	switch word := outcomeWord(step.Outcome); {
	case word != "":
		return word
	case step.Call.ResultKey != "":
		return "done"
	case r.running(s) && (!over || step.Subagent != ""):
		return "running"
	}
	return "unanswered"
}

// head returns at most n bytes of a text, up to the end of a line if one is near.
func head(text string, n int) string {
	start := textx.Head(text, max(n, 4))
	if i := strings.LastIndexByte(start, '\n'); len(start) < len(text) && i > n/2 {
		return start[:i+1]
	}
	return start
}

// vetoReason leaves out of a veto's message the command and the rule, which stand beside it.
func vetoReason(message string) string {
	if _, rest, ok := strings.Cut(message, " (hookledger rule "); ok {
		if _, why, ok := strings.Cut(rest, "). "); ok {
			return why
		}
	}
	return message
}
