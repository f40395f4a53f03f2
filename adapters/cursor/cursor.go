// Package cursor is the adapter for Cursor. It is built from Cursor's
// documentation, and has not been run against the host.
package cursor

import (
	"cmp"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/common"
	"github.com/hookledger/hookledger/adapters/transcript"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/taxonomy"
)

// New returns the adapter.
func New() *adapters.Adapter {
	return &adapters.Adapter{
		Name: "cursor",
		Events: []adapters.Event{
			{Name: "sessionStart", Kind: taxonomy.SessionStart},
			// The alias is the name under which Cursor runs a hook written for Claude Code.
			{Name: "beforeSubmitPrompt", Aliases: []string{"UserPromptSubmit"}, Kind: taxonomy.PromptSubmit, Translate: common.Prompt},
			{Name: "preToolUse", Kind: taxonomy.ToolBefore, Translate: common.ToolCall},
			{Name: "beforeShellExecution", Kind: taxonomy.ToolBefore, Translate: shellCall, Echo: true},
			{Name: "postToolUse", Kind: taxonomy.ToolAfter, Translate: toolResult},
			{Name: "postToolUseFailure", Kind: taxonomy.ToolAfter, Translate: toolFailure},
			{Name: "afterAgentResponse", Kind: taxonomy.MessageAssistant, Translate: response},
			{Name: "stop", Kind: taxonomy.TurnEnd, Translate: stop},
			{Name: "subagentStart", Kind: taxonomy.SubagentStart, Translate: subagent},
			{Name: "subagentStop", Kind: taxonomy.SubagentEnd, Translate: subagent},
			{Name: "preCompact", Kind: taxonomy.CompactBefore, Translate: common.Compact},
			{Name: "sessionEnd", Kind: taxonomy.SessionEnd, Translate: common.Reason},
		},
		Noise: []string{
			"afterShellExecution", "afterFileEdit", "beforeReadFile", "beforeMCPExecution", "afterMCPExecution",
			"afterAgentThought", "beforeTabFileRead", "afterTabFileEdit", "workspaceOpen",
		},
		Fields: adapters.Fields{
			Event:      normalize.Sources{"hook_event_name"},
			Session:    normalize.Sources{"conversation_id", "session_id", "$CURSOR_SESSION_ID"},
			Turn:       normalize.Sources{"generation_id"},
			Subagent:   normalize.Sources{"subagent_id"},
			Cwd:        normalize.Sources{"cwd", "workspace_roots.0", "$CURSOR_PROJECT_DIR"},
			Transcript: normalize.Sources{"transcript_path"},
			Source:     normalize.Sources{"composer_mode"},
			Model:      normalize.Sources{"model", "model_id"},
		},
		Trim:            func(p normalize.Value) normalize.Value { return p.Without("user_email") },
		Inject:          inject,
		Intake:          adapters.Intake{AtFailure: true, AtStart: true, Limit: 10_000},
		Recognize:       recognize,
		Environment:     []string{"CURSOR_VERSION", "CURSOR_PROJECT_DIR"},
		Borrows:         "claude",
		RunsElsewhere:   true,
		Files:           fileTools,
		PersistentShell: true,
		Deny:            deny,
		Wiring:          wiring,
		History:         history{},
		Terminal:        &terminal,
		Traits:          &traits,
	}
}

// terminal is for the CLI, which may not have the editor's chats.
var terminal = adapters.Terminal{
	Program: "cursor-agent",
	Resume:  []string{"--resume", "{id}"},
	Start:   []string{"{prompt}"},
}

var traits = adapters.Traits{
	ResultsInHooks: true,
	KeystrokeTools: []string{"WriteShellStdin"},
	Keystrokes:     keystrokes,
	Hue:            5,
}

func recognize(p normalize.Value) bool {
	return p.Has("cursor_version") || p.Has("conversation_id") && p.Has("generation_id")
}

func deny(_ *adapters.Occurrence, reason string) []byte {
	return common.Reply(`{"permission":"deny","user_message":%s,"agent_message":%s}`, reason)
}

// inject at a prompt is not in Cursor's documentation, but is reported to work.
func inject(o *adapters.Occurrence, text adapters.Injection) []byte {
	if o.Kind != taxonomy.PromptSubmit {
		return common.Reply(`{"additional_context":%s}`, text.Context)
	}
	return common.Reply(`{"continue":true,"additional_context":%s}`, text.Context)
}

func keystrokes(input normalize.Value) string { return input.Get("chars").String() }

func shellCall(p normalize.Value, o *adapters.Occurrence) {
	o.Data.Tool = adapters.Tool("Shell", "", p)
}

func toolResult(p normalize.Value, o *adapters.Occurrence) {
	common.ToolCall(p, o)
	t, output := &o.Data.Tool, p.Get("tool_output").Unwrap()
	t.Output, t.DurationMS = common.Output(output), p.Get("duration").Count()
	adapters.FinishTool(t, output.Get("exitCode"), "")
}

func toolFailure(p normalize.Value, o *adapters.Occurrence) {
	common.ToolCall(p, o)
	t, failure := &o.Data.Tool, p.Get("failure_type").String()
	t.DurationMS = p.Get("duration").Count()
	adapters.FinishTool(t, normalize.Value{}, cmp.Or(p.Get("error_message").String(), failure, "failed"))
	if failure == "permission_denied" {
		common.Stopped(t, envelope.Denied)
	} else if p.Get("is_interrupt").Bool() {
		common.Stopped(t, envelope.Cancelled)
	}
}

func response(p normalize.Value, o *adapters.Occurrence) { o.Data.Response = p.Get("text").Text() }

func status(p normalize.Value, o *adapters.Occurrence) {
	o.Data.Outcome = common.Outcome(p.Get("status").String())
}

// stop reads the end of a turn, with the tokens of all its requests.
func stop(p normalize.Value, o *adapters.Occurrence) {
	status(p, o)
	o.Data.Usage = transcript.WithoutCached(common.Usage(p))
	o.Data.Usage.Summed = o.Data.Usage.Tokens() > 0
}

func subagent(p normalize.Value, o *adapters.Occurrence) {
	status(p, o)
	o.Data.AgentType = p.Get("subagent_type").String()
	o.Data.Prompt, o.Data.Response = p.Get("task").Text(), p.Get("summary").Text()
}
