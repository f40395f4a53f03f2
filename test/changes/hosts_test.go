package changes

import (
	"strings"
	"testing"

	"github.com/hookledger/hookledger/internal/testenv"
)

func TestOtherHostsTranscripts(t *testing.T) {
	testenv.Slow(t)
	const (
		codexPatch = `{"timestamp":"2026-03-01T09:00:00Z","type":"session_meta","payload":{"id":"s","cwd":"/w"}}
{"timestamp":"2026-03-01T09:00:01Z","type":"event_msg","payload":{"type":"user_message","message":"Change it"}}
{"timestamp":"2026-03-01T09:00:02Z","type":"response_item","payload":{"type":"custom_tool_call","name":"apply_patch","call_id":"c","input":"*** Begin Patch\n*** Update File: a.txt\n@@\n-x\n+y\n*** End Patch"}}
{"timestamp":"2026-03-01T09:00:03Z","type":"response_item","payload":{"type":"custom_tool_call_output","call_id":"c","output":"RESULT"}}`
		geminiWrite = `{"sessionId":"s","projectHash":"h","startTime":"2026-03-01T09:00:00Z"}
{"id":"u","timestamp":"2026-03-01T09:00:01Z","type":"user","content":"Change it"}
{"id":"g","timestamp":"2026-03-01T09:00:02Z","type":"gemini","model":"m","toolCalls":[{"id":"c","name":"write_file","args":{"file_path":"/w/a.txt","content":"y\n"},RESULT}]}`
		openCodeWrite = `{"info":{"id":"s","directory":"/w"},"messages":[` +
			`{"info":{"id":"u","role":"user","time":{"created":1772355600000}},"parts":[{"type":"text","text":"Change it"}]},` +
			`{"info":{"id":"a","role":"assistant","time":{"created":1772355601000,"completed":1772355602000}},` +
			`"parts":[{"type":"tool","tool":"write","callID":"c","state":{"input":{"filePath":"a.txt","content":"y\n"},RESULT}}]}]}`
		piWrite = `{"type":"session","id":"s","timestamp":"2026-03-01T09:00:00Z","cwd":"/w"}
{"type":"message","id":"u","timestamp":"2026-03-01T09:00:01Z","message":{"role":"user","content":"Change it"}}
{"type":"message","id":"a","timestamp":"2026-03-01T09:00:02Z","message":{"role":"assistant","stopReason":"toolUse","content":[{"type":"toolCall","id":"c","name":"write","arguments":{"path":"a.txt","content":"y\n"}}]}}
{"type":"message","id":"r","timestamp":"2026-03-01T09:00:03Z","message":{"role":"toolResult","toolCallId":"c",RESULT}}`
	)
	denied, failed := []string{"(1 denied)", "!Files edited"}, []string{"(1 failed)", "!Files edited", "!+1"}
	for name, c := range map[string]struct {
		transcript, result string
		want               []string
	}{
		"codex, refused": {codexPatch, "patch rejected by user", denied},
		"codex, failed":  {codexPatch, "apply_patch verification failed: no such lines", failed},
		"codex, done":    {codexPatch, "Success.", []string{"+1 −1", "Files edited"}},
		"gemini, refused": {
			geminiWrite,
			`"status":"cancelled","result":[{"functionResponse":{"response":{"error":"[Operation Cancelled] Reason: User denied execution."}}}]`, denied,
		},
		"gemini, overwritten": {geminiWrite, `"status":"success","resultDisplay":{"originalContent":"w\nx\n"}`, []string{"+1 −2", "-w\n-x\n+y"}},
		"opencode, refused":   {openCodeWrite, `"status":"error","error":"The user rejected permission to use this specific tool call."`, denied},
		"opencode, not told":  {openCodeWrite, `"status":"completed","metadata":{"exists":true}`, []string{"+1", "!−0"}},
		"pi, failed":          {piWrite, `"isError":true,"content":"EACCES"`, failed},
		"pi, with a diff":     {piWrite, `"details":{"patch":"--- a.txt\n+++ a.txt\n@@ -1,2 +1,1 @@\n-w\n-x\n+y\n"}`, []string{"+1 −2", "-w\n-x\n+y"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := testenv.New(t)
			m.Run("import", m.Write("transcript.json", strings.Replace(c.transcript, "RESULT", c.result, 1)+"\n"))
			want(t, m.Run("export", "s"), c.want...)
		})
	}
}

