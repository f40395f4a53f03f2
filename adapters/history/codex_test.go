package history_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/adapters/history"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/taxonomy"
)

// rollout writes Codex's records. Each line is the seconds since 10:00, the record's type and its payload.
func rollout(t *testing.T, lines string) string {
	t.Helper()
	var text strings.Builder
	for i, line := range strings.Split(strings.TrimSpace(lines), "\n") {
		fields := strings.SplitN(line, " ", 3)
		fmt.Fprintf(&text, `{"timestamp":"2026-03-02T10:00:%sZ","ordinal":%d,"type":%q,"payload":%s}`+"\n", fields[0], i, fields[1], fields[2])
	}
	return write(t, filepath.Join(t.TempDir(), "rollout-2026-03-02T10-00-00-00000001-1111-4222-8333-444444444444.jsonl"), text.String())
}

func tokenCount(total, last int) string {
	return fmt.Sprintf(`event_msg {"type":"token_count","info":{"total_token_usage":{"input_tokens":%[1]d,"total_tokens":%[1]d},`+
		`"last_token_usage":{"input_tokens":%[2]d}}}`, total, last)
}

// codexTurn is a turn that is asked at one time and answered at another.
func codexTurn(asked, answered, id, prompt string, total, last int) string {
	return fmt.Sprintf(`
%[1]s event_msg {"type":"task_started","turn_id":%[3]q}
%[1]s response_item {"type":"message","role":"user","content":[{"type":"input_text","text":%[4]q}]}
%[1]s event_msg {"type":"user_message","message":%[4]q}
%[2]s event_msg {"type":"agent_message","message":"Done."}
%[2]s %[5]s
%[2]s event_msg {"type":"task_complete"}`, asked, answered, id, prompt, tokenCount(total, last))
}

func TestCodexCountsOnlyWhatIsNewInAFork(t *testing.T) {
	const (
		fork       = `10.000 session_meta {"id":"child","forked_from_id":"parent"}`
		parentMeta = "\n" + `10.000 session_meta {"id":"parent"}`
		// Ids of version 7, in order of time.
		earlier, thread, later = "019cae00-0001-7000-8000-000000000000", "019cae00-0002-7000-8000-000000000000", "019cae00-0003-7000-8000-000000000000"
	)
	copied, own := codexTurn("10.000", "10.001", "a", "Old.", 1000, 1000), codexTurn("30.000", "32.000", "b", "New.", 1050, 50)
	for name, lines := range map[string]string{
		"a pause after the copy":            fork + parentMeta + copied + own,
		"only the parent's header":          `10.000 session_meta {"id":"child"}` + parentMeta + copied + own,
		"a copy with the parent's times":    fork + codexTurn("01.000", "05.000", "a", "Old.", 1000, 1000) + own,
		"a prompt right after the copy":     fork + copied + codexTurn("10.002", "12.000", "b", "New.", 1050, 50),
		"a copy that ends with its prompt":  fork + copied + "\n" + `10.001 event_msg {"type":"user_message","turn_id":"x","message":"Cut."}` + own,
		"a fork before the first turn":      fork + codexTurn("10.002", "12.000", "b", "New.", 50, 50),
		"the parent's last count, repeated": fork + copied + "\n20.000 " + tokenCount(1000, 1000) + own,
		"a reference in place of a copy": `10.000 session_meta {"id":"child","forked_from_id":"parent","history_base":{"thread_id":"parent"}}` +
			"\n10.000 " + tokenCount(1000, 1000) + codexTurn("10.001", "10.002", "b", "New.", 1050, 50),
		"a slow copy and a quick answer": `10.000 session_meta {"id":"` + thread + `","forked_from_id":"parent"}` +
			codexTurn("10.000", "14.000", earlier, "Old.", 1000, 1000) + codexTurn("14.000", "14.001", later, "New.", 1050, 50),
	} {
		t.Run(name, func(t *testing.T) {
			path := rollout(t, lines)
			got := read(t, path)
			tells(t, got, "session.start\nprompt.submit New.\nturn.end Done. ok\ntokens 50 in, 0 out, 0 cached")
			if got[0].ForkedFrom != "parent" {
				t.Errorf("forked from %q, want parent", got[0].ForkedFrom)
			}
			resumes(t, open(t, path)[0])
		})
	}
	t.Run("a subagent whose header counts the copy's lines", func(t *testing.T) {
		got := read(t, rollout(t, `10.000 session_meta {"id":"child","session_id":"parent","subagent_history_start_ordinal":7}`+
			copied+codexTurn("10.001", "10.001", "b", "New.", 50, 50)))
		tells(t, got, "subagent.start New.\nsubagent.end Done. ok\ntokens 50 in, 0 out, 0 cached")
		if got[0].SessionID != "parent" || got[0].SubagentID != "child" {
			t.Errorf("in session %q as %q, want parent and child", got[0].SessionID, got[0].SubagentID)
		}
	})
}

