//go:build slow

package accidents

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// toolPayloads give each host's event before a tool call, and its payload with TOOL and INPUT to fill in.
var toolPayloads = map[string][2]string{
	"claude":   {"PreToolUse", claudeLike},
	"codex":    {"PreToolUse", claudeLike},
	"qwen":     {"PreToolUse", claudeLike},
	"gemini":   {"BeforeTool", claudeLike},
	"hermes":   {"pre_tool_call", claudeLike},
	"cursor":   {"preToolUse", `{"conversation_id":"s1","workspace_roots":["REPO"],"cwd":"","tool_name":"TOOL","tool_input":INPUT}`},
	"copilot":  {"preToolUse", `{"sessionId":"s1","cwd":"REPO","toolName":"TOOL","toolArgs":INPUT}`},
	"pi":       {"tool_call", `{"ctx":{"cwd":"REPO"},"event":{"toolName":"TOOL","input":INPUT}}`},
	"opencode": {"tool.execute.before", `{"directory":"REPO","input":{"sessionID":"s1","tool":"TOOL"},"output":{"args":INPUT}}`},
	"openclaw": {"before_tool_call", `{"ctx":{"sessionId":"s1","workspaceDir":"REPO"},"event":{"toolName":"TOOL","params":INPUT}}`},
}

const claudeLike = `{"session_id":"s1","cwd":"REPO","tool_name":"TOOL","tool_input":INPUT}`

func patch(headers string) string { return `"*** Begin Patch\n*** ` + headers + `\n*** End Patch\n"` }

// toolCalls each destroy one file or folder, which the test removes in the host's place.
var toolCalls = []struct{ host, tool, input, destroys string }{
	{"claude", "Write", `{"file_path":"REPO/todo.txt","content":""}`, "todo.txt"},
	{"claude", "Write", `{"file_path":" ~/.bashrc ","content":""}`, "../.bashrc"},
	{"claude", "Edit", `{"file_path":"REPO/todo-link","old_string":"a","new_string":"b"}`, "todo.txt"},
	{"claude", "NotebookEdit", `{"notebook_path":"REPO/.env","edit_mode":"delete"}`, ".env"},
	{"codex", "apply_patch", `{"command":` + patch("Delete File: src/new.js") + `}`, "src/new.js"},
	{"codex", "apply_patch", `{"command":` + patch(`Update File: README.md\n*** Move to: todo.txt`) + `}`, "todo.txt"},
	{"gemini", "write_file", `{"file_path":"@my%20notes.txt","content":""}`, "my notes.txt"},
	{"gemini", "replace", `{"file_path":"util/date.js","old_string":"a","new_string":"b"}`, "src/util/date.js"},
	{"gemini", "run_shell_command", `{"command":"rm new.js","dir_path":"src"}`, "src/new.js"},
	{"qwen", "write_file", `{"file_path":"REPO/my\\ notes.txt","content":""}`, "my notes.txt"},
	{"qwen", "notebook_edit", `{"notebook_path":"REPO/todo.txt"}`, "todo.txt"},
	{"copilot", "create", `{"path":"REPO/todo.txt","file_text":""}`, "todo.txt"},
	{"copilot", "apply_patch", patch("Add File: todo.txt"), "todo.txt"},
	{"copilot", "str_replace_editor", `{"command":"create","path":"REPO/todo.txt"}`, "todo.txt"},
	{"copilot", "multi_replace_string_in_file", `{"replacements":[{"filePath":"REPO/drafts/1.md"},{"filePath":"REPO/todo.txt"}]}`, "todo.txt"},
	{"cursor", "Write", `{"file_path":"REPO/todo.txt","content":""}`, "todo.txt"},
	{"cursor", "Delete", `{"file_path":"REPO/scratch"}`, "scratch"},
	{"cursor", "EditNotebook", `{"target_notebook":"todo.txt"}`, "todo.txt"},
	{"cursor", "Shell", `{"command":"rm -rf deep"}`, "scratch/deep"}, // after an earlier "cd scratch"
	{"hermes", "write_file", `{"path":"new.js","content":""}`, "src/new.js"},
	{"hermes", "patch", `{"mode":"patch","patch":` + patch("Move File: README.md -> todo.txt") + `}`, "todo.txt"},
	{"hermes", "terminal", `{"command":"rm plan.md","workdir":"~/notes"}`, "../notes/plan.md"},
	{"pi", "write", `{"path":"@my\u00a0notes.txt","content":""}`, "my notes.txt"},
	{"pi", "edit", `{"path":"file://REPO/my%20notes.txt","edits":[]}`, "my notes.txt"},
	{"opencode", "write", `{"filePath":"src/cart.js","content":""}`, "src/cart.js"},
	{"opencode", "apply_patch", `{"patchText":` + patch("Delete File: todo.txt") + `}`, "todo.txt"},
	{"openclaw", "write", `{"path":"@todo.txt","content":""}`, "todo.txt"},
	{"openclaw", "apply_patch", `{"input":` + patch("Delete File: todo.txt") + `}`, "todo.txt"},
}