func TestACodexPatchThatExitsBadlyChangesNothing(t *testing.T) {
	m := testenv.New(t)
	for file, code := range map[string]string{"done.ts": "0", "locked.ts": "1"} {
		m.Hook(encode(t, object{
			"session_id": "s", "turn_id": "t", "cwd": m.UserHome, "tool_name": "apply_patch", "tool_use_id": file,
			"tool_input":    object{"command": "*** Begin Patch\n*** Add File: " + file + "\n+x\n*** End Patch\n"},
			"tool_response": "Exit code: " + code + "\nWall time: 0 seconds\nOutput:\n",
		}), "codex", "PostToolUse")
	}
	want(t, m.Run("export", "s"), "**Files edited:** `done.ts`\n", "(1 failed)")
}

// Copilot's hooks give no call ids, and its subagents have sessions of their own.
func TestASubagentsWorkCountsInItsParent(t *testing.T) {
	m := testenv.New(t)
	at := int64(1772355600000)
	fire := func(session, event string, payload object) {
		at += 1000
		payload["sessionId"], payload["timestamp"], payload["cwd"] = session, at, m.UserHome
		m.Hook(encode(t, payload), "copilot", event)
	}
	edit := func(name string) object {
		return object{"toolName": "edit", "toolArgs": object{"path": name, "old_str": "a", "new_str": "b"}, "agentId": "child", "parentAgentId": "top"}
	}
	fire("top", "userPromptSubmitted", object{"prompt": "Please hand the work over"})
	fire("top", "subagentStart", object{"agentId": "child", "agentType": "task"})
	done, refused := edit("done.ts"), edit("refused.ts")
	fire("child", "preToolUse", done)
	done["toolResult"] = object{"resultType": "success"}
	fire("child", "postToolUse", done)
	fire("child", "preToolUse", refused)
	refused["error"] = "The user rejected this tool call. User feedback: leave it"
	fire("child", "postToolUseFailure", refused)
	fire("top", "agentStop", object{"stopReason": "end_turn"})

	want(t, m.Run("show", "top"), "1 denied in subagents", "Changed  ", "The user said: leave it")
	want(t, m.Run("sessions", "--file", "done.ts", "--json"), `"session_id":"top"`, `"session_id":"child"`, `"subagent_denied_calls":1`)
	want(t, m.Run("handoff", "top"), "done.ts`", "`edit refused.ts` was denied: The user said: leave it")
	want(t, m.Run("export", "top"), "**Files edited:** `done.ts`\n", "**Denied:**")
	want(t, m.Run("stats", "--by", "agent", "--json"), `"denied_calls":1`)
	want(t, m.Run("memory", "view", "--project", m.UserHome), "done.ts", "!refused.ts")
}

func TestARefusalIsNotTakenForTheNextTry(t *testing.T) {
	m := testenv.New(t)
	const args = `{"path":"a.txt","old_str":"a","new_str":"b"}`
	const transcript = `{"type":"session.start","id":"1","timestamp":"2026-03-01T09:00:00Z","data":{"sessionId":"s"}}
{"type":"user.message","id":"2","timestamp":"2026-03-01T09:00:01Z","data":{"content":"Change it"}}
{"type":"tool.execution_start","id":"3","timestamp":"2026-03-01T09:00:02Z","data":{"toolCallId":"c1","toolName":"edit","arguments":` + args + `}}
{"type":"tool.execution_complete","id":"4","timestamp":"2026-03-01T09:00:03Z","data":{"toolCallId":"c1","success":false,"error":{"code":"rejected","message":"No."}}}
{"type":"tool.execution_start","id":"5","timestamp":"2026-03-01T09:00:14Z","data":{"toolCallId":"c2","toolName":"edit","arguments":` + args + `}}
{"type":"tool.execution_complete","id":"6","timestamp":"2026-03-01T09:00:15Z","data":{"toolCallId":"c2","success":true}}
{"type":"assistant.message","id":"7","timestamp":"2026-03-01T09:00:16Z","data":{"content":"Done."}}
`
	m.Write(".copilot/session-state/s/events.jsonl", transcript)
	const call = `"toolName":"edit","toolArgs":` + args
	for _, firing := range [][3]string{
		{"01", "userPromptSubmitted", `"prompt":"Change it"`}, {"02", "preToolUse", call}, {"14", "preToolUse", call},
		{"15", "postToolUse", call + `,"toolResult":{"resultType":"success"}`}, {"16", "agentStop", `"stopReason":"end_turn"`},
	} {
		m.Hook(`{"sessionId":"s","cwd":"/w","timestamp":17723556`+firing[0]+`100,`+firing[2]+`}`, "copilot", firing[1])
	}
	m.Run("sync")
	want(t, m.Run("show", "s"), "2 tool calls (1 denied)", "Changed", "!no result")
}
