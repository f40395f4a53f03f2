// Package codex is the adapter for Codex CLI.
package codex

import (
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
		Name: "codex",
		Events: []adapters.Event{
			{Name: "SessionStart", Kind: taxonomy.SessionStart, Translate: common.Reason},
			{Name: "UserPromptSubmit", Kind: taxonomy.PromptSubmit, Translate: common.TurnPrompt, Unique: true},
			{Name: "PreToolUse", Kind: taxonomy.ToolBefore, Translate: common.ToolCall, Unique: true},
			{Name: "PermissionRequest", Kind: taxonomy.PermissionRequest, Translate: common.ToolCall},
			{Name: "PostToolUse", Kind: taxonomy.ToolAfter, Translate: toolResult, Unique: true},
			{Name: "Stop", Kind: taxonomy.TurnEnd, Translate: common.Stop},
			{Name: "Interrupt", Kind: taxonomy.TurnEnd, Translate: interrupt},
			{Name: "SubagentStart", Kind: taxonomy.SubagentStart, Translate: common.Subagent},
			{Name: "SubagentStop", Kind: taxonomy.SubagentEnd, Translate: common.Subagent},
			{Name: "PreCompact", Kind: taxonomy.CompactBefore, Translate: common.Compact},
			{Name: "PostCompact", Kind: taxonomy.CompactAfter, Translate: common.Compact},
			{Name: "SessionEnd", Kind: taxonomy.SessionEnd, Translate: common.Reason},
		},
		Fields: adapters.Fields{
			Event:      normalize.Sources{"hook_event_name"},
			Session:    normalize.Sources{"session_id", "sessionId", "$CODEX_SESSION_ID"},
			Turn:       normalize.Sources{"turn_id"},
			Subagent:   normalize.Sources{"agent_id"},
			Cwd:        normalize.Sources{"cwd"},
			Transcript: normalize.Sources{"transcript_path"},
			Platform:   normalize.Sources{"=cli"},
			Source:     normalize.Sources{"source"},
			Model:      normalize.Sources{"model"},
		},
		Inject: common.InjectNested("UserPromptSubmit"),
		Intake: adapters.Intake{
			AtFailure: true, AtStart: true, Limit: 10_000,
			NoticeAt: []string{"SessionStart", "UserPromptSubmit", "Stop"},
		},
		Recognize:   recognize,
		Environment: []string{"CODEX_MANAGED_BY_NPM", "CODEX_SESSION_ID"},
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
	Program: "codex",
	Resume:  []string{"resume", "{id}"},
	Start:   []string{"{prompt}"},
}

var traits = adapters.Traits{
	Subject:           planHeading,
	Unwrap:            unwrap,
	Refusals:          refusals,
	OutcomeFromOutput: outcomeFromOutput,
	HooksSkipRefusals: true,
	ResultsInHooks:    true,
	ResultsInHistory:  true,
	KeystrokeTools:    []string{"write_stdin"},
	Keystrokes:        keystrokes,
	Provider:          "openai",
	Hue:               2,
}

func recognize(p normalize.Value) bool {
	if !p.Has("hook_event_name") || p.Has("prompt_id") {
		return false
	}
	path := p.Get("transcript_path").String()
	return p.Has("turn_id") || strings.HasPrefix(path[strings.LastIndexAny(path, `/\`)+1:], "rollout-")
}

// toolResult leaves a command's outcome open: only the transcript has its exit code.
func toolResult(p normalize.Value, o *adapters.Occurrence) {
	common.ToolCall(p, o)
	t := &o.Data.Tool
	t.Output = common.Output(p.Get("tool_response"))
	if t.Class != taxonomy.ClassShell {
		t.Outcome = envelope.OK
	}
}

func keystrokes(input normalize.Value) string { return input.Get("chars").String() }

func interrupt(_ normalize.Value, o *adapters.Occurrence) { o.Data.Outcome = envelope.Cancelled }

const commandRejected = "exec command rejected by user"

var refusals = []string{"patch rejected", commandRejected, "Command blocked by", "Tool call blocked by"}

// outcomeFromOutput reads what Codex hands the model in place of a call's output.
func outcomeFromOutput(t *envelope.Tool) {
	if t.Class != taxonomy.ClassEdit && t.Output != commandRejected {
		return // a command's own output could start with anything
	}
	message := strings.TrimPrefix(t.Output, "Error: ")
	exitedBadly := strings.HasPrefix(message, "Exit code: ") && !strings.HasPrefix(message, "Exit code: 0\n")
	switch {
	case adapters.IsRefusal(t.Output, refusals):
		t.Outcome, t.Error = envelope.Denied, message
	case exitedBadly, strings.HasPrefix(message, "apply_patch verification failed"):
		t.Outcome, t.Error = envelope.Failed, message
	case strings.HasPrefix(message, "aborted"):
		t.Outcome, t.Error = envelope.Cancelled, message
	}
}
