package common

import (
	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
)

// Claude Code's payload shapes, which other hosts have taken over.

// ToolCall reads tool_name, tool_use_id and tool_input.
func ToolCall(p normalize.Value, o *adapters.Occurrence) {
	o.Data.Tool = adapters.Tool(p.Get("tool_name").String(), p.Get("tool_use_id").String(), p.Get("tool_input"))
	o.Unique = o.Unique && o.Data.Tool.CallID != ""
}

// TurnPrompt reads a prompt whose turn id, if it has one, names it alone.
func TurnPrompt(p normalize.Value, o *adapters.Occurrence) {
	Prompt(p, o)
	o.Unique = o.Unique && o.TurnID != ""
}

// Stop reads the end of a turn that went well.
func Stop(p normalize.Value, o *adapters.Occurrence) {
	o.Data.Response, o.Data.Outcome = p.Get("last_assistant_message").Text(), envelope.OK
}

// Subagent reads the start or the end of a subagent.
func Subagent(p normalize.Value, o *adapters.Occurrence) {
	o.Data.AgentType = p.Get("agent_type", "agentType").String()
	o.Data.Response = p.Get("last_assistant_message", "response").Text()
	o.Data.Transcript = p.Get("agent_transcript_path").String()
}

// Compact reads either side of a compaction.
func Compact(p normalize.Value, o *adapters.Occurrence) {
	o.Data.Reason, o.Data.Message = p.Get("trigger").String(), p.Get("compact_summary").Text()
}

// DenyNested is the deny reply of Claude Code and Codex. Codex runs the command
// if the reply holds anything more.
func DenyNested(_ *adapters.Occurrence, reason string) []byte {
	return Reply(`{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":%s}}`, reason)
}
