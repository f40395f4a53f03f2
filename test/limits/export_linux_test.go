package limits

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/internal/testenv"
)

// Only an edit that was carried out has a diff.
const finishedCall = `{"session_id":"s","hook_event_name":"PostToolUse","tool_name":`

func (r *rig) export() string {
	return r.run("export", "s", "--format", "markdown", "--max-bytes", "0")
}

// exported imports a session, and returns its export in the form whose note holds a text.
func (r *rig) exported(note string, events ...string) string {
	filler := map[string]string{
		"":             "",
		"diffs are":    event("prompt.submit", "", `"prompt":"`+strings.Repeat("word ", 20_000)+`"`),
		"only counted": strings.Repeat(event("tool.after", "", `"tool":{"name":"Bash","outcome":"failed","error":"`+strings.Repeat("word ", 120)+`"}`), 150),
	}[note]
	r.addEvents(append(events, filler)...)
	document := r.run("export", "s", "--format", "markdown")
	if !strings.Contains(document, note) || strings.Contains(document, "shortened to fit") != (note != "") {
		r.T.Errorf("it is not the form with %q: %.600s", note, document)
	}
	return document
}

// shown tries how much of a text of Zs, which stands for the … in data, one form of an export shows.
func shown(note, kind, data string) ceiling {
	return func(r *rig, n int) int {
		return strings.Count(r.exported(note, event(kind, "", strings.Replace(data, "…", strings.Repeat("Z", n), 1))), "Z")
	}
}

func diffLines(note string) ceiling {
	return func(r *rig, n int) int {
		write := `"tool":{"name":"Write","class":"write","paths":["a"],"edits":[{"new":"` + strings.Repeat(`Z\n`, n) + `"}]}`
		return strings.Count(r.exported(note, event("tool.before", "", write)), "+Z")
	}
}

func TestLimitsOfExports(t *testing.T) {
	testenv.Slow(t)
	check(t, exports)
}

var exports = []limit{
	{"A Markdown export, by default", 60_000, edge{within: "exit 0\n#", past: "shortened to fit", try: func(r *rig, n int) string {
		document := func(r *rig, padding int) string {
			r.addEvents(messages(4, padding))
			return r.run("export", "s", "--format", "markdown")
		}
		return document(r, n-len(document(newRig(r.T, r.caps), 0))+len("exit 0\n"))
	}}},
	{"A call's output in an export", 4000, shown("", "tool.after", `"tool":{"name":"Bash","output":"…"}`)},
	{"Lines of a call's diff in an export", 1000, diffLines("")},
	{"A prompt or reply in the shorter form", 6000, shown("diffs are", "message.assistant", `"response":"…"`)},
	{"A failed call's output in the shorter form", 600, shown("diffs are", "tool.after", `"tool":{"name":"Bash","outcome":"failed","output":"…"}`)},
	{"Lines of a call's diff in the shorter form", 40, diffLines("diffs are")},
	{"A prompt or reply in the shortest form", 2000, shown("only counted", "message.assistant", `"response":"…"`)},
	{"A text that an export shows as Markdown", 32 << 10, edge{within: "*a* x", past: "```", try: func(r *rig, n int) string {
		r.fire(`{"sessionId":"s","userMessage":"Hello","assistantResponse":"`+fill("*a* …", "x", n)+`"}`, "generic", "turn")
		if document := r.export(); strings.Contains(document, "```") {
			return "```"
		}
		return r.export()
	}}},
	{"Files in one call's diff", 50, ceiling(func(r *rig, n int) int {
		r.fire(finishedCall+`"apply_patch","tool_input":{"command":"*** Begin Patch\n`+numbered(`*** Add File: f#\n+added\n`, n)+`*** End Patch"}}`, "codex")
		return strings.Count(r.export(), "+added")
	})},
	{"A line of a diff", 400, ceiling(func(r *rig, n int) int {
		r.fire(finishedCall+`"Write","tool_input":{"file_path":"a","content":"`+strings.Repeat("Z", n)+`"}}`, "claude")
		return strings.Count(r.export(), "Z")
	})},
	{"export --max-bytes, at least", 4000, floor(edge{within: "shortened to fit", past: "at least", try: func(r *rig, n int) string {
		r.addTurns(strings.Repeat("Some words. ", 100), 20)
		out := r.feed("", "hookledger", "export", "s", "--format", "markdown", "--max-bytes", fmt.Sprint(n))
		if len(out.Stdout) > n {
			r.T.Errorf("the document has %d bytes", len(out.Stdout))
		}
		return out.Stderr
	}})},
}