func TestCodexRollouts(t *testing.T) {
	const header = `00.000 session_meta {"id":"s"}` + "\n"
	const asked = header + `01.000 event_msg {"type":"task_started","turn_id":"1"}` + "\n" +
		`01.000 event_msg {"type":"user_message","message":"Go."}` + "\n"
	for _, c := range []struct{ name, lines, want string }{
		{"totals that repeat, start again and come after the turn", asked +
			"02.000 " + tokenCount(100, 100) + "\n03.000 " + tokenCount(100, 100) + "\n04.000 " + tokenCount(130, 30) +
			"\n" + `05.000 event_msg {"type":"task_complete"}` + "\n06.000 " + tokenCount(7, 7) + `
07.000 event_msg {"type":"token_count","info":{"total_token_usage":{"input_tokens":9,"total_tokens":9}}}
08.000 event_msg {"type":"token_count","info":null}`, `
session.start
prompt.submit Go.
turn.end ok
tokens 139 in, 0 out, 0 cached`},

		{"prompts during a turn, with an event and without", asked + `
02.000 response_item {"type":"reasoning"}
03.000 response_item {"type":"message","role":"user","content":[{"type":"input_text","text":"Go."}]}
03.001 event_msg {"type":"user_message","message":"Go."}
03.001 event_msg {"type":"item_completed","item":{"type":"UserMessage","id":"u","content":"Go."}}
09.000 event_msg {"type":"turn_aborted"}`[1:], `
session.start
prompt.submit Go.
prompt.submit Go.
turn.end cancelled
tokens 0 in, 0 out, 0 cached`},

		{"a prompt that only the traffic has", header + `
01.000 event_msg {"type":"user_message","message":"Go."}
01.000 response_item {"type":"message","role":"user","content":[{"type":"input_text","text":"Go."}]}
02.000 response_item {"type":"reasoning"}
03.000 response_item {"type":"message","role":"user","content":[{"type":"input_text","text":"<new_context a=\"b\">x</new_context>"}]}
03.000 response_item {"type":"message","role":"user","content":[{"type":"input_text","text":"Use tabs."}]}
04.000 event_msg {"type":"agent_message","message":"Done."}
04.000 response_item {"type":"message","role":"assistant","content":[{"type":"output_text","text":"Done."}]}`[1:], `
session.start
prompt.submit Go.
prompt.submit Use tabs.
turn.end Done. ok
tokens 0 in, 0 out, 0 cached`},

		{"web searches, each once", asked + `
02.000 response_item {"type":"web_search_call","status":"completed","action":{"query":"a"}}
02.000 response_item {"type":"web_search_call","status":"failed","action":{"query":"a"}}
03.000 event_msg {"type":"web_search_end","call_id":"w1","query":"b"}
03.000 response_item {"type":"web_search_call","status":"completed","action":{"query":"b"}}
04.000 event_msg {"type":"item_completed","item":{"type":"WebSearch","id":"w2","action":{"query":"c"}}}
04.000 response_item {"type":"web_search_call","id":"w2","status":"completed","action":{"query":"c"}}`[1:], `
session.start
prompt.submit Go.
tool.before web
tool.after ok
tool.before web
tool.after failed
tool.before web
tool.after ok
tool.before web
tool.after ok
tokens 0 in, 0 out, 0 cached`},

		{"calls in a rollout without items", asked + `
02.000 response_item {"type":"function_call","name":"exec_command","call_id":"a","arguments":"{\"cmd\":\"make\"}"}
03.000 response_item {"type":"function_call_output","call_id":"a","output":"Wall time: 1\nProcess running with session ID 7\nOutput:\n"}
04.000 response_item {"type":"function_call","name":"write_stdin","call_id":"b","arguments":"{\"session_id\":7}"}
05.000 response_item {"type":"function_call_output","call_id":"b","output":"Wall time: 1\nProcess exited with code 2\nOutput:\nno"}
06.000 response_item {"type":"custom_tool_call","name":"exec","call_id":"c","input":"await tools.apply_patch(p)"}
07.000 event_msg {"type":"patch_apply_end","call_id":"d","success":true,"changes":{"/w/a.go":{"type":"add"}}}
08.000 response_item {"type":"custom_tool_call_output","call_id":"c","output":"Script completed"}
09.000 response_item {"type":"function_call","name":"wait","call_id":"e","arguments":"{\"ids\":[\"agent\"]}"}`[1:], `
session.start
prompt.submit Go.
tool.before shell make
tool.before other
tool.after failed 2
tool.after failed 2
tool.before other
tool.before edit a.go
tool.after ok
tool.after ok
tool.before other
tokens 0 in, 0 out, 0 cached`},

		{"a file that begins in mid-turn", `
01.000 response_item {"type":"function_call","name":"shell","call_id":"a","arguments":"{\"command\":[\"ls\"]}"}
02.000 ` + tokenCount(900, 40), `
tool.before shell ls
tokens 40 in, 0 out, 0 cached`},
	} {
		t.Run(c.name, func(t *testing.T) {
			path := rollout(t, c.lines)
			tells(t, read(t, path), c.want)
			resumes(t, open(t, path)[0])
		})
	}
}

