package otlp

import (
	"cmp"
	"encoding/json"

	"github.com/hookledger/hookledger/adapters/builtin"
	"github.com/hookledger/hookledger/envelope"
)

// This file holds every name from the GenAI conventions. They are still in
// development, so they appear nowhere else.

// operations gives each kind of span its gen_ai.operation.name, with which the
// span's own name starts.
var operations = map[spanKind]string{turnSpan: "invoke_agent", subagentSpan: "invoke_agent", callSpan: "execute_tool", usageSpan: "chat"}

// providerOf names the vendor of a host that has one. Any other host stands for itself.
func providerOf(agent string) string { return cmp.Or(builtin.TraitsOf(agent).Provider, agent) }

// An attribute is one row of the export table. An empty value is left out.
type attribute struct {
	key     string
	on      []spanKind // nil for every kind
	content bool       // it is sent only if asked for
	value   func(s *span) value
}

var (
	onAgents = []spanKind{turnSpan, subagentSpan}
	onModels = []spanKind{turnSpan, subagentSpan, usageSpan}
	onCalls  = []spanKind{callSpan}
	onUsage  = []spanKind{usageSpan}
)

var attributes = []attribute{
	{"gen_ai.operation.name", nil, false, func(s *span) value { return text(operations[s.kind]) }},
	{"gen_ai.conversation.id", nil, false, func(s *span) value { return text(s.last.SessionID) }},
	{"gen_ai.provider.name", onModels, false, func(s *span) value { return text(providerOf(s.last.Agent)) }},
	{"gen_ai.request.model", onModels, false, func(s *span) value { return text(s.model) }},
	{"gen_ai.agent.name", onAgents, false, func(s *span) value { return text(s.subject()) }},
	{"gen_ai.agent.id", onAgents, false, func(s *span) value { return text(s.first.SubagentID) }},
	{"gen_ai.tool.name", onCalls, false, func(s *span) value { return text(s.subject()) }},
	{"gen_ai.tool.call.id", onCalls, false, func(s *span) value { return text(s.last.Data.Tool.CallID) }},
	{"error.type", nil, false, func(s *span) value { return text(s.errorType()) }},

	// The conventions count cached tokens as input, and the envelope does not.
	{"gen_ai.usage.input_tokens", onUsage, false, func(s *span) value {
		u := &s.last.Data.Usage
		return count(u.InputTokens + u.CacheReadTokens + u.CacheWriteTokens)
	}},
	{"gen_ai.usage.output_tokens", onUsage, false, func(s *span) value { return count(s.last.Data.Usage.OutputTokens) }},
	{"gen_ai.usage.cache_read.input_tokens", onUsage, false, func(s *span) value { return count(s.last.Data.Usage.CacheReadTokens) }},
	{"gen_ai.usage.cache_write.input_tokens", onUsage, false, func(s *span) value { return count(s.last.Data.Usage.CacheWriteTokens) }},

	{"gen_ai.input.messages", onAgents, true, func(s *span) value {
		return messages("user", cmp.Or(s.first.Data.Prompt, s.last.Data.Prompt), "")
	}},
	{"gen_ai.output.messages", onAgents, true, func(s *span) value {
		return messages("assistant", s.response(), cmp.Or(s.errorType(), "stop"))
	}},
	{"gen_ai.tool.call.arguments", onCalls, true, func(s *span) value { return arguments(&s.first.Data.Tool) }},
	{"gen_ai.tool.call.result", onCalls, true, func(s *span) value { return text(clip(s.last.Data.Tool.Output)) }},

	{"hookledger.key", nil, false, func(s *span) value { return text(s.last.IdempotencyKey) }},
	{"hookledger.project", nil, false, func(s *span) value { return text(s.last.Project) }},
	{"hookledger.turn.id", nil, false, func(s *span) value { return text(cmp.Or(s.first.TurnID, s.last.TurnID)) }},
	{"hookledger.outcome", nil, false, func(s *span) value { return text(string(s.outcome)) }},
	{"hookledger.tool.class", onCalls, false, func(s *span) value { return text(string(s.last.Data.Tool.Class)) }},
	{"hookledger.tool.exit_code", onCalls, false, func(s *span) value { return value{Int: s.last.Data.Tool.ExitCode} }},
	{"hookledger.veto.rule", onCalls, false, func(s *span) value { return text(s.first.Data.Veto.Rule) }},
}

// resourceAttributes say where a span's events were recorded.
func resourceAttributes(e *event) []keyValue {
	return nonEmpty(keyValue{"service.name", text(e.Agent)}, keyValue{"host.name", text(e.Machine)}, keyValue{"user.name", text(e.User)})
}

// subject is what follows the operation in a span's name.
func (s *span) subject() string {
	switch s.kind {
	case callSpan:
		return cmp.Or(s.last.Data.Tool.Name, s.first.Data.Tool.Name, "unknown")
	case subagentSpan:
		return cmp.Or(s.first.Data.AgentType, s.last.Data.AgentType, "subagent")
	case usageSpan:
		return s.model
	default:
		return s.last.Agent
	}
}

// errorType is empty unless the span is known to have gone wrong. To cancel is
// the user's choice, and no error.
func (s *span) errorType() string {
	if s.outcome == envelope.Failed || s.outcome == envelope.Denied {
		return string(s.outcome)
	}
	return ""
}

func (s *span) response() string {
	if s.last.Data.Response == "" && s.reply != nil {
		return s.reply.Data.Response
	}
	return s.last.Data.Response
}

// messages returns one message in the conventions' JSON form.
func messages(role, content, finishReason string) value {
	type part struct {
		Type    string `json:"type"`
		Content string `json:"content"`
	}
	type message struct {
		Role         string `json:"role"`
		Parts        []part `json:"parts"`
		FinishReason string `json:"finish_reason,omitempty"`
	}
	if content == "" {
		return value{}
	}
	b, _ := json.Marshal([]message{{role, []part{{"text", clip(content)}}, finishReason}}) // only strings
	return text(string(b))
}

// arguments returns a call's input as JSON, unless it is so long that it is clipped.
func arguments(t *envelope.Tool) value {
	if len(t.Input) > 0 {
		return text(clip(string(t.Input)))
	}
	b, _ := json.Marshal(envelope.Tool{Command: t.Command, Dir: t.Dir, Paths: t.Paths, Edits: t.Edits, Patch: t.Patch}) // only strings
	if string(b) == "{}" {
		return value{}
	}
	return text(clip(string(b)))
}
