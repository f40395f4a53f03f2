// Package hermes is the adapter for Hermes Agent's shell hooks. It is built from
// the host's source and documentation, and has not been run against it.
package hermes

import (
	"cmp"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/common"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/taxonomy"
)

// New returns the adapter.
func New() *adapters.Adapter {
	return &adapters.Adapter{
		Name: "hermes",
		Events: []adapters.Event{
			{Name: "on_session_start", Kind: taxonomy.SessionStart},
			{Name: "on_session_reset", Kind: taxonomy.SessionStart, Translate: reset},
			{Name: "pre_llm_call", Kind: taxonomy.PromptSubmit, Translate: prompt},
			{Name: "pre_tool_call", Kind: taxonomy.ToolBefore, Translate: toolCall},
			{Name: "post_tool_call", Kind: taxonomy.ToolAfter, Translate: toolResult},
			{Name: "post_llm_call", Kind: taxonomy.TurnEnd, Translate: turnEnd},
			{Name: "on_session_end", Kind: taxonomy.SessionIdle, Translate: afterTurn},
			{Name: "post_api_request", Kind: taxonomy.TurnUsage, Translate: usage},
			{Name: "api_request_error", Kind: taxonomy.Error, Translate: requestError},
			{Name: "subagent_start", Kind: taxonomy.SubagentStart, Translate: subagent},
			{Name: "subagent_stop", Kind: taxonomy.SubagentEnd, Translate: subagent},
			{Name: "on_session_finalize", Kind: taxonomy.SessionEnd, Translate: finalize},
		},
		Noise: []string{"pre_api_request"},
		Fields: adapters.Fields{
			Event:    normalize.Sources{"hook_event_name"},
			Session:  normalize.Sources{"session_id", "extra.session_id", "context.session_id", "$HERMES_SESSION_ID"},
			Turn:     normalize.Sources{"extra.turn_id", "extra.parent_turn_id", "turn_id"},
			Subagent: normalize.Sources{"extra.child_session_id"},
			EventID:  normalize.Sources{"extra.api_request_id"},
			Cwd:      normalize.Sources{"cwd"},
			Platform: normalize.Sources{"platform", "extra.platform", "context.platform"},
			Source:   normalize.Sources{"source", "extra.source", "context.source"},
			Model:    normalize.Sources{"model", "extra.model", "context.model"},
			Profile:  normalize.Sources{"profile"},
			Sender:   normalize.Sources{"sender_id", "extra.sender_id", "context.sender_id"},
		},
		Trim: func(p normalize.Value) normalize.Value {
			return p.Without("extra.conversation_history", "conversation_history", "extra.request", "extra.request_messages")
		},
		Finish:          markHeadless,
		Inject:          common.InjectInto(`{"context":%s}`),
		Intake:          adapters.Intake{Limit: 10_000, Keeps: adapters.KeepsForAWhile},
		Recognize:       func(p normalize.Value) bool { return p.Has("hook_event_name") && p.Get("extra").IsObject() },
		Environment:     []string{"HERMES_SESSION_ID"},
		Files:           fileTools,
		PersistentShell: true,
		Deny:            deny,
		Timeout:         timeout,
		Wiring:          wiring,
		History:         history{},
		Model:           modelCaller{},
		Terminal:        &terminal,
		Traits:          &traits,
	}
}

var terminal = adapters.Terminal{
	Program: "hermes",
	Resume:  []string{"--profile={profile}", "--resume", "{id}"},
	Start:   []string{"chat", "--query", "{prompt}"},
}

var traits = adapters.Traits{
	ServesChats:      true,
	Unwrap:           unwrap,
	Refusals:         []string{"BLOCKED"},
	ResultsInHooks:   true,
	ResultsInHistory: true,
	KeystrokeTools:   []string{"process", "process_manage"},
	Keystrokes:       keystrokes,
	Hue:              6,
}

func deny(_ *adapters.Occurrence, reason string) []byte {
	return common.Reply(`{"action":"block","message":%s}`, reason)
}

// field reads an event's own member, which a shell hook gets under extra.
func field(p normalize.Value, name string) normalize.Value { return p.Get("extra."+name, name) }

func markHeadless(_ normalize.Value, o *adapters.Occurrence) {
	o.Routing.Headless = isHeadless(o.Routing.Platform)
}

// isHeadless reports whether a timer or a program starts a platform's sessions.
func isHeadless(platform string) bool {
	switch platform {
	case "cron", "curator", "webhook", "kanban", "batch", "oneshot", "tool":
		return true
	}
	return false
}

func reset(p normalize.Value, o *adapters.Occurrence) {
	o.SessionID = cmp.Or(field(p, "new_session_id").String(), o.SessionID)
	o.Data.Reason = cmp.Or(field(p, "reason").String(), "reset")
}

func finalize(p normalize.Value, o *adapters.Occurrence) { o.Data.Reason = field(p, "reason").String() }

func prompt(p normalize.Value, o *adapters.Occurrence) {
	common.Prompt(p.Get("extra"), o)
	if o.Data.Prompt == "" {
		common.Prompt(p, o)
	}
}

func toolCall(p normalize.Value, o *adapters.Occurrence) {
	o.Data.Tool = adapters.Tool(p.Get("tool_name").String(), field(p, "tool_call_id").String(), p.Get("tool_input"))
}

func toolResult(p normalize.Value, o *adapters.Occurrence) {
	toolCall(p, o)
	t, result := &o.Data.Tool, field(p, "result").Unwrap()
	t.Output, t.DurationMS = common.Output(result), field(p, "duration_ms").Count()
	adapters.FinishTool(t, result.Get("exit_code"), cmp.Or(field(p, "error_message").String(), result.Get("error").String()))
	if outcome := common.Outcome(field(p, "status").String()); outcome != "" && outcome != envelope.OK {
		common.Stopped(t, outcome)
	}
}

func turnEnd(p normalize.Value, o *adapters.Occurrence) {
	o.Data.Response, o.Data.Outcome = field(p, "assistant_response").Text(), envelope.OK
}

// afterTurn reads on_session_end, which follows every turn. It is the only end
// that an interrupted or failed turn gets.
func afterTurn(p normalize.Value, o *adapters.Occurrence) {
	switch {
	case field(p, "interrupted").Bool():
		o.Kind, o.Data.Outcome = taxonomy.TurnEnd, envelope.Cancelled
	case field(p, "failed").Bool():
		o.Kind, o.Data.Outcome = taxonomy.TurnEnd, envelope.Failed
		o.Data.Error.Message = field(p, "turn_exit_reason").String()
	}
}

func usage(p normalize.Value, o *adapters.Occurrence) {
	o.Data.Usage = common.Usage(field(p, "usage"))
	o.Skip = o.Data.Usage == envelope.Usage{}
}

func requestError(p normalize.Value, o *adapters.Occurrence) {
	err := field(p, "error")
	o.Data.Error = envelope.Error{Type: err.Get("type").String(), Message: common.Message(err)}
}

func subagent(p normalize.Value, o *adapters.Occurrence) {
	o.Data.AgentType, o.Data.Outcome = field(p, "child_role").String(), common.Outcome(field(p, "child_status").String())
	o.Data.Prompt, o.Data.Response = field(p, "child_goal").Text(), field(p, "child_summary").Text()
}
