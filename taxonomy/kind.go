// Package taxonomy names the canonical event kinds and tool classes that every
// host's events are translated to.
//
// Both sets are open: a ledger may hold kinds and classes that this version
// does not know, and they pass through unchanged.
package taxonomy

import "strings"

// A Kind says what happened, in the same words for every host.
type Kind string

// The kinds that a host's events are translated to.
const (
	SessionStart      Kind = "session.start"      // a session began or was resumed
	SessionIdle       Kind = "session.idle"       // the agent has nothing left to do
	SessionEnd        Kind = "session.end"        // the host left the session, which may be resumed
	PromptSubmit      Kind = "prompt.submit"      // a prompt was sent to the agent
	MessageAssistant  Kind = "message.assistant"  // the agent wrote a message
	TurnEnd           Kind = "turn.end"           // the agent finished with a prompt
	TurnUsage         Kind = "turn.usage"         // tokens were spent
	ToolBefore        Kind = "tool.before"        // a tool is about to run, unless it is denied
	ToolAfter         Kind = "tool.after"         // a tool call ended, well or badly
	PermissionRequest Kind = "permission.request" // the host wants approval for a tool call
	SubagentStart     Kind = "subagent.start"     // a subagent began
	SubagentEnd       Kind = "subagent.end"       // a subagent finished
	CompactBefore     Kind = "compact.before"     // the conversation is about to be summarized
	CompactAfter      Kind = "compact.after"      // the conversation was summarized
	Notification      Kind = "notification"       // the host told the user something
	Error             Kind = "error"              // the host reported an error, or sent unreadable input
	Unknown           Kind = "unknown"            // a native event that no table knows
)

// The kinds of hookledger's own events.
const (
	VetoAllowOnce Kind = "veto.allow_once" // the user permitted a denied command
	LedgerPurge   Kind = "ledger.purge"    // events were erased
	LedgerMove    Kind = "ledger.move"     // a project has a new name

	MemoryAdd     Kind = "memory.add"     // the user, a model or an agent put a memory forward
	MemorySuggest Kind = "memory.suggest" // a suggestion was first offered for review
	MemoryAccept  Kind = "memory.accept"  // the user approved a memory
	MemoryForget  Kind = "memory.forget"  // the user took a memory back
	MemoryClear   Kind = "memory.clear"   // the user took back all that was said until then
	MemoryInject  Kind = "memory.inject"  // memories were given to an agent
	MemorySummary Kind = "memory.summary" // a session was summarized

	DreamMerge   Kind = "dream.merge"   // two memories say the same
	DreamReplace Kind = "dream.replace" // a newer memory changes an older one
	DreamKeep    Kind = "dream.keep"    // two memories may conflict, and both stay
	DreamAge     Kind = "dream.age"     // a memory has long been unused
	DreamUndo    Kind = "dream.undo"    // one of those decisions was taken back
	DreamRun     Kind = "dream.run"     // a dream finished

	SkillDraft   Kind = "skill.draft"   // a valid skill was drafted, and waits for approval
	SkillReject  Kind = "skill.reject"  // a model declined a procedure, or its draft was not valid
	SkillApprove Kind = "skill.approve" // the user gave a skill to the agents
	SkillRemove  Kind = "skill.remove"  // the user took a skill back
)

// Product is the agent name on hookledger's own events.
const Product = "hookledger"

// Kinds lists the kinds that a host's events are translated to.
func Kinds() []Kind {
	return []Kind{
		SessionStart, SessionIdle, SessionEnd, PromptSubmit, MessageAssistant, TurnEnd, TurnUsage,
		ToolBefore, ToolAfter, PermissionRequest, SubagentStart, SubagentEnd, CompactBefore, CompactAfter,
		Notification, Error, Unknown,
	}
}

// IsProduct reports whether k is reserved for hookledger's own events.
func (k Kind) IsProduct() bool {
	switch family, _, _ := strings.Cut(string(k), "."); family {
	case "memory", "dream", "skill", "veto", "ledger":
		return true
	}
	return false
}

// In reports whether k is the kind family, or starts with it and a dot.
func (k Kind) In(family Kind) bool {
	rest, ok := strings.CutPrefix(string(k), string(family))
	return ok && (rest == "" || rest[0] == '.')
}
