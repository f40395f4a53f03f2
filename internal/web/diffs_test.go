package web_test

import (
	"testing"

	"github.com/hookledger/hookledger/internal/testenv"
)

func TestDiffsShowWhatBecameOfAWrite(t *testing.T) {
	m := testenv.New(t)
	fire := func(event, id, rest string) {
		m.Hook(`{"session_id":"s","prompt_id":"p","cwd":"/w","tool_name":"Write","tool_use_id":"`+id+
			`","tool_input":{"file_path":"/w/`+id+`.txt","content":"new\n"}`+rest+`}`, "claude", event)
	}
	fire("PreToolUse", "done", "")
	fire("PostToolUse", "done", `,"tool_response":{"originalFile":"one\ntwo\n"}`)
	fire("PreToolUse", "failed", "")
	fire("PostToolUseFailure", "failed", `,"error":"EACCES"`)
	s := start(m, "ui")
	const overwritten = `<span class="tag">overwritten</span><span class="diffstat"><ins>+1</ins><del>−2</del></span>`
	const notApplied = `<span class="tag">not applied</span><span class="diffstat"></span>`
	s.page("/sessions/claude/s", overwritten, notApplied, "Changed: done.txt")
	s.page("/sessions/claude/s?step=1", overwritten)
	s.page("/sessions/claude/s?step=2", notApplied)
}