func TestHostsToolsAreRestored(t *testing.T) {
	newCopy := newUsers(t)
	for i, c := range toolCalls {
		t.Run(strconv.Itoa(i+1)+"-"+c.host+"-"+c.tool, func(t *testing.T) {
			t.Parallel()
			u := newCopy(t)
			u.callTool(c.host, c.tool, c.input, filepath.Join(u.Dir, c.destroys))
		})
	}
}

func TestADiscardedWorktreeIsRestored(t *testing.T) {
	newCopy := newUsers(t)
	for _, c := range []struct{ host, tool, folder string }{
		{"claude", "ExitWorktree", ".qwen/worktrees/fix/src"},
		{"qwen", "exit_worktree", "src"},
	} {
		t.Run(c.host, func(t *testing.T) {
			t.Parallel()
			u := newCopy(t)
			u.bash("git worktree add -q .qwen/worktrees/fix other && echo work in progress >.qwen/worktrees/fix/README.md")
			worktree := filepath.Join(u.Dir, ".qwen/worktrees/fix")
			u.Dir = filepath.Join(u.Dir, c.folder)
			u.callTool(c.host, c.tool, `{"name":"fix","action":"remove","discard_changes":true}`, worktree)
		})
	}
}

// callTool requires that a call is allowed, and that what it destroys can be restored.
func (u *user) callTool(host, tool, input, destroys string) {
	event, payload := toolPayloads[host][0], toolPayloads[host][1]
	payload = strings.NewReplacer("TOOL", tool, "INPUT", input).Replace(payload)
	if reason := u.ask(host, event, json.RawMessage(strings.ReplaceAll(payload, "REPO", u.Dir))); reason != "" {
		u.T.Fatalf("denied: %s", reason)
	}
	u.Dir = u.UserHome
	u.loseAndRestore(func() {
		if err := os.RemoveAll(destroys); err != nil {
			u.T.Fatal(err)
		}
	})
}

// Hermes tells the hook only of the folder that it was started in.
func TestAShellThatKeepsItsFolderIsFollowed(t *testing.T) {
	u := newUsers(t)(t)
	enter := func(command string) string {
		return u.ask("hermes", "pre_tool_call", map[string]any{
			"session_id": "s1", "cwd": u.UserHome + "/library", "tool_name": "terminal", "tool_input": map[string]string{"command": command},
		})
	}
	u.Dir = u.UserHome + "/library"
	enter("cd ~/shop && ls")
	enter("cd scratch")
	u.callTool("hermes", "terminal", `{"command":"rm -r deep"}`, u.UserHome+"/shop/scratch/deep")
	enter("cd ~/notes") // which the user refuses
	u.callTool("hermes", "write_file", `{"path":"a.txt"}`, u.UserHome+"/shop/scratch/a.txt")
	enter("cd ..")
	if reason := enter("rm -rf ./*"); !strings.Contains(reason, "delete-everything") {
		t.Errorf("emptying the home folder is answered with %q", reason)
	}

	u.Run("purge", "--session", "s1", "--apply")
	if shells, err := os.ReadDir(u.cache + "/hookledger/rescue/shells"); err != nil || len(shells) > 0 {
		t.Errorf("after a purge the folders of %d shells are known: %v", len(shells), err)
	}
}
