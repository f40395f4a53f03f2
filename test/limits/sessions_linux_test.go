//go:build slow

package limits

import (
	"cmp"
	"fmt"
	"strings"
	"testing"
)

// event returns a line for addEvents: an envelope's kind, further members, and the members of its data.
func event(kind, more, data string) string {
	return `"kind":"` + kind + `",` + cmp.Or(more, `"session_id":"s"`) + `,"data":{` + data + "}}\n"
}

// messages returns n different ones, over which padding bytes are shared out.
func messages(n, padding int) (events string) {
	for i := range n {
		events += event("message.assistant", "", fmt.Sprintf(`"response":"m%d%s"`, i, strings.Repeat("x", (padding+i)/n)))
	}
	return events
}

// addEvents imports events of a project called shop, in their order.
func (r *rig) addEvents(events ...string) {
	var lines strings.Builder
	seq := 0
	for line := range strings.Lines(strings.Join(events, "")) {
		seq++
		fmt.Fprintf(&lines, `{"schema_version":1,"id":"%026d","idempotency_key":"%032[1]d","origin":"o","seq":%[1]d,"agent":"generic","project":"shop",`+
			`"occurred_at":"2026-01-02T03:04:05.000Z","captured_at":"2026-01-02T03:04:05.000Z",%s`, seq, line)
	}
	if out := r.pipe(lines.String(), "import", "-"); !strings.HasPrefix(out, "exit 0") {
		r.T.Fatal(out)
	}
}

// pairing tries whether a result finds its call after other events. Only it has the tool's name.
func pairing(between func(n int) string) edge {
	return edge{within: "1 calls", past: "2 calls", try: func(r *rig, n int) string {
		const tool = `"tool":{"name":"Zeppelin","call_id":"first"}`
		r.addEvents(event("tool.before", "", tool), between(n), event("tool.after", "", tool))
		return fmt.Sprint(strings.Count(r.run("show", "s", "--json"), `"name":"Zeppelin"`), " calls")
	}}
}

var otherCall = event("tool.before", "", `"tool":{"name":"Read","call_id":"c#"}`)

// subagents tries a command on a session with n levels below it.
func subagents(args ...string) edge {
	return edge{within: "[shown]", past: "[]", try: func(r *rig, n int) string {
		events, parent := event("prompt.submit", "", `"prompt":"a"`), "s"
		for i := 1; i <= n; i++ {
			child := fmt.Sprint("child", i)
			events += event("subagent.start", fmt.Sprintf(`"session_id":%q,"subagent_id":%q`, parent, child), "")
			events += event("prompt.submit", fmt.Sprintf(`"session_id":%q,"parent_session_id":%q`, child, parent), fmt.Sprintf(`"prompt":"level%d"`, i))
			parent = child
		}
		r.addEvents(events)
		if strings.Contains(r.run(args...), fmt.Sprint("level", n)) {
			return "[shown]"
		}
		return "[]"
	}}
}

func TestLimitsOfSessions(t *testing.T) {
	check(t, sessions)
}

var sessions = []limit{
	{"Steps from a call to its result", 4096, pairing(func(n int) string {
		return numbered(event("message.assistant", "", `"response":"m#"`), n-2) + otherCall
	})},
	{"Calls that wait for a result", 128, pairing(func(n int) string { return numbered(otherCall, n-1) })},
	{"Turns back that an event may name", 7, edge{within: `"turns":8`, past: `"turns":10`, try: func(r *rig, n int) string {
		r.addEvents(numbered(event("prompt.submit", `"session_id":"s","turn_id":"t#"`, `"prompt":"a"`), n+1),
			event("message.assistant", `"session_id":"s","turn_id":"t0"`, `"response":"a"`))
		return r.run("sessions", "--json")
	}}},
	{"Subagents of subagents, in show", 8, subagents("show", "s")},
	{"Subagents of subagents, in an export", 8, subagents("export", "s", "--format", "markdown")},
}
