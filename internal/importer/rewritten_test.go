package importer_test

import (
	"fmt"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/hookledger/hookledger/adapters/history"
	"github.com/hookledger/hookledger/internal/health"
)

func TestAGeminiChatThatGrowsEndsEachTurnOnce(t *testing.T) {
	lines := []string{
		`{"sessionId":"s","projectHash":"h","startTime":"2026-03-02T10:00:00Z"}`,
		`{"id":"u1","type":"user","timestamp":"2026-03-02T10:00:01Z","content":"One"}`,
		`{"id":"g1","type":"gemini","timestamp":"2026-03-02T10:00:02Z","model":"m","content":"Looking."}`,
		`{"id":"g1","type":"gemini","timestamp":"2026-03-02T10:00:02Z","model":"m","content":"Looking.",` +
			`"toolCalls":[{"id":"c","name":"glob","status":"cancelled","timestamp":"2026-03-02T10:00:03Z"}]}`,
		`{"id":"u2","type":"user","timestamp":"2026-03-02T10:00:04Z","content":"Two"}`,
		`{"id":"g2","type":"gemini","timestamp":"2026-03-02T10:00:05Z","model":"m","content":"Done."}`,
	}
	whole, grown := newWorld(t), newWorld(t)
	whole.load(whole.write("chat.jsonl", strings.Join(lines, "\n")+"\n"))
	for i := range lines {
		grown.later()
		grown.load(grown.write("chat.jsonl", strings.Join(lines[:i+1], "\n")+"\n"))
	}
	whole.totalsAre(map[string]string{"s": "< 2 prompts, 1 calls, 2 ends, 0 tokens"})
	grown.tells(whole.story()...)
}

func TestAPiSessionThatGainsIDsCountsOnce(t *testing.T) {
	messages := []string{
		`"role":"user","content":"One"`,
		`"role":"assistant","stopReason":"toolUse","usage":{"input":1},` +
			`"content":[{"type":"text","text":"Looking."},{"type":"toolCall","id":"c","name":"bash","arguments":{"command":"ls"}}]`,
		`"role":"toolResult","toolCallId":"c","toolName":"bash","content":"a"`,
		`"role":"assistant","stopReason":"stop","usage":{"input":2},"content":"Done."`,
		`"role":"user","content":"Two"`,
		`"role":"assistant","stopReason":"stop","usage":{"input":4},"content":"Done."`,
		`"role":"user","content":"Three"`,
		`"role":"assistant","stopReason":"stop","usage":{"input":8},"content":"Done."`,
	}
	file := func(messages []string, withIDs bool) string {
		text := `{"type":"session","id":"s","timestamp":"2025-11-02T10:00:00Z","cwd":"/work"}` + "\n"
		for i, message := range messages {
			ids := ""
			if withIDs {
				ids = fmt.Sprintf(`"id":"%08x","parentId":"%08x",`, i+1, i)
			}
			text += fmt.Sprintf(`{"type":"message",%s"timestamp":"2025-11-02T10:00:%02dZ","message":{%s}}`+"\n", ids, i+1, message)
		}
		return text
	}
	w := newWorld(t)
	w.load(w.write("s.jsonl", file(messages[:6], false)))
	w.later()
	path := w.write("s.jsonl", file(messages, true))
	w.load(path)
	w.totalsAre(map[string]string{"s": "< 3 prompts, 1 calls, 3 ends, 15 tokens"})
	w.loadsNothing(path)
}

func TestACodexScriptIsNoCallBesideThoseThatTheHooksRecorded(t *testing.T) {
	const rollout = `{"timestamp":"2026-12-25T05:00:00Z","type":"session_meta","payload":{"id":"s","cwd":"/work"}}
{"timestamp":"2026-12-25T05:00:00Z","type":"event_msg","payload":{"type":"task_started","turn_id":"t"}}
{"timestamp":"2026-12-25T05:00:00Z","type":"event_msg","payload":{"type":"user_message","message":"One"}}
{"timestamp":"2026-12-25T05:00:01Z","type":"response_item","payload":{"type":"custom_tool_call","call_id":"x","name":"exec","input":"f()"}}
{"timestamp":"2026-12-25T05:00:02Z","type":"response_item","payload":{"type":"custom_tool_call_output","call_id":"x","output":"ok"}}
{"timestamp":"2026-12-25T05:00:03Z","type":"event_msg","payload":{"type":"task_complete","last_agent_message":"Done."}}
`
	const turn = `{"session_id":"s","turn_id":"t","cwd":"/work",`
	for hookedCalls, wantCalls := range []int{1, 1, 2} {
		w := newWorld(t)
		w.fire("codex", "UserPromptSubmit", turn+`"prompt":"One"}`)
		for i := range hookedCalls {
			call := turn + fmt.Sprintf(`"tool_name":"Bash","tool_use_id":"exec-%d","tool_input":{"command":"ls"}}`, i)
			w.fire("codex", "PreToolUse", call)
			w.fire("codex", "PostToolUse", call)
		}
		w.fire("codex", "Stop", turn+`"last_assistant_message":"Done."}`)
		w.later()
		w.load(w.write("rollout.jsonl", rollout))
		w.totalsAre(map[string]string{"s": fmt.Sprintf("< 1 prompts, %d calls, 1 ends, 0 tokens", wantCalls)})
	}
}

func TestDatabasesWithNoReaderAreNamed(t *testing.T) {
	w := newWorld(t)
	w.write(".cursor/chats/p/transcribed/store.db", "")
	w.write(".cursor/projects/p/agent-transcripts/transcribed/transcribed.jsonl", "")
	want := []string{
		w.write(".config/Cursor/User/globalStorage/state.vscdb", ""),
		w.write(".cursor/chats/p/old/store.db", ""),
		w.write(".opencode/opencode.db", ""),
	}
	im := w.importer()
	w.must(im.Hosts(t.Context()))
	findings, err := health.History(t.Context(), history.Machine{Home: w.dir})
	w.must(err)
	var inDoctor []string
	for _, f := range findings {
		inDoctor = append(inDoctor, f.Path)
	}
	if diff := gocmp.Diff([][]string{want, want}, [][]string{im.Unsupported, inDoctor}); diff != "" || im.Counts.Rejected > 0 {
		t.Errorf("%d rejected; -want +got:\n%s", im.Counts.Rejected, diff)
	}
}
