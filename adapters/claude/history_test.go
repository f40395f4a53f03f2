package claude_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/hookledger/hookledger/adapters/claude"
	"github.com/hookledger/hookledger/adapters/history"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/taxonomy"
)

// tell reads records, each of which gets an id, a session and a time, and describes the events.
func tell(t *testing.T, records ...string) (story []string) {
	t.Helper()
	var text strings.Builder
	for i, members := range records {
		fmt.Fprintf(&text, `{"uuid":"u%d","sessionId":"s","timestamp":"2026-03-02T10:00:%02[1]dZ",%s}`+"\n", i, members)
	}
	path := filepath.Join(t.TempDir(), "s.jsonl")
	if err := os.WriteFile(path, []byte(text.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	transcripts, err := history.Machine{}.Open(t.Context(), path, "")
	if err != nil {
		t.Fatal(err)
	}
	var unknown history.UnknownKinds
	for e, err := range transcripts[0].Read(t.Context(), history.Position{}, &unknown) {
		if err != nil {
			t.Fatal(err)
		}
		if e.Kind != taxonomy.SessionStart && e.Kind != taxonomy.TurnEnd {
			story = append(story, describe(e))
		}
	}
	for _, kind := range unknown {
		story = append(story, fmt.Sprint("unknown ", kind.Kind, " ", kind.Records))
	}
	return story
}

func describe(e *history.Event) string {
	d := &e.Data
	words := []string{string(e.Kind), cmp.Or(d.Prompt, d.Response, d.Tool.Name), string(d.Tool.Outcome), d.Tool.Output}
	if e.Kind == taxonomy.TurnUsage {
		words = append(words, e.Routing.Model, fmt.Sprint(d.Usage.Tokens()))
	}
	if d.Generated {
		words = append(words, "generated")
	}
	if e.Routing.Headless {
		words = append(words, "headless")
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}

func TestTranscripts(t *testing.T) {
	const (
		prompt   = `"type":"user","message":{"content":"Water"}`
		reply    = `"type":"assistant","message":{"id":"m9","content":"Done"}`
		enqueue  = `"type":"queue-operation","operation":"enqueue","content":"Not the figs"`
		remove   = `"type":"queue-operation","operation":"remove"`
		attached = `"type":"attachment","attachment":{"type":"queued_command","commandMode":"prompt","prompt":"Not the figs"}`
	)
	steered := []string{"prompt.submit Water", "prompt.submit Not the figs"}
	for name, c := range map[string]struct{ records, want []string }{
		"queued, with an attachment":     {[]string{prompt, enqueue, remove, attached, reply}, steered},
		"queued, with a late attachment": {[]string{prompt, enqueue, remove, reply, attached}, steered},
		"queued, in the queue alone":     {[]string{prompt, enqueue, remove, reply}, steered},
		"queued until the turn's end": {
			[]string{prompt, enqueue, `"type":"queue-operation","operation":"dequeue"`, `"type":"user","message":{"content":"Not the figs"}`, reply},
			steered,
		},
		"queued and taken back": {[]string{prompt, enqueue, `"type":"queue-operation","operation":"popAll"`, reply}, steered[:1]},
		"queued by a task and by a peer": {
			[]string{
				prompt, strings.Replace(attached, `"prompt",`, `"task-notification",`, 1),
				strings.Replace(attached, `"prompt",`, `"prompt","origin":{"kind":"peer"},`, 1), reply,
			},
			steered[:1],
		},
		"a reminder in the same block": {
			[]string{`"type":"user","message":{"content":"<system-reminder>It is dry.</system-reminder>\nWater"}`}, steered[:1],
		},
		"a call dropped because one beside it failed": {
			[]string{
				prompt, `"type":"assistant","message":{"content":[{"type":"tool_use","id":"c","name":"Bash","input":{"command":"ls"}}]}`,
				`"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"c","is_error":true,` +
					`"content":"<tool_use_error>Sibling tool call errored</tool_use_error>"}]}`,
			},
			[]string{"prompt.submit Water", "tool.before Bash", "tool.after Bash cancelled"},
		},
		"a plan":      {[]string{prompt + `,"planContent":"Water"`}, []string{"prompt.submit Water generated"}},
		"claude -p":   {[]string{prompt + `,"entrypoint":"sdk-cli"`}, []string{"prompt.submit Water headless"}},
		"an IDE":      {[]string{prompt + `,"entrypoint":"claude-vscode"`}, steered[:1]},
		"bookkeeping": {[]string{`"type":"ai-title","aiTitle":"Beds"`}, nil},
		"unknown kinds": {
			[]string{prompt, `"type":"weather"`, `"type":"weather"`, `"type":"assistant","message":{"content":[{"type":"hum"}]}`},
			[]string{"prompt.submit Water", "unknown assistant/hum 1", "unknown weather 2"},
		},
		"a search by the provider": {
			[]string{
				`"type":"assistant","message":{"id":"m","content":[{"type":"server_tool_use","id":"w","name":"web_search","input":{"query":"figs"}}]}`,
				`"type":"assistant","message":{"id":"m","content":[{"type":"web_search_tool_result","tool_use_id":"w",` +
					`"content":[{"title":"Figs","url":"https://example.com/figs","encrypted_content":"AAAA"}]}]}`,
			},
			[]string{"tool.before web_search", "tool.after web_search ok Figs https://example.com/figs"},
		},
		"an advisor and a compaction": {
			[]string{withIterations, withIterations},
			[]string{"turn.usage big 500", "turn.usage small 70", "turn.usage small 20"},
		},
		"a request of the host's own": {
			[]string{
				`"type":"attachment","isSidechain":true,"agentId":"model-calls","attachment":{"type":"model_call","sent":{"model":"small"}}`,
				`"type":"user","isSidechain":true,"agentId":"model-calls","message":{"content":"Sum it up"}`,
				`"type":"attachment","isSidechain":true,"agentId":"model-calls","attachment":{"type":"model_call","came":{"usage":{"input_tokens":9}}}`,
			},
			[]string{"turn.usage small 9"},
		},
	} {
		if diff := gocmp.Diff(c.want, withoutMessages(tell(t, c.records...))); diff != "" {
			t.Errorf("%s: -want +got:\n%s", name, diff)
		}
	}
}

const withIterations = `"type":"assistant","message":{"id":"m","model":"small","content":[],"usage":{"input_tokens":20,"iterations":[` +
	`{"type":"message","input_tokens":20},{"type":"advisor_message","model":"big","input_tokens":500},{"type":"compaction","input_tokens":70}]}}`

func withoutMessages(story []string) (rest []string) {
	for _, line := range story {
		if !strings.HasPrefix(line, string(taxonomy.MessageAssistant)) {
			rest = append(rest, line)
		}
	}
	return rest
}

func TestTypedText(t *testing.T) {
	for prompt, want := range map[string]string{
		"Water the beds": "Water the beds",
		"<ide_opened_file>beds.go</ide_opened_file>\n<ide_selection>x</ide_selection>\nFix it":                         "Fix it",
		"<command-message>plan</command-message>\n<command-name>/plan</command-name><command-args>beds</command-args>": "/plan beds",
		`{"task_id":"b1","tool_use_id":"t1","description":"Water the figs","task_type":"local_bash"}`:                  "",
		"<task-notification>\n<result>Always water.</result></task-notification>":                                      "",
		"<user-memory-input>Use tabs</user-memory-input>":                                                              "Use tabs",
		"Why is <system-reminder>this</system-reminder> shown?":                                                        "Why is <system-reminder>this</system-reminder> shown?",
	} {
		if got := claude.New().Traits.TypedText(&envelope.Data{Prompt: prompt}); got != want {
			t.Errorf("TypedText(%q) = %q, want %q", prompt, got, want)
		}
	}
}

func TestAHookKnowsAHeadlessRun(t *testing.T) {
	payload, err := normalize.Decode([]byte(`{"session_id":"s","prompt":"Water"}`))
	if err != nil {
		t.Fatal(err)
	}
	for entrypoint, want := range map[string]bool{"sdk-cli": true, "sdk-py": true, "cli": false, "claude-desktop": false, "": false} {
		getenv := func(name string) string { return map[string]string{"CLAUDE_CODE_ENTRYPOINT": entrypoint}[name] }
		if got := claude.New().Translate("UserPromptSubmit", payload, getenv).Routing.Headless; got != want {
			t.Errorf("%q: headless = %v", entrypoint, got)
		}
	}
}
