// Package claude is the adapter for Claude Code.
package claude

import (
	"cmp"
	"strings"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/common"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/taxonomy"
)

// New returns the adapter.
func New() *adapters.Adapter {
	return &adapters.Adapter{
		Name: "claude",
		Events: []adapters.Event{
			{Name: "SessionStart", Kind: taxonomy.SessionStart, Translate: common.Reason},
			{Name: "UserPromptSubmit", Kind: taxonomy.PromptSubmit, Translate: common.TurnPrompt, Unique: true},
			{Name: "PreToolUse", Kind: taxonomy.ToolBefore, Translate: common.ToolCall, Unique: true},
			{Name: "PermissionRequest", Kind: taxonomy.PermissionRequest, Translate: common.ToolCall},
			{Name: "PostToolUse", Kind: taxonomy.ToolAfter, Translate: toolResult, Unique: true},
			{Name: "PostToolUseFailure", Kind: taxonomy.ToolAfter, Translate: toolFailure, Unique: true},
			{Name: "Stop", Kind: taxonomy.TurnEnd, Translate: common.Stop},
			{Name: "StopFailure", Kind: taxonomy.TurnEnd, Translate: stopFailure},
			{Name: "SubagentStart", Kind: taxonomy.SubagentStart, Translate: common.Subagent},
			{Name: "SubagentStop", Kind: taxonomy.SubagentEnd, Translate: common.Subagent},
			{Name: "PreCompact", Kind: taxonomy.CompactBefore, Translate: common.Compact},
			{Name: "PostCompact", Kind: taxonomy.CompactAfter, Translate: common.Compact},
			{Name: "Notification", Kind: taxonomy.Notification, Translate: common.Notification},
			{Name: "SessionEnd", Kind: taxonomy.SessionEnd, Translate: common.Reason},
		},
		Noise: []string{"PostToolBatch", "MessageDisplay", "CwdChanged"},
		Fields: adapters.Fields{
			Event:      normalize.Sources{"hook_event_name"},
			Session:    normalize.Sources{"session_id", "sessionId", "$CLAUDE_CODE_SESSION_ID", "$CLAUDE_SESSION_ID"},
			Turn:       normalize.Sources{"prompt_id"},
			Subagent:   normalize.Sources{"agent_id"},
			Cwd:        normalize.Sources{"cwd", "$CLAUDE_PROJECT_DIR"},
			Transcript: normalize.Sources{"transcript_path"},
			Platform:   normalize.Sources{"=cli"},
			Source:     normalize.Sources{"source"},
			Model:      normalize.Sources{"model"},
			Headless:   runsHeadless,
		},
		Inject: common.InjectNested("UserPromptSubmit"),
		Intake: adapters.Intake{
			AtFailure: true, AtStart: true, Limit: 10_000,
			NoticeAt: []string{"SessionStart", "UserPromptSubmit", "Stop"},
		},
		Recognize:   recognize,
		Environment: []string{"CLAUDECODE", "CLAUDE_CODE_SESSION_ID"},
		Files:       fileTools,
		Deny:        common.DenyNested,
		Timeout:     timeout,
		Wiring:      wiring,
		History:     history{},
		Model:       modelCaller{},
		Terminal:    &terminal,
		Traits:      &traits,
	}
}

var terminal = adapters.Terminal{
	Program: "claude",
	Resume:  []string{"--resume", "{id}"},
	Start:   []string{"{prompt}"},
}

var traits = adapters.Traits{
	Unwrap:           unwrap,
	Subject:          planHeading,
	ForksKeepTurnIDs: true,
	Refusals: []string{
		"The user doesn't want to proceed",
		"The user doesn't want to take this action",
		"Permission for this tool use was denied",
		"Permission for this action",
		"Permission to use ",
		"Claude requested permissions to ",
		"PreToolUse:",
		"<tool_use_error>File is in a directory that is denied by your permission settings",
	},
	RefusalFeedback:   refusalFeedback,
	HooksSkipRefusals: true,
	ResultsInHooks:    true,
	ResultsInHistory:  true,
	TellsOverwrites:   true,
	Replaced:          replaced,
	ResultDetails:     "tool_response",
	Provider:          "anthropic",
	Hue:               1,
}

func refusalFeedback(message string) string {
	_, words, found := strings.Cut(message, "the user said:")
	if !found {
		_, words, _ = strings.Cut(message, "The user said:")
	}
	words, _, _ = strings.Cut(words, "\n\nNote: The user's next message")
	return words
}

func runsHeadless(getenv func(string) string) bool {
	return isHeadless(getenv("CLAUDE_CODE_ENTRYPOINT")) && getenv("CLAUDE_CODE_SESSION_ATTENDED") != "1"
}

func recognize(p normalize.Value) bool {
	hasForeignKey := p.Has("conversation_id") || p.Has("turn_id") || p.Has("timestamp")
	if hasForeignKey || !p.Has("hook_event_name") {
		return false
	}
	path := strings.ReplaceAll(p.Get("transcript_path").String(), `\`, "/")
	return p.Has("prompt_id") || strings.Contains(path, "/projects/")
}

func toolResult(p normalize.Value, o *adapters.Occurrence) {
	common.ToolCall(p, o)
	t, response := &o.Data.Tool, p.Get("tool_response")
	// The response to a change repeats the change, and the file before it.
	if !response.IsObject() || t.Class != taxonomy.ClassWrite && t.Class != taxonomy.ClassEdit {
		t.Output = common.Output(response)
	}
	t.Outcome, t.DurationMS = envelope.OK, p.Get("duration_ms").Count()
	if response.Get("interrupted").Bool() {
		common.Stopped(t, envelope.Cancelled)
	}
}

func toolFailure(p normalize.Value, o *adapters.Occurrence) {
	common.ToolCall(p, o)
	t, message := &o.Data.Tool, cmp.Or(common.Message(p.Get("error")), "failed")
	if first, rest, _ := strings.Cut(message, "\n"); strings.HasPrefix(first, "Exit code ") {
		t.ExitCode, t.Output = common.ExitCodeAfter(first, "Exit code "), rest
	}
	t.Outcome, t.Error, t.DurationMS = envelope.Failed, message, p.Get("duration_ms").Count()
	if p.Get("is_interrupt").Bool() {
		common.Stopped(t, envelope.Cancelled)
	}
}

// stopFailure keeps the last message out of the response: it is the API's error.
func stopFailure(p normalize.Value, o *adapters.Occurrence) {
	o.Data.Outcome = envelope.Failed
	o.Data.Error = envelope.Error{Type: p.Get("error").String(), Message: p.Get("last_assistant_message", "error_details").String()}
}
