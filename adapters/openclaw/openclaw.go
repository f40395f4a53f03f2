// Package openclaw is the adapter for OpenClaw. A payload is {event, ctx}: what
// a plugin's typed hook is given.
package openclaw

import (
	"cmp"
	"strings"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/common"
	"github.com/hookledger/hookledger/adapters/pi"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/taxonomy"
)

// New returns the adapter.
func New() *adapters.Adapter {
	return &adapters.Adapter{
		Name: "openclaw",
		Events: []adapters.Event{
			{Name: "session_start", Aliases: []string{"before_agent_start"}, Kind: taxonomy.SessionStart, Translate: sessionStart},
			{Name: "before_prompt_build", Aliases: []string{"context:inject"}, Kind: taxonomy.PromptSubmit, Translate: prompt},
			{Name: "before_tool_call", Kind: taxonomy.ToolBefore, Translate: toolCall},
			{Name: "after_tool_call", Kind: taxonomy.ToolAfter, Translate: toolResult},
			{Name: "agent_end", Kind: taxonomy.TurnEnd, Translate: pi.AgentEnd},
			{Name: "llm_output", Kind: taxonomy.TurnUsage, Translate: usage},
			{Name: "idle:watch", Kind: taxonomy.SessionIdle},
			{Name: "subagent_spawned", Kind: taxonomy.SubagentStart, Translate: subagent},
			{Name: "subagent_ended", Kind: taxonomy.SubagentEnd, Translate: subagent},
			{Name: "before_compaction", Kind: taxonomy.CompactBefore},
			{Name: "after_compaction", Kind: taxonomy.CompactAfter},
			{Name: "session_end", Kind: taxonomy.SessionEnd, Translate: pi.BodyReason},
		},
		Noise: []string{
			"message_received", "before_agent_finalize", "message_sending", "message_sent", "reply_payload_sending",
			"before_dispatch", "before_model_resolve", "agent_turn_prepare", "before_agent_reply", "before_agent_run",
			"llm_input", "model_call_started", "model_call_ended", "resolve_exec_env", "tool_result_persist",
			"before_message_write", "before_reset", "subagent_progress", "gateway_start", "gateway_stop",
			"message:received", "message:preprocessed", "message:sent", "command:new", "command:reset",
		},
		Fields: adapters.Fields{
			Event: normalize.Sources{"hook"}, // the host sends none; a shim may add it
			Session: normalize.Sources{
				"ctx.sessionId", "event.sessionId", "sessionId", "session_id",
				"ctx.sessionKey", "ctx.requesterSessionKey", "sessionKey", "$OPENCLAW_SESSION_ID",
			},
			Turn:     normalize.Sources{"ctx.runId", "event.runId"},
			Cwd:      normalize.Sources{"ctx.workspaceDir", "event.cwd", "cwd"},
			Platform: normalize.Sources{"ctx.channel", "ctx.messageProvider", "ctx.requester.channel"},
			Source:   normalize.Sources{"ctx.trigger"},
			Model:    normalize.Sources{"ctx.modelId", "event.model"},
			Profile:  normalize.Sources{"ctx.agentId"},
			Sender:   normalize.Sources{"ctx.senderId", "ctx.requester.senderId"},
		},
		Trim:          trim,
		Finish:        finish,
		Infer:         infer,
		Inject:        common.InjectShim,
		Intake:        adapters.Intake{System: true, Keeps: adapters.KeepsNothing},
		Recognize:     recognize,
		Environment:   []string{"OPENCLAW_SESSION_ID"},
		RunsElsewhere: true,
		Files:         fileTools,
		Deny:          common.DenyShim,
		Timeout:       common.ShimTimeout,
		Wiring:        wiring,
		History:       history{},
		Model:         modelCaller{},
		Terminal:      &terminal,
		Traits:        &traits,
	}
}

// terminal names a new session, or the prompt would go into the user's main chat.
var terminal = adapters.Terminal{
	Program: "openclaw",
	Key:     normalize.Sources{"ctx.sessionKey"},
	Resume:  []string{"tui", "--session", "{id}"},
	Start:   []string{"tui", "--session", "handoff-{id}", "--message", "{prompt}"},
}

var traits = adapters.Traits{
	ServesChats:      true,
	Unwrap:           unwrap,
	ResultsInHooks:   true,
	ResultsInHistory: true,
	TellsOverwrites:  true,
	Replaced:         pi.Replaced,
	ResultDetails:    "event.result.details",
	KeystrokeTools:   []string{"process", "terminal"},
	Keystrokes:       keystrokes,
	SavesPromptFirst: true,
	ParentInCalls:    true,
	Hue:              9,
}

