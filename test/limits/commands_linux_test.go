//go:build slow

package limits

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

// setting tries a value in config.toml.
func setting(format, refusal string) edge {
	return edge{within: "exit 0", past: refusal, try: func(r *rig, n int) string {
		r.configure(fmt.Sprintf(format, n))
		return r.run("config", "check")
	}}
}

func TestLimitsOfSettings(t *testing.T) { check(t, settings) }

var settings = []limit{
	{"config.toml", 1 << 20, edge{within: "exit 0", past: "larger than", try: func(r *rig, n int) string {
		r.configure(fill("#…", "x", n))
		return r.run("config", "check")
	}}},
	{"A repository's .hookledger.toml", 64 << 10, edge{within: "no such file", past: "larger than", try: func(r *rig, n int) string {
		r.Write(".hookledger.toml", fill("capture.mode = 'off'\n#…", "x", n))
		if events := r.record(prompt); events != "" {
			r.T.Errorf("at %d bytes it recorded %s", n, events)
		}
		return r.file("data/errors.log")
	}}},
	{"A host's settings file", 16 << 20, edge{within: "exit 0", past: "larger than", caps: caps{256, 15 * time.Second}, try: func(r *rig, n int) string {
		r.Write(".claude/settings.json", fill(`{"a":"…"}`, "x", n))
		return r.run("uninstall", "claude", "--apply")
	}}},
	{"Nesting in a host's JSON settings", 512, edge{within: "exit 0", past: "deep", try: func(r *rig, n int) string {
		r.Write(".claude/settings.json", `{"a":`+nested(n-1)+`}`)
		return r.run("install", "claude", "--apply")
	}}},
	{"memory.budget_bytes, at least", 500, floor(setting("memory.budget_bytes = %d", "use a number from"))},
	{"memory.budget_bytes", 16_000, setting("memory.budget_bytes = %d", "use a number from")},
	{"memory.dream_hours", 8760, setting("memory.dream_hours = %d", "use a number from")},
	{"memory.dream_sessions", 1000, setting("memory.dream_sessions = %d", "use a number from")},
	{"serve.max_body_bytes, at least", 512 << 10, floor(setting("serve.max_body_bytes = %d", "must be from"))},
	{"serve.max_body_bytes", 64 << 20, setting("serve.max_body_bytes = %d", "must be from")},
	{"serve.requests_per_second", 1_000_000, setting("serve.requests_per_second = %d", "must be from")},
	{"serve.requests_per_second, at least", 1, floor(setting("serve.requests_per_second = %d", "must be from"))},
	{"A stream's replicas", 5, setting("[[sinks]]\nurl = 'nats://127.0.0.1:1'\nsince = 'all'\nstream.replicas = %d", "exit 1")},
	{"model.timeout, in seconds", 180, edge{within: "exit 0", past: "of at most", try: func(r *rig, n int) string {
		r.configure("[model]\nprovider = 'openai'\nbase_url = 'http://127.0.0.1:1'\nname = 'm'\ntimeout = '" + seconds(n) + "'")
		return r.run("config", "check")
	}}},
}

// envelope returns a line whose raw is the text given.
func envelope(raw string) string {
	return `{"schema_version":1,"id":"01ARZ3NDEKTSV4RRFFQ69G5FAV","idempotency_key":"0123456789abcdef0123456789abcdef","origin":"o","seq":1,` +
		`"kind":"turn.end","agent":"generic","session_id":"s","occurred_at":"2026-01-02T03:04:05.000Z","captured_at":"2026-01-02T03:04:05.000Z","raw":` + raw + `}`
}

// addTurns imports n turns of a project called shop. In their prompt, # counts up.
func (r *rig) addTurns(prompt string, n int) {
	turns := numbered(`{"event":"turn","payload":{"sessionId":"s","turnId":"#","projectId":"shop","userMessage":"`+prompt+`"}}`+"\n", n)
	if out := r.pipe(turns, "import", "--agent", "generic", "-"); !strings.HasPrefix(out, "exit 0") {
		r.T.Fatal(out)
	}
}

// searching tries a query whose last word is the only one that matches.
func searching(query func(n int) string) edge {
	return edge{within: "[found]", past: "[]", try: func(r *rig, n int) string {
		r.addTurns("zeppelin", 1)
		if strings.Contains(r.run("search", "--json", query(n)), `"session_id"`) {
			return "[found]"
		}
		return "[]"
	}}
}

func TestLimitsOfCommands(t *testing.T) { check(t, commands) }

var commands = []limit{
	{"A line or value to import", 65_600 << 10, edge{
		within: "exit 0", past: "longer than", caps: caps{9 * 64, 15 * time.Second},
		try: func(r *rig, n int) string {
			return r.pipe(fill(`{"event":"Stop",…"payload":{"session_id":"s"}}`, " ", n)+"\n", "import", "--agent", "claude", "-")
		},
	}},
	{"An imported envelope's nesting", 600, edge{within: "exit 0", past: "too deeply", try: func(r *rig, n int) string {
		return r.pipe(envelope(`{"a":`+nested(n-2)+`}`), "import", "-")
	}}},
	{"Bad lines that import names before the first good one", 20, ceiling(func(r *rig, n int) int {
		return strings.Count(r.pipe(strings.Repeat("junk\n", n), "import", "--agent", "claude", "-"), "invalid JSON")
	})},
	{"purge --text, at least", 4, floor(edge{within: "exit 0", past: "needs at least", try: func(r *rig, n int) string {
		return r.run("purge", "--apply", "--text", strings.Repeat("x", n))
	}})},
	{"purge --text -", 1 << 20, edge{within: "exit 0", past: "larger than", try: func(r *rig, n int) string {
		return r.pipe(strings.Repeat("x", n), "purge", "--apply", "--text", "-")
	}}},
	{"A query that sql reads from stdin", 1 << 20, edge{within: "exit 0", past: "longer than", try: func(r *rig, n int) string {
		r.pipe(`{"sessionId":"s1","userMessage":"Hello"}`, "hook", "generic", "turn")
		return r.pipe(fill("SELECT…1", " ", n), "sql", "-")
	}}},
	{"A query", 4096, searching(func(n int) string { return fill("x…zeppelin", " ", n) })},
	{"A query's words", 256, searching(func(n int) string { return strings.Repeat("other ", n-1) + "zeppelin" })},
	{"A query's distinct terms", 64, searching(func(n int) string { return numbered("7#7 ", n-1) + "zeppelin" })},
}
