// Package pi is the adapter for the Pi coding agent. A payload is {event, ctx}:
// what an extension's handler is given, with ctx reduced to plain values.
package pi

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
		Name: "pi",
		Events: []adapters.Event{
			{Name: "session_start", Aliases: []string{"session:ensure"}, Kind: taxonomy.SessionStart, Translate: sessionStart},
			{Name: "before_agent_start", Aliases: []string{"turn:build"}, Kind: taxonomy.PromptSubmit, Translate: prompt},
			{Name: "queued_prompt", Kind: taxonomy.PromptSubmit, Translate: prompt}, // the shim's own name
			{Name: "tool_call", Kind: taxonomy.ToolBefore, Translate: toolCall},
			{Name: "tool_execution_end", Kind: taxonomy.ToolAfter, Translate: toolResult},
			{Name: "agent_end", Kind: taxonomy.TurnEnd, Translate: AgentEnd},
			{Name: "agent_settled", Aliases: []string{"learning:idle"}, Kind: taxonomy.SessionIdle},
			{Name: "session_before_compact", Kind: taxonomy.CompactBefore, Translate: BodyReason},
			{Name: "session_compact", Kind: taxonomy.CompactAfter, Translate: compacted},
			{Name: "session_shutdown", Kind: taxonomy.SessionEnd, Translate: BodyReason},
		},
		Noise: []string{
			"input", "tool_execution_start", "tool_execution_update", "tool_result", "turn_start", "turn_end",
			"agent_start", "agent_before_settle", "message_start", "message_update", "message_end",
			"context", "context_with_system", "before_provider_request", "before_provider_headers",
			"after_provider_response", "provider_stream_event", "cache_warming_decision", "resources_discover",
			"project_trust", "model_select", "thinking_level_select", "ui_prompt_start", "ui_prompt_end",
		},
		Fields: adapters.Fields{
			Event:      normalize.Sources{"event.type", "type"},
			Session:    normalize.Sources{"ctx.sessionId", "sessionId", "session_id", "$PI_SESSION_ID"},
			Turn:       normalize.Sources{"ctx.turnId"}, // Pi has none; a shim may supply one
			EventID:    normalize.Sources{"ctx.leafId"},
			Cwd:        normalize.Sources{"ctx.cwd", "cwd"},
			Transcript: normalize.Sources{"ctx.sessionFile"},
			Platform:   normalize.Sources{"=cli"},
			Model:      normalize.Sources{"ctx.model.id"},
		},
		Trim:   trim,
		Finish: markHeadless,
		Inject: common.InjectShim,
		Intake: adapters.Intake{
			AtFailure: true, System: true,
			NoticeAt: []string{"before_agent_start", "agent_end"},
		},
		Recognize: func(p normalize.Value) bool {
			return p.Has("event.type") && (p.Has("ctx.hasUI") || p.Has("ctx.leafId"))
		},
		Environment: []string{"PI_CODING_AGENT", "PI_SESSION_ID"},
		Files:       fileTools,
		Deny:        common.DenyShim,
		Timeout:     common.ShimTimeout,
		Wiring:      wiring,
		History:     history{},
		Model:       modelCaller{},
		Terminal:    &terminal,
		Traits:      &traits,
	}
}

var terminal = adapters.Terminal{
	Program: "pi",
	Resume:  []string{"--session", "{id}"},
	Start:   []string{"{prompt}"},
}

var traits = adapters.Traits{
	Unwrap:           unwrap,
	ResultsInHooks:   true,
	ResultsInHistory: true,
	Replaced:         Replaced,
	ResultDetails:    "event.result.details",
	Hue:              7,
}

func trim(p normalize.Value) normalize.Value {
	return KeepLastAnswer(p).Without(
		"event.systemPrompt", "event.systemPromptOptions", "event.context", "event.preparation", "event.branchEntries", "event.images")
}

func sessionStart(p normalize.Value, o *adapters.Occurrence) {
	BodyReason(p, o)
	o.Routing.Source = o.Data.Reason
}

// prompt also reads the input event that led to it, which the shim adds.
func prompt(p normalize.Value, o *adapters.Occurrence) {
	event := Body(p)
	common.Prompt(event, o)
	typed := unwrap(event.Get("input.text").String())
	switch {
	case event.Get("input.source").String() == "extension":
		o.Data.Generated = true
	case typed != o.Data.Prompt:
		o.Data.Typed = typed
	}
}

// markHeadless marks a run in print or JSON mode. Older versions say only whether there is a UI.
func markHeadless(p normalize.Value, o *adapters.Occurrence) {
	switch p.Get("ctx.mode").String() {
	case "print", "json":
		o.Routing.Headless = true
	case "":
		o.Routing.Headless = p.Has("ctx.hasUI") && !p.Get("ctx.hasUI").Bool()
	}
}

func toolCall(p normalize.Value, o *adapters.Occurrence) {
	event := Body(p)
	o.Data.Tool = adapters.Tool(event.Get("toolName").String(), event.Get("toolCallId").String(), event.Get("input", "args"))
}

func toolResult(p normalize.Value, o *adapters.Occurrence) {
	toolCall(p, o)
	t, event := &o.Data.Tool, Body(p)
	t.Output, t.DurationMS = common.Output(event.Get("result")), event.Get("durationMs").Count()
	adapters.FinishTool(t, event.Get("result.structuredContent.exit_code"), "")
	if event.Get("isError").Bool() && t.Error == "" {
		t.Outcome, t.Error = envelope.Failed, cmp.Or(t.Output, "failed")
	}
}

func compacted(p normalize.Value, o *adapters.Occurrence) {
	BodyReason(p, o)
	o.Data.Message = Body(p).Get("compactionEntry.summary").Text()
}