func recognize(p normalize.Value) bool {
	hasContext := p.Has("ctx.sessionKey") || p.Has("ctx.runId") || p.Has("ctx.childSessionKey")
	isPluginHook := hasContext && p.Has("event")
	isGatewayHook := p.Has("action") && p.Has("sessionKey")
	return isPluginHook || isGatewayHook
}

// infer names an event from a member that only it has. The Gateway's own hooks
// are named type:action.
func infer(p normalize.Value) string {
	event := p.Get("event")
	switch {
	case p.Has("action"):
		return p.Get("type").String() + ":" + p.Get("action").String()
	case event.Has("params") && (event.Has("result") || event.Has("error")):
		return "after_tool_call"
	case event.Has("params"):
		return "before_tool_call"
	case event.Has("assistantTexts"):
		return "llm_output"
	case event.Has("success") && event.Has("messages"):
		return "agent_end"
	case event.Has("prompt") && event.Has("messages"):
		return "before_prompt_build"
	case event.Has("messageCount") && event.Has("reason"):
		return "session_end"
	case event.Has("sessionId") && !p.Has("ctx.runId"):
		return "session_start"
	}
	return ""
}

func trim(p normalize.Value) normalize.Value {
	if pi.Body(p).Has("prompt") {
		p = p.Without("event.messages", "messages") // all from earlier turns
	}
	return pi.KeepLastAnswer(p).Without("ctx.config", "ctx.cfg", "context.cfg", "context.config", "event.historyMessages")
}

func finish(p normalize.Value, o *adapters.Occurrence) {
	// Only its key gives a subagent's own session away.
	if key := p.Get("ctx.sessionKey").String(); o.SubagentID == "" && strings.Contains(key, ":subagent:") {
		o.SubagentID = key
	}
	byTimer := o.Routing.Source == "cron" || o.Routing.Source == "heartbeat"
	o.Routing.Headless = byTimer || p.Get("ctx.headless").Bool()
}

func prompt(p normalize.Value, o *adapters.Occurrence) {
	common.Prompt(pi.Body(p), o)
	o.Data.Generated = isGenerated(p.Get("ctx.inputProvenance"))
	if o.Routing.Sender == "" { // older versions name the sender only in the prompt
		o.Routing.Sender = parseInbound(o.Data.Prompt).sender
	}
}

func sessionStart(p normalize.Value, o *adapters.Occurrence) {
	if pi.Body(p).Get("resumedFrom").Exists() {
		o.Data.Reason = "resume"
	}
}

func toolCall(p normalize.Value, o *adapters.Occurrence) {
	event := pi.Body(p)
	t := adapters.Tool(event.Get("toolName").String(), event.Get("toolCallId").String(), event.Get("params"))
	if p.Get("event.toolKind", "ctx.toolKind", "toolKind").String() == "code_mode_exec" {
		t.Class, t.Command = taxonomy.ClassOther, "" // JavaScript, not shell
	}
	o.Data.Tool = t
}

// keystrokes returns a call's text, and then its list of keys, which are text or names as in tmux.
func keystrokes(input normalize.Value) string {
	var typed strings.Builder
	typed.WriteString(input.Get("data", "text", "literal").String())
	for key := range input.Get("keys").Elements() {
		switch strings.ToLower(key.String()) {
		case "enter", "return", "c-m", "c-c":
			typed.WriteString("\n")
		case "space":
			typed.WriteString(" ")
		default:
			typed.WriteString(key.String())
		}
	}
	return typed.String()
}

func toolResult(p normalize.Value, o *adapters.Occurrence) {
	toolCall(p, o)
	t, event := &o.Data.Tool, pi.Body(p)
	t.Output, t.DurationMS = common.Output(event.Get("result")), event.Get("durationMs").Count()
	adapters.FinishTool(t, event.Get("result.details.exitCode"), common.Message(event.Get("error")))
	if event.Get("result.details.status").String() == "blocked" {
		common.Stopped(t, envelope.Denied)
	}
}

func usage(p normalize.Value, o *adapters.Occurrence) {
	o.Data.Usage = common.Usage(pi.Body(p).Get("usage"))
	o.Skip = o.Data.Usage == envelope.Usage{}
	o.Data.Usage.Summed = true // it counts the whole run
}

// subagent skips the subagent_ended that every reset or deletion fires, with no subagent.
func subagent(p normalize.Value, o *adapters.Occurrence) {
	event := pi.Body(p)
	o.SubagentID = cmp.Or(event.Get("childSessionKey", "targetSessionKey").String(), p.Get("ctx.childSessionKey").String())
	reason := event.Get("reason").String()
	o.Skip = reason == "session-reset" || reason == "session-delete" && !strings.Contains(o.SubagentID, ":subagent:")
	o.Data.AgentType, o.Data.Outcome = event.Get("agentId").String(), common.Outcome(event.Get("outcome").String())
}
