//go:build slow

package limits

import (
	"fmt"
	"strings"
	"testing"
)

// Only an edit that was carried out has a diff.
const finishedCall = `{"session_id":"s","hook_event_name":"PostToolUse","tool_name":`

func (r *rig) export() string {
	return r.run("export", "s", "--format", "markdown", "--max-bytes", "0")
}

// exported imports a session, and returns its export within the default size.
func (r *rig) exported(events ...string) string {
	r.addEvents(events...)
	return r.run("export", "s", "--format", "markdown")
}

// shown tries how much of a text of Zs, which stands for the … in data, an export shows.
func shown(kind, data string, laterEvents ...string) ceiling {
	return func(r *rig, n int) int {
		first := event(kind, "", strings.Replace(data, "…", strings.Repeat("Z", n), 1))
		return strings.Count(r.exported(append([]string{first}, laterEvents...)...), "Z")
	}
}

func diffLines(r *rig, n int) int {
	write := `"tool":{"name":"Write","class":"write","paths":["a"],"edits":[{"new":"` + strings.Repeat(`Z\n`, n) + `"}]}`
	return strings.Count(r.exported(event("tool.before", "", write)), "+Z")
}

func TestLimitsOfExports(t *testing.T) {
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
	{"A call's output in an export with a limit", 4000, shown("tool.after", `"tool":{"name":"Bash","output":"…"}`)},
	{"Lines of a call's diff there", 1000, ceiling(diffLines)},
	{"A prompt or reply in the shortest form", 1000, shown("message.assistant", `"response":"…"`, messages(100, 100*900))},
	{"A text that an export shows as Markdown", 32 << 10, edge{within: "*a* x", past: "```", try: func(r *rig, n int) string {
		r.fire(`{"sessionId":"s","userMessage":"Hello","assistantResponse":"`+fill("*a* …", "x", n)+`"}`, "generic", "turn")
		if document := r.export(); strings.Contains(document, "```") {
			return "```"
		}
		return r.export()
	}}},
	{"Files in one call's diff", 50, ceiling(func(r *rig, n int) int {
		r.fire(finishedCall+`"apply_patch","tool_input":{"command":"*** Begin Patch\n`+numbered(`*** Add File: f#\n+added\n`, n)+`*** End Patch"}}`, "codex")
		return strings.Count(r.run("export", "s"), "+added")
	})},
	{"A line of a diff", 400, ceiling(func(r *rig, n int) int {
		r.fire(finishedCall+`"Write","tool_input":{"file_path":"a","content":"`+strings.Repeat("Z", n)+`"}}`, "claude")
		return strings.Count(r.run("export", "s"), "Z")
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
