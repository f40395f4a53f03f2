package bench

import (
	"fmt"
	"strings"
	"time"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/taxonomy"
)

// A host is how one agent words its payloads.
type host struct {
	name      string
	models    []string
	events    map[taxonomy.Kind]string
	turnField string // empty if it has no turn ids
	subagents bool

	common        func(s *session, event string) object
	before, after func(*toolCall) object
	stop          func(reply string) object
}

type toolCall struct {
	class           taxonomy.Class
	id, path        string
	command, output string
	old, new        string
	exit            int
	took            time.Duration
}

var claudeEvents = map[taxonomy.Kind]string{
	taxonomy.SessionStart: "SessionStart", taxonomy.SessionEnd: "SessionEnd", taxonomy.PromptSubmit: "UserPromptSubmit",
	taxonomy.ToolBefore: "PreToolUse", taxonomy.ToolAfter: "PostToolUse", taxonomy.TurnEnd: "Stop",
	taxonomy.SubagentStart: "SubagentStart", taxonomy.SubagentEnd: "SubagentStop",
}

func claudeLike(s *session, event, transcript string) object {
	return object{
		"session_id": s.id, "transcript_path": transcript, "cwd": s.place.Worktree, "hook_event_name": event,
		"model": s.model, "permission_mode": "default",
	}
}

func claudeStop(reply string) object {
	return object{"stop_hook_active": false, "last_assistant_message": reply}
}

var claude = host{
	name: "claude", models: []string{"claude-sonnet-5-6", "claude-opus-5"}, events: claudeEvents, turnField: "prompt_id", subagents: true,
	common: func(s *session, event string) object {
		return claudeLike(s, event, "/home/dev/.claude/projects/-home-dev-src-"+s.project+"/"+s.id+".jsonl")
	},
	before: claudeCall,
	after: func(c *toolCall) object {
		p := claudeCall(c)
		p["duration_ms"] = c.took.Milliseconds()
		switch {
		case c.exit != 0:
			p["hook_event_name"], p["error"] = "PostToolUseFailure", fmt.Sprintf("Exit code %d\n%s", c.exit, c.output)
		case c.class == taxonomy.ClassShell:
			p["tool_response"] = object{"stdout": c.output, "stderr": "", "interrupted": false, "isImage": false}
		case c.class == taxonomy.ClassRead:
			p["tool_response"] = object{"type": "text", "file": object{"filePath": c.path, "content": c.output}}
		default:
			p["tool_response"] = object{"filePath": c.path, "oldString": c.old, "newString": c.new, "userModified": false}
		}
		return p
	},
	stop: claudeStop,
}

func claudeCall(c *toolCall) object {
	name, input := c.named("Bash", "Read", "Edit", "file_path", "old_string", "new_string")
	return object{"tool_name": name, "tool_input": input, "tool_use_id": "toolu_" + c.id}
}

// named returns a call's name and arguments, in a host's words for them.
func (c *toolCall) named(shell, read, edit, path, oldText, newText string) (name string, input object) {
	switch c.class {
	case taxonomy.ClassShell:
		return shell, object{"command": c.command}
	case taxonomy.ClassRead:
		return read, object{path: c.path}
	}
	return edit, object{path: c.path, oldText: c.old, newText: c.new}
}

var codex = host{
	name: "codex", models: []string{"gpt-6.3-astra", "gpt-5.5"}, events: claudeEvents, turnField: "turn_id", subagents: true,
	common: func(s *session, event string) object {
		return claudeLike(s, event, "/home/dev/.codex/sessions/2026/01/01/rollout-2026-01-01T09-00-00-"+s.id+".jsonl")
	},
	before: codexCall,
	after: func(c *toolCall) object {
		p := codexCall(c)
		p["tool_response"] = c.output
		return p
	},
	stop: claudeStop,
}

func codexCall(c *toolCall) object {
	name, command := "Bash", c.command
	marked := func(mark, text string) string {
		return mark + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n"+mark)
	}
	switch c.class {
	case taxonomy.ClassRead:
		command = "sed -n 1,80p " + c.path
	case taxonomy.ClassEdit:
		name = "apply_patch"
		command = fmt.Sprintf("*** Begin Patch\n*** Update File: %s\n@@\n%s\n%s\n*** End Patch\n",
			c.path, marked("-", c.old), marked("+", c.new))
	}
	return object{"tool_name": name, "tool_input": object{"command": command}, "tool_use_id": "exec-" + c.id}
}

var gemini = host{
	name: "gemini", models: []string{"gemini-3-pro"},
	events: map[taxonomy.Kind]string{
		taxonomy.SessionStart: "SessionStart", taxonomy.SessionEnd: "SessionEnd", taxonomy.PromptSubmit: "BeforeAgent",
		taxonomy.ToolBefore: "BeforeTool", taxonomy.ToolAfter: "AfterTool", taxonomy.TurnEnd: "AfterAgent",
	},
	common: func(s *session, event string) object {
		return object{
			"session_id": s.id, "transcript_path": "/home/dev/.gemini/tmp/" + s.project + "/chats/session-" + s.id[:8] + ".jsonl",
			"cwd": s.place.Worktree, "hook_event_name": event, "timestamp": s.now.Format(envelope.TimeLayout),
		}
	},
	before: geminiCall,
	after: func(c *toolCall) object {
		p, content := geminiCall(c), c.output
		if c.exit != 0 {
			content += fmt.Sprintf("Exit Code: %d\n", c.exit)
		}
		if c.class == taxonomy.ClassShell {
			content = "<untrusted_context>\nOutput: " + content + "Process Group PGID: 28586\n</untrusted_context>"
		}
		p["tool_response"] = object{"llmContent": content}
		return p
	},
	stop: func(reply string) object { return object{"prompt_response": reply, "stop_hook_active": false} },
}

func geminiCall(c *toolCall) object {
	name, input := c.named("run_shell_command", "read_file", "replace", "file_path", "old_string", "new_string")
	return object{"tool_name": name, "tool_input": input}
}

var copilot = host{
	name: "copilot", models: []string{"gpt-5.5"},
	events: map[taxonomy.Kind]string{
		taxonomy.SessionStart: "sessionStart", taxonomy.SessionEnd: "sessionEnd", taxonomy.PromptSubmit: "userPromptSubmitted",
		taxonomy.ToolBefore: "preToolUse", taxonomy.ToolAfter: "postToolUse", taxonomy.TurnEnd: "agentStop",
	},
	common: func(s *session, _ string) object {
		return object{"sessionId": s.id, "timestamp": s.now.UnixMilli(), "cwd": s.place.Worktree}
	},
	before: copilotCall,
	after: func(c *toolCall) object {
		p, text := copilotCall(c), c.output
		if c.class == taxonomy.ClassShell {
			text += fmt.Sprintf("<shellId: 0 completed with exit code %d>", c.exit)
		}
		p["toolResult"] = object{"resultType": "success", "textResultForLlm": text}
		return p
	},
	stop: func(string) object { return object{"stopReason": "end_turn"} },
}

func copilotCall(c *toolCall) object {
	name, input := c.named("bash", "view", "edit", "path", "old_str", "new_str")
	return object{"toolName": name, "toolArgs": input}
}
