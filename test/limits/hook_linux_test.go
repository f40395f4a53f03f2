//go:build slow

package limits

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

const (
	prompt = `{"session_id":"s","hook_event_name":"UserPromptSubmit","prompt":"…"}`
	call   = `{"session_id":"s","hook_event_name":"PreToolUse","tool_name":`
)

// record fires a payload, and returns the ledger.
func (r *rig) record(payload string) string {
	r.fire(payload, "claude")
	return r.Run("events", "--json")
}

func (r *rig) file(name string) string {
	content, err := os.ReadFile(filepath.Join(r.Home, name))
	if err != nil {
		return "no such file"
	}
	return string(content)
}

func shell(command string) string {
	quoted, _ := json.Marshal(command) // a string
	return call + `"Bash","tool_input":{"command":` + string(quoted) + `}}`
}

func TestLimitsOfTheHook(t *testing.T) { check(t, hook) }

var hook = []limit{
	{"A payload", 64 << 20, edge{
		within: `"blob"`, past: "larger than 64 MiB", caps: caps{5 * 64, 15 * time.Second},
		try: func(r *rig, n int) string {
			return r.record(fill(call+`"Write","tool_input":{"file_path":"a","content":"…"}}`, `some line of text\n`, n))
		},
	}},
	{"A payload's nesting", 512, edge{within: `"tool.before"`, past: "nested deeper", try: func(r *rig, n int) string {
		r.fire(call+`"Read","tool_input":`+nested(n-1)+`}`, "claude")
		other := newRig(r.T, r.caps)
		other.run("import", r.Home)
		return other.Run("events", "--json")
	}}},
	{"What is kept of a payload past those limits", 2 << 10, ceiling(func(r *rig, n int) int {
		r.fire(fill(`{"b":"…","a":`+nested(600)+`}`, "x", n), "claude")
		return len(r.Events()[0].Data.Error.Input)
	})},
	{"A line of the ledger, with its newline", 512 << 10, edge{within: `"raw"`, past: `"blob"`, try: func(r *rig, n int) string {
		padded := func(session string, size int) string {
			return `{"session_id":"` + session + `","hook_event_name":"Stop","pad":"` + strings.Repeat("x", size) + `"}`
		}
		r.fire(padded("b", n-len(r.record(padded("a", 0)))), "claude")
		return r.run("check") + r.Run("events", "--json", "--session", "b")
	}}},
	{"An id", 4096, edge{within: `é","occurred_at"`, past: "é~", try: func(r *rig, n int) string {
		return r.record(`{"hook_event_name":"Stop","session_id":"` + strings.Repeat("é", n) + `"}`)
	}}},
	{"A session id as a folder's name", 80, edge{within: "x]", past: "x~", try: func(r *rig, n int) string {
		r.fire(`{"hook_event_name":"Stop","session_id":"`+strings.Repeat("x", n)+`"}`, "claude")
		folders, _ := filepath.Glob(filepath.Join(r.Home, "sessions", "claude", "*")) // a valid pattern
		return fmt.Sprint(folders)
	}}},
	{"A text in errors.log", 4 << 10, edge{within: strings.Repeat("x", 4000), past: "[clipped 1 bytes]", try: func(r *rig, n int) string {
		r.fire("", "claude", strings.Repeat("x", n))
		return r.file("data/errors.log")
	}}},
	{"errors.log", 128 << 10, edge{within: "no such file", past: "old", try: func(r *rig, n int) string {
		r.fire("", "claude")
		r.Write(".hookledger/data/errors.log", fill("old…\n", "x", n))
		r.fire("", "claude")
		return r.file("data/errors.log.1")
	}}},
}

func TestLimitsOfTheVetoAndRedaction(t *testing.T) { check(t, veto) }

var veto = []limit{
	{"A command", 1 << 20, edge{
		within: "reset-hard", past: "longer than 1 MiB", caps: caps{400, 15 * time.Second},
		try: func(r *rig, n int) string {
			return r.pipe(fill("git reset --hard; …", strings.Repeat("a", 9)+";", n), "veto", "check", "-")
		},
	}},
	// A pass finds one key in a word, and the last pass finds none.
	{"Redaction's passes over one text", 8, edge{within: "[REDACTED:aws", past: "[REDACTED:text]", try: func(r *rig, n int) string {
		r.fire(strings.Replace(prompt, "…", numbered("AKIA"+"Q7RZ4M2XW9KD3LP#-", n-1), 1), "claude")
		return r.Events()[0].Data.Prompt
	}}},
	{"The command that a denial quotes", 300, edge{within: strings.Repeat("x", 250), past: " … ", try: func(r *rig, n int) string {
		return r.fire(shell(fill("git reset --hard …", "x", n)), "claude")
	}}},
	{"A permit's --for, in seconds", 3600, edge{within: "denied", past: "an hour at most", try: func(r *rig, n int) string {
		return r.run("veto", "allow-once", "--for", seconds(n))
	}}},
	{"A list that is redacted as one command line", 1024, edge{within: "[REDACTED:", past: "hunter22x", try: func(r *rig, n int) string {
		return r.record(call + `"Query","tool_input":{"argv":["sshpass","-p","hunter22x"` + strings.Repeat(`,"a"`, n-3) + `]}}`)
	}}},
}

func seconds(n int) string { return fmt.Sprint(n, "s") }

// The shapes that cost the most for their size.
func TestMemoryOfALargePayload(t *testing.T) {
	const size = 16 << 20
	for name, c := range map[string]struct {
		payload func() string
		mib     int64
		want    string
	}{
		"values": {func() string {
			return fill(call+`"Q","tool_input":{"rows":[{"b":1,"a":"…"}]}}`, `"},{"b":1,"a":"`, size)
		}, 7 * 16, `"blob"`},
		"strings": {func() string { return fill(call+`"Q","tool_input":{"rows":["…"]}}`, `a line","`, size) }, 7 * 16, `"blob"`},
		"cut off": {func() string { return fill(`{"prompt":"…`, `a line\n`, size) }, 7 * 16, "unexpected end"},
		"secret": {func() string {
			return fill(call+`"Write","tool_input":{"content":"DB_PASSWORD=hunter22x\n…"}}`, `a line\n`, size)
		}, 10 * 16, "[REDACTED:"},
		"words": {func() string { return shell("git reset " + strings.Repeat("a ", 2_500_000) + "--hard") }, 150, `"deny"`},
	} {
		t.Run(name, func(t *testing.T) {
			if got := newRig(t, caps{c.mib, 10 * time.Second}).record(c.payload()); !strings.Contains(got, c.want) {
				t.Errorf("no %s in %.600s", c.want, got)
			}
		})
	}
}
