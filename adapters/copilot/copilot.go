// Package copilot is the adapter for GitHub Copilot CLI.
//
// Copilot has two dialects: its own, with camelCase event names, and one like
// Claude Code's, with PascalCase names. One occurrence gets the same key in both.
package copilot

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
		Name: "copilot",
		Events: []adapters.Event{
			{Name: "sessionStart", Aliases: []string{"SessionStart"}, Kind: taxonomy.SessionStart, Translate: common.Reason},
			{Name: "userPromptSubmitted", Aliases: []string{"UserPromptSubmit"}, Kind: taxonomy.PromptSubmit, Translate: common.Prompt},
			{Name: "preToolUse", Aliases: []string{"PreToolUse"}, Kind: taxonomy.ToolBefore, Translate: toolCall},
			{Name: "permissionRequest", Aliases: []string{"PermissionRequest"}, Kind: taxonomy.PermissionRequest, Translate: toolCall},
			{Name: "postToolUse", Aliases: []string{"PostToolUse"}, Kind: taxonomy.ToolAfter, Translate: toolResult},
			{Name: "postToolUseFailure", Aliases: []string{"PostToolUseFailure"}, Kind: taxonomy.ToolAfter, Translate: toolFailure},
			{Name: "agentStop", Aliases: []string{"Stop"}, Kind: taxonomy.TurnEnd, Translate: common.Stop},
			{Name: "subagentStart", Aliases: []string{"SubagentStart"}, Kind: taxonomy.SubagentStart, Translate: common.Subagent},
			{Name: "subagentStop", Aliases: []string{"SubagentStop"}, Kind: taxonomy.SubagentEnd, Translate: common.Subagent},
			{Name: "preCompact", Aliases: []string{"PreCompact"}, Kind: taxonomy.CompactBefore, Translate: common.Compact},
			{Name: "notification", Aliases: []string{"Notification"}, Kind: taxonomy.Notification, Translate: common.Notification},
			{Name: "errorOccurred", Aliases: []string{"ErrorOccurred"}, Kind: taxonomy.Error, Translate: errorOccurred},
			{Name: "sessionEnd", Aliases: []string{"SessionEnd"}, Kind: taxonomy.SessionEnd, Translate: common.Reason},
		},
		Noise: []string{"userPromptTransformed"},
		Fields: adapters.Fields{
			Event:         normalize.Sources{"hook_event_name", "hookName"},
			Session:       normalize.Sources{"sessionId", "session_id", "$COPILOT_SESSION_ID"},
			Subagent:      normalize.Sources{"agentId", "agent_id"},
			ParentSession: normalize.Sources{"parentAgentId", "parent_agent_id"},
			Time:          normalize.Sources{"timestamp"},
			Cwd:           normalize.Sources{"cwd", "$COPILOT_PROJECT_DIR"},
			Transcript:    normalize.Sources{"transcriptPath", "transcript_path"},
			Platform:      normalize.Sources{"=cli"},
			Source:        normalize.Sources{"source"},
			Model:         normalize.Sources{"model"},
		},
		Infer:  infer,
		Finish: ownParent,
		Inject: inject,
		Intake: adapters.Intake{
			AtFailure: true, AtStart: true,
			NoticeAt: []string{"agentStop"},
		},
		Recognize:   recognize,
		Environment: []string{"COPILOT_CLI", "COPILOT_SESSION_ID"},
		Borrows:     "claude",
		Files:       fileTools,
		Deny:        deny,
		Timeout:     timeout,
		Wiring:      wiring,
		History:     history{},
		Terminal:    &terminal,
		Traits:      &traits,
	}
}

var terminal = adapters.Terminal{
	Program: "copilot",
	Resume:  []string{"--resume={id}"},
	Start:   []string{"--interactive", "{prompt}"},
}

var traits = adapters.Traits{
	Unwrap: unwrap,
	Refusals: []string{
		"The user rejected this tool call",
		"Permission denied and could not request permission",
		"Denied by preToolUse hook",
	},
	RefusalFeedback:   refusalFeedback,
	HooksSkipRefusals: true,
	ResultsInHooks:    true,
	ResultsInHistory:  true,
	TellsOverwrites:   true,
	Replaced:          replaced,
	KeystrokeTools:    []string{"write_bash", "write_powershell", "write_shell", "send_to_terminal"}, // the last is VS Code's
	Keystrokes:        keystrokes,
	Hue:               4,
}

