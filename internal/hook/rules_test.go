package hook_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/internal/testenv"
)

func TestEveryWayIntoAShellIsJudged(t *testing.T) {
	m := testenv.New(t)
	for _, c := range []struct{ agent, event, payload string }{
		{"claude", "PreToolUse", `{"tool_name":"Monitor","tool_input":{"command":"CMD"}}`},
		{"claude", "PreToolUse", `{"tool_name":"PowerShell","tool_input":{"command":"CMD"}}`},
		{"qwen", "PreToolUse", `{"tool_name":"monitor","tool_input":{"command":"CMD"}}`},
		{"copilot", "preToolUse", `{"toolName":"write_bash","toolArgs":"{\"shellId\":\"1\",\"input\":\"CMD{enter}\"}"}`},
		{"cursor", "preToolUse", `{"tool_name":"WriteShellStdin","tool_input":{"chars":"\u0003CMD\r"}}`},
		{"hermes", "pre_tool_call", `{"tool_name":"process_manage","tool_input":{"action":"submit","data":"CMD"}}`},
		{"openclaw", "before_tool_call", `{"event":{"toolName":"process","params":{"action":"send-keys","literal":"CMD","keys":["Enter"]}}}`},
		{"openclaw", "before_tool_call", `{"event":{"toolName":"terminal","params":{"action":"input","data":"CMD\r"}}}`},
	} {
		for command, denied := range map[string]bool{"git reset --hard": true, "yes": false} {
			if reply := m.Hook(strings.Replace(c.payload, "CMD", command, 1), c.agent, c.event); (reply != "") != denied {
				t.Errorf("%s with %q: reply = %q", c.payload, command, reply)
			}
		}
	}
}

const (
	envRule     = "[[veto.rules]]\nname = 'no-env'\npaths = ['.env']\nmessage = 'Ask first.'\n"
	publishRule = "[[veto.rules]]\nname = 'no-publish'\nprogram = 'npm'\nsubcommand = 'publish'\n"
)

func TestEveryToolThatShowsAFileIsJudged(t *testing.T) {
	m := testenv.New(t)
	m.Write(configFile, envRule)
	for _, c := range []struct{ agent, event, payload string }{
		{"claude", "PreToolUse", `{"tool_name":"Grep","tool_input":{"pattern":".env","path":"FILE"}}`},
		{"claude", "PreToolUse", `{"tool_name":"Grep","tool_input":{"pattern":"a","glob":"*.js,**/FILE*"}}`},
		{"codex", "PreToolUse", `{"tool_name":"view_image","tool_input":{"path":"FILE"}}`},
		{"gemini", "BeforeTool", `{"tool_name":"grep_search","tool_input":{"pattern":"a","dir_path":"api","include_pattern":"{a,FILE}"}}`},
		{"gemini", "BeforeTool", `{"tool_name":"read_many_files","tool_input":{"include":["a.js","**/FILE"]}}`},
		{"qwen", "PreToolUse", `{"tool_name":"tool_call","tool_input":{"name":"zoom_image","arguments":{"file_path":"FILE"}}}`},
		{"copilot", "preToolUse", `{"toolName":"grep","toolArgs":"{\"pattern\":\"a\",\"paths\":[\"src\",\"FILE\"]}"}`},
		{"cursor", "preToolUse", `{"tool_name":"Grep","tool_input":{"pattern":"a","file_path":"FILE"}}`},
		{"hermes", "pre_tool_call", `{"tool_name":"search_files","tool_input":{"pattern":"a","file_glob":"FILE"}}`},
		{"openclaw", "before_tool_call", `{"event":{"toolName":"pdf","params":{"pdfs":["FILE"]}}}`},
	} {
		for file, denied := range map[string]bool{".env": true, "notes.md": false} {
			if reply := m.Hook(strings.Replace(c.payload, "FILE", file, 1), c.agent, c.event); (reply != "") != denied {
				t.Errorf("%s with %q: reply = %q", c.payload, file, reply)
			}
		}
	}
	if reply := m.Hook(`{"tool_name":"Glob","tool_input":{"pattern":"**/.env"}}`, "claude", "PreToolUse"); reply != "" {
		t.Errorf("listing names is denied: %s", reply)
	}
}

func TestAPermitCoversOneFile(t *testing.T) {
	m := testenv.New(t)
	m.Write(configFile, envRule)
	calls := 0
	denies := func(path string) bool {
		calls++
		payload := fmt.Sprintf(`{"session_id":"s","tool_use_id":"%d","tool_name":"Read","tool_input":{"file_path":%q}}`, calls, path)
		return strings.Contains(m.Hook(payload, "claude", "PreToolUse"), "which is protected. Ask first.")
	}
	if denies(".env.example") || !denies(".env") {
		t.Fatal("the rule does not hold for a file tool")
	}
	if out := m.Run("veto", "audit"); !strings.Contains(out, "Read .env") {
		t.Errorf("audit says %q", out)
	}
	if out := m.Run("veto", "allow-once"); !strings.Contains(out, "Read .env") {
		t.Errorf("allow-once says %q", out)
	}
	if other, same, again := denies("api/.env"), denies(".env"), denies(".env"); !other || same || !again {
		t.Errorf("denied: another file %v, the same %v, the same again %v", other, same, again)
	}
}

func TestOneBadRuleLeavesTheOthersOn(t *testing.T) {
	testenv.Slow(t)
	const bad = "[[veto.rules]]\nname = 'bad'\n"
	for _, fault := range []string{bad + "program = '/bin/rm'", bad + "program = 'npm'\nsubcomand = 'x'", bad + "program = 'npm'\nflags = '-f'"} {
		for _, file := range []string{configFile, "shop/.hookledger.toml"} {
			s := newShop(t)
			s.Write(file, "veto.sets = ['docker']\n"+fault+"\n"+publishRule)
			if !s.denies("shop", "npm publish") || !s.denies("shop", "docker volume prune") || s.denies("shop", "npm test") {
				t.Errorf("%s with %q: the sound rules do not hold, or the bad one does", file, fault)
			}
		}
	}
	s := newShop(t)
	s.Write(configFile, publishRule)
	s.denies("shop", "ls")
	s.Write(configFile, strings.Replace(publishRule, "'npm'", "'npm publish'", 1))
	if !s.denies("shop", "npm publish") || s.Events()[1].Data.Tool.Command != "npm publish" {
		t.Error("a slip in a rule cost its earlier version, or the event's content")
	}
}
