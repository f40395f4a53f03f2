// Package qwen is the adapter for Qwen Code.
package qwen

import (
	"cmp"
	"strings"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/common"
	"github.com/hookledger/hookledger/adapters/gemini"
	"github.com/hookledger/hookledger/adapters/transcript"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/taxonomy"
)

// New returns the adapter.
func New() *adapters.Adapter {
	return &adapters.Adapter{
		Name: "qwen",
		Events: []adapters.Event{
			{Name: "SessionStart", Kind: taxonomy.SessionStart, Translate: common.Reason},
			{Name: "UserPromptSubmit", Kind: taxonomy.PromptSubmit, Translate: prompt},
			{Name: "PreToolUse", Kind: taxonomy.ToolBefore, Translate: toolCall},
			{Name: "PermissionRequest", Kind: taxonomy.PermissionRequest, Translate: toolCall},
			{Name: "PostToolUse", Kind: taxonomy.ToolAfter, Translate: toolResult},
			{Name: "PostToolUseFailure", Kind: taxonomy.ToolAfter, Translate: toolFailure},
			{Name: "Stop", Kind: taxonomy.TurnEnd, Translate: common.Stop},
			{Name: "StopFailure", Kind: taxonomy.TurnEnd, Translate: stopFailure},
			{Name: "SubagentStart", Kind: taxonomy.SubagentStart, Translate: subagent},
			{Name: "SubagentStop", Kind: taxonomy.SubagentEnd, Translate: subagent},
			{Name: "PreCompact", Kind: taxonomy.CompactBefore, Translate: common.Compact},
			{Name: "PostCompact", Kind: taxonomy.CompactAfter, Translate: common.Compact},
			{Name: "Notification", Kind: taxonomy.Notification, Translate: notification},
			{Name: "SessionEnd", Kind: taxonomy.SessionEnd, Translate: common.Reason},
		},
		Noise: []string{"PostToolBatch", "MessageDisplay"},
		Fields: adapters.Fields{
			Event:      normalize.Sources{"hook_event_name"},
			Session:    normalize.Sources{"session_id", "$QWEN_CODE_SESSION_ID"},
			Turn:       normalize.Sources{"prompt_id"},
			Subagent:   normalize.Sources{"agent_id"},
			Time:       normalize.Sources{"timestamp"},
			Cwd:        normalize.Sources{"cwd", "$QWEN_PROJECT_DIR"},
			Transcript: normalize.Sources{"transcript_path"},
			Platform:   normalize.Sources{"source_type", "$QWEN_CODE_DISABLE_CRON"}, // see route
			Source:     normalize.Sources{"source"},
			Model:      normalize.Sources{"model"},
		},
		Finish: route,
		// Text that is given at the start of a session is not saved with it, so a
		// resumed session would have lost it. Text that goes with a prompt is saved.
		Inject: common.InjectNested("UserPromptSubmit"),
		Intake: adapters.Intake{
			AtFailure: true,
			NoticeAt:  []string{"Stop"},
		},
		Recognize:   recognize,
		Environment: []string{"QWEN_PROJECT_DIR", "QWEN_CODE_SESSION_ID"},
		Files:       fileTools,
		Deny:        common.DenyNested,
		Timeout:     timeout,
		Wiring:      wiring,
		History:     history{},
		Terminal:    &terminal,
		Traits:      &traits,
	}
}

var terminal = adapters.Terminal{
	Program: "qwen",
	Resume:  []string{"--resume", "{id}"},
	Start:   []string{"--prompt-interactive", "{prompt}"},
}

var traits = adapters.Traits{
	ServesChats:       true,
	Unwrap:            unwrap,
	Refusals:          []string{"Qwen Code requires permission to use", "[Operation Cancelled] Reason: User did not allow"},
	HooksSkipRefusals: true,
	ResultsInHooks:    true,
	ResultsInHistory:  true,
	TellsOverwrites:   true,
	Replaced:          gemini.Replaced,
	ResultDetails:     "tool_response.returnDisplay",
	Hue:               10,
}

// recognize relies on the permission mode, which Gemini never sends, and on the
// timestamp, which Claude Code never does.
func recognize(p normalize.Value) bool {
	if !p.Has("permission_mode") || !p.Has("timestamp") {
		return false
	}
	path := strings.ReplaceAll(p.Get("transcript_path").String(), `\`, "/")
	return strings.Contains(path, "/chats/")
}

// route tells the owner's sessions from those that serve a chat. The daemon
// declares the latter. All that marks those of "qwen channel start" is that it
// sets QWEN_CODE_DISABLE_CRON to 1.
//
// Where nothing tells, the platform stays empty. Translating a stored payload
// again, without its environment, then keeps what was recorded.
func route(p normalize.Value, o *adapters.Occurrence) {
	source := o.Routing.Platform
	o.Routing.Platform = ""
	switch {
	case source != "channel" && p.Has("submitted_prompt"): // which no chat's prompt has
		o.Routing.Platform = "cli"
	case source == "1":
		source = "channel"
	}
	setSource(&o.Routing, source)
}

// setSource takes the type of source that a session declares, or "".
func setSource(r *envelope.Routing, sourceType string) {
	switch sourceType {
	case "channel":
		r.Platform = "channel"
	case "scheduled_task":
		r.Source = "scheduled"
	}
}

// prompt prefers what the user typed to its expansion. The event also fires, with
// an empty prompt, whenever a tool's result goes to the model. That one is noise.
func prompt(p normalize.Value, o *adapters.Occurrence) {
	o.Data.Prompt = cmp.Or(p.Get("submitted_prompt").String(), p.Get("prompt").Text())
	o.Skip = o.Data.Prompt == ""
}

// unwrap returns what a person typed of a prompt, without the files that it names with @.
func unwrap(prompt string) string {
	if transcript.StartsWithAny(prompt, "<task-notification>", "<system-reminder>", "Base directory for this skill:") {
		return ""
	}
	typed, _, expanded := strings.Cut(prompt, "\n--- Content from referenced files ---")
	if expanded {
		return strings.TrimSpace(typed)
	}
	return prompt
}

// notification skips the one that every start gives.
func notification(p normalize.Value, o *adapters.Occurrence) {
	common.Notification(p, o)
	o.Skip = o.Data.Reason == "auth_success"
}

// subagent drops the transcript that the event names, which is the parent's.
func subagent(p normalize.Value, o *adapters.Occurrence) {
	common.Subagent(p, o)
	o.Data.Transcript = ""
}

func stopFailure(p normalize.Value, o *adapters.Occurrence) {
	o.Data.Outcome = envelope.Failed
	o.Data.Error = envelope.Error{
		Type:    p.Get("error").String(),
		Message: p.Get("error_details", "last_assistant_message").String(),
	}
}
