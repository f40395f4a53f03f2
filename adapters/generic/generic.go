// Package generic is the adapter for any other agent or script. Its event names
// are the canonical kinds, and "turn" for a whole turn at once. Every member may
// be in camelCase or snake_case.
package generic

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
	events := []adapters.Event{{Name: "turn", Kind: taxonomy.TurnEnd, Translate: translate}}
	for _, kind := range taxonomy.Kinds() {
		if kind != taxonomy.Unknown {
			events = append(events, adapters.Event{Name: string(kind), Kind: kind, Translate: translate})
		}
	}
	return &adapters.Adapter{
		Name:   adapters.Generic,
		Events: events,
		Fields: adapters.Fields{
			Event:         normalize.Sources{"event", "kind", "hook_event_name"},
			Session:       normalize.Sources{"sessionId", "session_id", "$HOOKLEDGER_SESSION_ID"},
			Turn:          normalize.Sources{"turnId", "turn_id"},
			Subagent:      normalize.Sources{"subagentId", "subagent_id"},
			ParentSession: normalize.Sources{"parentSessionId", "parent_session_id"},
			EventID:       normalize.Sources{"eventId", "event_id"},
			Time:          normalize.Sources{"timestamp"},
			Cwd:           normalize.Sources{"cwd"},
			Project:       normalize.Sources{"projectId", "project_id"},
			Platform:      normalize.Sources{"channel", "platform"},
			Source:        normalize.Sources{"source"},
			Model:         normalize.Sources{"model"},
			Sender:        normalize.Sources{"userId", "user_id"},
		},
		Infer:     infer,
		Finish:    finish,
		Inject:    common.InjectInto(`{"context":%s}`),
		Intake:    adapters.Intake{AtFailure: true, Keeps: adapters.KeepsNothing},
		Recognize: func(p normalize.Value) bool { return common.IsWholeTurn(p) && !p.Has("hook_event_name") },
		Deny:      deny,
	}
}

func finish(_ normalize.Value, o *adapters.Occurrence) {
	o.SenderIsLogin = true
	o.Unique = o.EventID != "" // so a sender may retry at any time
}

func infer(p normalize.Value) string {
	if common.IsWholeTurn(p) {
		return "turn"
	}
	return ""
}

func deny(_ *adapters.Occurrence, reason string) []byte {
	return common.Reply(`{"decision":"deny","reason":%s}`, reason)
}

func translate(p normalize.Value, o *adapters.Occurrence) {
	d := &o.Data
	response := p.Get("assistantResponse", "assistant_response", "response").Text()
	switch o.Kind {
	case taxonomy.PromptSubmit:
		common.Prompt(p, o)
	case taxonomy.MessageAssistant:
		d.Response = cmp.Or(response, p.Get("message", "text").Text())
	case taxonomy.TurnEnd, taxonomy.SubagentStart, taxonomy.SubagentEnd:
		d.Prompt, d.Response = p.Get("userMessage", "user_message", "prompt").Text(), response
		d.Outcome, d.AgentType = common.Outcome(p.Get("outcome").String()), p.Get("agentType", "agent_type").String()
	case taxonomy.TurnUsage:
		d.Usage = cmp.Or(common.Usage(p.Get("usage")), common.Usage(p))
	case taxonomy.ToolBefore, taxonomy.ToolAfter, taxonomy.PermissionRequest:
		tool(p, o)
	case taxonomy.Error:
		d.Error = envelope.Error{
			Type: p.Get("error.type", "type").String(), Message: cmp.Or(common.Message(p.Get("error")), common.Message(p)),
		}
	default:
		d.Reason, d.Message, d.Title = p.Get("reason").String(), p.Get("message").Text(), p.Get("title").String()
	}
}

// tool reads a call from the top level, or from a "tool" object as in an envelope.
func tool(p normalize.Value, o *adapters.Occurrence) {
	if nested := p.Get("tool"); nested.IsObject() {
		p = nested
	}
	name, input := p.Get("toolName", "tool_name", "name", "tool").String(), p.Get("toolInput", "tool_input", "input", "args")
	callID := p.Get("callId", "call_id", "toolCallId", "tool_call_id", "tool_use_id").String()
	t := adapters.Tool(name, callID, input)
	if command := p.Get("command"); command.Exists() { // it makes any tool a shell
		t = adapters.Tool("shell", callID, command)
		t.Name = cmp.Or(name, t.Name)
	}
	if o.Kind == taxonomy.ToolAfter {
		t.Output = common.Output(p.Get("output", "toolOutput", "tool_output", "tool_response"))
		t.DurationMS = p.Get("durationMs", "duration_ms").Count()
		adapters.FinishTool(&t, p.Get("exitCode", "exit_code"), common.Message(p.Get("error")))
		stated := common.Outcome(p.Get("outcome").String())
		if stated != "" && stated != envelope.OK {
			t.Outcome = stated
		}
	}
	o.Data.Tool = t
}
