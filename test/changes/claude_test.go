// Package changes tests, through the built programs, which edits count as changes and which as denials.
package changes

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hookledger/hookledger/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

type object = map[string]any

func encode(t testing.TB, v any) string {
	text, err := json.Marshal(v)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// want fails unless a text has each part, and lacks each that starts with "!".
func want(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		part, unwanted := strings.CutPrefix(part, "!")
		if strings.Contains(text, part) == unwanted {
			t.Errorf("has %q: %v, in:\n%s", part, unwanted, text)
		}
	}
}

// claude plays Claude Code's side of the session "s", in the shapes of its captures.
type claude struct {
	*testenv.Machine
	hooked     bool
	transcript []string
}

const transcriptPath = ".claude/projects/p/s.jsonl"

func startClaude(t *testing.T, hooked bool) *claude {
	c := &claude{Machine: testenv.New(t), hooked: hooked}
	c.line("user", object{"role": "user", "content": "Please tidy the shop up"}, object{})
	c.fire("UserPromptSubmit", object{"prompt": "Please tidy the shop up"})
	return c
}

func (c *claude) fire(event string, payload object) {
	if !c.hooked {
		return
	}
	payload["session_id"], payload["prompt_id"], payload["hook_event_name"] = "s", "p1", event
	payload["cwd"], payload["transcript_path"] = c.UserHome, filepath.Join(c.UserHome, transcriptPath)
	c.Hook(encode(c.T, payload), "claude", event)
}

func (c *claude) line(kind string, message, line object) {
	line["type"], line["message"], line["sessionId"], line["promptId"], line["cwd"] = kind, message, "s", "p1", c.UserHome
	line["uuid"], line["timestamp"] = fmt.Sprint("u", len(c.transcript)), time.Now().UTC().Format(time.RFC3339Nano)
	c.transcript = append(c.transcript, encode(c.T, line)+"\n")
	c.Write(transcriptPath, strings.Join(c.transcript, ""))
}

// write begins to write a file, and returns the payload that the call's hooks share.
func (c *claude) write(id, name, content string) object {
	input := object{"file_path": filepath.Join(c.UserHome, name), "content": content}
	use := object{"type": "tool_use", "id": id, "name": "Write", "input": input}
	c.line("assistant", object{"id": "m" + id, "role": "assistant", "stop_reason": "tool_use", "content": []object{use}}, object{})
	payload := object{"tool_name": "Write", "tool_use_id": id, "tool_input": input}
	c.fire("PreToolUse", payload)
	return payload
}

func (c *claude) result(id, text string, isError bool, line object) {
	block := object{"type": "tool_result", "tool_use_id": id, "content": text, "is_error": isError}
	c.line("user", object{"role": "user", "content": []object{block}}, line)
}

func (c *claude) answer() {
	c.line("assistant", object{"id": "last", "role": "assistant", "stop_reason": "end_turn", "content": []object{{"type": "text", "text": "Done."}}}, object{})
	c.fire("Stop", object{"last_assistant_message": "Done."})
}

const rejected = "The user doesn't want to proceed with this tool use. The tool use was rejected " +
	"(eg. if it was a file edit, the new_string was NOT written to the file). "

func TestARefusalAtThePromptIsDeniedAfterSync(t *testing.T) {
	testenv.Slow(t)
	for name, r := range map[string]struct {
		text, shown string
		line        object
		turnGoesOn  bool
	}{
		"with a reason":       {rejected + "To tell you how to proceed, the user said:\nnot in production", "The user said: not in production", object{}, true},
		"which ends the turn": {rejected + "STOP what you are doing.", "The user doesn't want to proceed", object{}, false},
		"in other words":      {"It needs approval.", "It needs approval.", object{"toolDenialKind": "user-rejected"}, true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := startClaude(t, true)
			c.write("w1", "prod.ts", "new\n")
			c.Run("sync") // while the prompt is open
			c.result("w1", r.text, true, r.line)
			if r.turnGoesOn {
				c.answer()
			}
			for _, command := range []string{"sync", "sync", "import"} {
				c.Run(command)
				want(t, c.Run("show", "s"), "1 tool call (1 denied)", r.shown, "!Changed")
			}
			if results := c.Events("--kind", "tool.after"); len(results) != 1 {
				t.Errorf("the ledger has %d results", len(results))
			}
			want(t, c.Run("handoff", "s"), "prod.ts` was denied", "!Changed")
			want(t, c.Run("export", "s"), "**Denied:**", "!Files edited", "!+1")
			want(t, c.Run("stats", "--by", "agent", "--json"), `"tool_calls":1,"failed_calls":0,"denied_calls":1`)
			want(t, c.Run("sessions", "--file", "prod.ts", "--json"), "!session_id")
		})
	}
}

func TestAnOverwriteShowsWhatItRemoved(t *testing.T) {
	hunk := object{"oldStart": 1, "oldLines": 2, "newStart": 1, "newLines": 1, "lines": []string{"-one", "-two", "+three"}}
	for name, details := range map[string]object{
		"the old text": {"type": "update", "originalFile": "one\ntwo\n"},
		"only hunks":   {"type": "update", "originalFile": nil, "structuredPatch": []object{hunk}},
		"in a blob":    {"type": "update", "originalFile": "one\ntwo\n", "padding": strings.Repeat("x ", 300_000)},
	} {
		for _, hooked := range []bool{true, false} {
			t.Run(fmt.Sprint(name, ", hooked: ", hooked), func(t *testing.T) {
				t.Parallel()
				c := startClaude(t, hooked)
				payload := c.write("w1", "list.txt", "three\n")
				payload["tool_response"] = details
				c.fire("PostToolUse", payload)
				c.result("w1", "The file has been updated.", false, object{"toolUseResult": details})
				c.answer()
				if !hooked {
					c.Run("import")
				}
				want(t, c.Run("export", "s"), "+1 −2", "-one\n-two\n+three\n", "overwritten", "Files edited")
			})
		}
	}
}

// The first release stored both results without these details.
func TestImportCompletesStoredResults(t *testing.T) {
	c := startClaude(t, false)
	c.write("w1", "list.txt", "three\n")
	c.result("w1", "Updated.", false, object{"hidden_toolUseResult": object{"originalFile": "one\ntwo\n"}})
	c.write("w2", "prod.ts", "new\n")
	c.result("w2", "It needs approval.", true, object{"hidden_toolDenialKind": "user-rejected"})
	c.answer()
	c.Run("import")
	want(t, c.Run("export", "s"), "+1 −0", "2 tool calls (1 failed)")

	c.Write(transcriptPath, strings.ReplaceAll(strings.Join(c.transcript, ""), "hidden_", ""))
	c.Run("import")
	want(t, c.Run("export", "s"), "+1 −2", "2 tool calls (1 denied)")
}