// recognize relies on the timestamp, which Claude Code never sends, and on the
// transcript path, which Gemini always does.
func recognize(p normalize.Value) bool {
	timestamp := p.Get("timestamp")
	if !timestamp.Exists() || p.Has("prompt_id") {
		return false
	}
	if !timestamp.IsString() {
		return p.Has("sessionId") && p.Has("cwd") && !common.IsWholeTurn(p)
	}
	return p.Has("hook_event_name") &&
		(!p.Has("transcript_path") || strings.HasSuffix(p.Get("transcript_path").String(), "events.jsonl"))
}

// infer names a camelCase event by a member that no later one in the list has.
func infer(p normalize.Value) string {
	if p.Has("toolName") && p.Has("error") {
		return "postToolUseFailure"
	}
	for _, sign := range [...]struct{ member, event string }{
		{"toolResult", "postToolUse"}, {"toolName", "preToolUse"},
		{"transformedPrompt", "userPromptTransformed"}, {"prompt", "userPromptSubmitted"},
		{"response", "subagentStop"}, {"stopReason", "agentStop"}, {"agentName", "subagentStart"},
		{"error", "errorOccurred"}, {"trigger", "preCompact"}, {"source", "sessionStart"}, {"reason", "sessionEnd"},
	} {
		if p.Has(sign.member) {
			return sign.event
		}
	}
	return ""
}

// deny answers in Copilot's own form, which both dialects obey.
func deny(_ *adapters.Occurrence, reason string) []byte {
	return common.Reply(`{"permissionDecision":"deny","permissionDecisionReason":%s}`, reason)
}

// ownParent clears the parent on events about a subagent that come under the
// parent's own session id.
func ownParent(_ normalize.Value, o *adapters.Occurrence) {
	if o.ParentSessionID == o.SessionID {
		o.ParentSessionID = ""
	}
}

func keystrokes(input normalize.Value) string {
	return strings.ReplaceAll(input.Get("input", "command").String(), "{enter}", "\n")
}

func refusalFeedback(message string) string {
	_, words, _ := strings.Cut(message, "User feedback:")
	return words
}

func toolCall(p normalize.Value, o *adapters.Occurrence) {
	o.Data.Tool = adapters.Tool(p.Get("toolName", "tool_name").String(), "", p.Get("toolArgs", "toolInput", "tool_input"))
}

func toolResult(p normalize.Value, o *adapters.Occurrence) {
	toolCall(p, o)
	t, result := &o.Data.Tool, p.Get("toolResult", "tool_result")
	t.Output = result.Get("textResultForLlm", "text_result_for_llm").String()
	if t.Class == taxonomy.ClassShell {
		t.Output, t.ExitCode = shellResult(t.Output)
	}
	switch kind := result.Get("resultType", "result_type").String(); kind {
	case "success", "":
		adapters.FinishTool(t, normalize.Value{}, "")
	case "denied", "rejected":
		common.Stopped(t, envelope.Denied)
	default:
		adapters.FinishTool(t, normalize.Value{}, cmp.Or(t.Output, kind))
	}
}

func toolFailure(p normalize.Value, o *adapters.Occurrence) {
	toolCall(p, o)
	adapters.FinishTool(&o.Data.Tool, normalize.Value{}, cmp.Or(common.Message(p.Get("error")), "failed"))
}

func errorOccurred(p normalize.Value, o *adapters.Occurrence) {
	o.Data.Error = envelope.Error{
		Type: p.Get("errorContext", "error_context", "error.name").String(), Message: common.Message(p.Get("error")),
	}
}

// shellResult returns a command's own output, and its exit code if it has ended.
func shellResult(text string) (output string, exitCode *int64) {
	i := strings.LastIndexByte(text, '\n')
	if last := text[i+1:]; strings.HasPrefix(last, "<") && strings.HasSuffix(last, ">") {
		exitCode = common.ExitCodeAfter(last, "with exit code ")
		if exitCode != nil {
			return text[:max(i, 0)], exitCode
		}
	}
	return text, nil
}

// inject gives a notice as a line of progress, which Copilot shows in its timeline.
func inject(_ *adapters.Occurrence, text adapters.Injection) []byte {
	if text.Notice != "" { // at a turn's end, which has no context
		return common.Reply(`{"type":"progress","message":%s}`, text.Notice)
	}
	return common.Reply(`{"additionalContext":%s}`, text.Context)
}