func TestCodexEarlyFormats(t *testing.T) {
	const (
		header = `{"id":"s","timestamp":"2025-05-01T10:00:00Z","instructions":null}`
		patch  = `{\"cmd\":[\"apply_patch\",\"*** Begin Patch\\n*** Add File: a.go\\n*** End Patch\"]}`
		result = `"{\"output\":\"ok\",\"metadata\":{\"exit_code\":0}}"`
	)
	items := []string{
		`{"type":"message","role":"user","content":[{"type":"input_text","text":"<environment_context>\nCurrent working directory: /w\n</environment_context>"}]}`,
		`{"type":"message","role":"user","content":[{"type":"input_text","text":"Go."}]}`,
		`{"type":"function_call","name":"shell","call_id":"a","arguments":"` + patch + `"}`,
		`{"type":"function_call_output","call_id":"a","output":` + result + `}`,
		`{"type":"message","role":"assistant","content":[{"type":"output_text","text":"Done."}]}`,
		`{"type":"message","role":"user","content":[{"type":"input_text","text":"Go."}]}`,
	}
	completions := []string{
		items[0], items[1],
		`{"role":"assistant","content":"","tool_calls":[{"id":"a","function":{"name":"shell","arguments":"` + patch + `"}}]}`,
		`{"role":"tool","tool_call_id":"a","content":` + result + `}`,
		`{"role":"assistant","content":"Done."}`, items[5],
	}
	for name, text := range map[string]string{
		"2025/05/01/rollout-a.jsonl": header + "\n" + `{"record_type":"state"}` + "\n" + strings.Join(items, "\n") + "\n",
		"rollout-responses.json":     `{"session":` + header + `,"items":[` + strings.Join(items, ",") + "]}",
		"rollout-completions.json":   `{"session":` + header + `,"items":[` + strings.Join(completions, ",") + "]}",
	} {
		t.Run(name, func(t *testing.T) {
			home := t.TempDir()
			write(t, filepath.Join(home, ".codex", "sessions", name), text)
			files := history.Machine{Home: home}.Files("codex")
			if len(files) != 1 {
				t.Fatalf("found %q, want one file", files)
			}
			got := read(t, files[0])
			tells(t, got, `
session.start
prompt.submit Go.
tool.before edit a.go
tool.after ok
turn.end Done. ok
prompt.submit Go.
tokens 0 in, 0 out, 0 cached`)
			if got[0].SessionID != "s" || got[0].Cwd != "/w" {
				t.Errorf("session %q in %q, want s in /w", got[0].SessionID, got[0].Cwd)
			}
		})
	}
}

func TestCodexSaysWhoDroveATurnAndAtWhichTier(t *testing.T) {
	got := read(t, rollout(t, `
00.000 session_meta {"id":"s","source":"exec","git":{"repository_url":"https://example.com/a/b.git"}}
01.000 event_msg {"type":"task_started","turn_id":"1"}
01.000 event_msg {"type":"user_message","message":"From a script."}
02.000 event_msg {"type":"task_started","turn_id":"2","turn_attribution":{"turn_trigger":"user"}}
02.000 event_msg {"type":"thread_settings_applied","thread_settings":{"model":"m","service_tier":"priority"}}
02.000 event_msg {"type":"user_message","message":"From a person."}
03.000 `+tokenCount(5, 5)))
	var headless []bool
	for _, e := range got {
		if e.Kind == taxonomy.PromptSubmit {
			headless = append(headless, e.Routing.Headless)
		}
	}
	if fmt.Sprint(headless) != "[true false]" {
		t.Errorf("headless = %v, want [true false]", headless)
	}
	last := got[len(got)-1]
	if last.Routing.Model != "m" || last.Data.Usage.Tier != envelope.TierFast || last.Repository != "https://example.com/a/b.git" {
		t.Errorf("model %q, tier %q, repository %q", last.Routing.Model, last.Data.Usage.Tier, last.Repository)
	}
}
