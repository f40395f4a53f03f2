package envelope

import (
	"encoding/json"
	"time"

	"github.com/hookledger/hookledger/taxonomy"
)

// Data is what an event says, in the same form for every host. Each field
// names the kinds that use it.
type Data struct {
	// Prompt: prompt.submit and subagent.start; turn.end where a host sends a
	// whole turn at once.
	Prompt string `json:"prompt,omitempty"`
	// Typed is what the person typed, where the host gives that apart from the
	// Prompt that it expanded it into. Read it through adapters.Traits.TypedText.
	Typed string `json:"typed,omitempty"`
	// Generated marks a Prompt that the host says no person typed, such as a task's notice.
	Generated bool `json:"generated,omitempty"`
	// Response: turn.end, message.assistant and subagent.end.
	Response string `json:"response,omitempty"`
	// Outcome: turn.end and subagent.end.
	Outcome Outcome `json:"outcome,omitempty"`
	// Reason is the host's word for why it happened: session.start, session.end,
	// compact.before, compact.after and notification.
	Reason string `json:"reason,omitempty"`
	// Message: the text of a notification, and the summary on compact.after.
	Message string `json:"message,omitempty"`
	// Title is the host's name for the session: session.start.
	Title string `json:"title,omitempty"`
	// ForkedFrom is the session that this one began as a copy of: session.start.
	ForkedFrom string `json:"forked_from,omitempty"`
	// ResponseID is the provider's id for the response whose tokens are counted, on
	// a host whose forks are known by it: turn.usage.
	ResponseID string `json:"response_id,omitempty"`
	// AgentType is the sort of subagent: subagent.start and subagent.end.
	AgentType string `json:"agent_type,omitempty"`
	// Transcript is the path of the host's own record: any kind that marks the
	// start or end of a session, turn or subagent.
	Transcript string `json:"transcript,omitempty"`

	// Tool: tool.before, tool.after and permission.request.
	Tool Tool `json:"tool,omitzero"`
	// Veto: a tool.before that broke a rule.
	Veto Veto `json:"veto,omitzero"`
	// Usage: turn.usage; turn.end where a host counts a whole turn at its end.
	Usage Usage `json:"usage,omitzero"`
	// Error: error, and a turn.end that failed.
	Error Error `json:"error,omitzero"`
	// Memory: the memory and dream events, and a prompt that is exempt.
	Memory Memory `json:"memory,omitzero"`
	// Skill: the skill events.
	Skill Skill `json:"skill,omitzero"`
	// Move: ledger.move.
	Move Move `json:"move,omitzero"`
	// Targets are the keys of the events that one of hookledger's own is about.
	Targets []string `json:"targets,omitempty"`

	unknown unknownFields
}

// An Outcome says how a turn or a tool call ended. It is empty where the host
// does not tell. A later release may add outcomes.
type Outcome string

// The outcomes.
const (
	OK        Outcome = "ok"
	Failed    Outcome = "failed"
	Denied    Outcome = "denied"
	Cancelled Outcome = "cancelled"
)

// Tool is one tool call, as far as it is known at the time of the event.
type Tool struct {
	Name   string         `json:"name,omitempty"` // the host's name for it
	Class  taxonomy.Class `json:"class,omitempty"`
	CallID string         `json:"call_id,omitempty"`

	Command string   `json:"command,omitempty"` // shell tools only
	Dir     string   `json:"dir,omitempty"`     // where Command runs, if the call says
	Paths   []string `json:"paths,omitempty"`   // the files that the call names
	Edits   []Edit   `json:"edits,omitempty"`
	Patch   string   `json:"patch,omitempty"`
	// Input is the call's arguments, where Command, Edits or Patch do not give them.
	Input json.RawMessage `json:"input,omitempty"`

	Output  string  `json:"output,omitempty"`
	Outcome Outcome `json:"outcome,omitempty"`
	// Error is set for every call that is known not to have succeeded.
	Error      string `json:"error,omitempty"`
	ExitCode   *int64 `json:"exit_code,omitempty"`
	DurationMS int64  `json:"duration_ms,omitempty"`

	unknown unknownFields
}

// An Edit replaces text in the call's file. Writing a whole file has no Old.
type Edit struct {
	Old string `json:"old,omitempty"`
	New string `json:"new,omitempty"`

	unknown unknownFields
}

// Veto is the git-safety veto's answer to a call that broke a rule.
type Veto struct {
	Rule     string   `json:"rule,omitempty"`
	Decision Decision `json:"decision,omitempty"`
	Reason   string   `json:"reason,omitempty"` // what the agent was told

	unknown unknownFields
}

// A Decision says what became of a call that broke a rule.
type Decision string

// The decisions.
const (
	Deny   Decision = "deny"   // it was stopped
	Warn   Decision = "warn"   // the policy only records
	Permit Decision = "permit" // the user had allowed it once
)

// Error is a failure that the host reported, or input that could not be read.
type Error struct {
	Type    string `json:"type,omitempty"`
	Message string `json:"message,omitempty"`
	Input   string `json:"input,omitempty"` // the text that could not be read

	unknown unknownFields
}

// Memory is what one of hookledger's own events says about durable memories.
type Memory struct {
	// ID is the memory that is forgotten, accepted, merged, replaced or aged.
	ID string `json:"id,omitempty"`
	// Other is the second memory of a pair: the one that stays, or on memory.add
	// the one that is edited.
	Other string `json:"other,omitempty"`
	// IDs are the memories that were injected.
	IDs []string `json:"ids,omitempty"`

	Type   string `json:"type,omitempty"` // preference, instruction, fact, decision or lesson
	Text   string `json:"text,omitempty"`
	Global bool   `json:"global,omitempty"` // it holds in every project
	By     string `json:"by,omitempty"`     // whose word it is: user, rules, model or agent
	// Fingerprint recognizes a forgotten memory in other words, or the commands of a lesson. It is short hashes, not text.
	Fingerprint string `json:"fingerprint,omitempty"`
	// Exempt marks a prompt that was recorded while learning was switched off.
	Exempt bool `json:"exempt,omitempty"`

	unknown unknownFields
}

// Skill is what one of hookledger's own events says about a learned skill.
type Skill struct {
	ID   string `json:"id,omitempty"`
	Text string `json:"text,omitempty"` // the whole SKILL.md: skill.draft and skill.approve
	By   string `json:"by,omitempty"`   // who wrote it: rules or model
	// Fingerprint recognizes the procedure. It is a short hash of each command.
	Fingerprint string `json:"fingerprint,omitempty"`

	unknown unknownFields
}

// A Move says that the project of its event had another name before.
type Move struct {
	// From is that name.
	From string `json:"from,omitempty"`
	// FromWorktree is set where From is the path of a repository.
	FromWorktree string `json:"from_worktree,omitempty"`
	// Since and Until bound the capture times of the events that move. Without
	// Until they end at the move's own time.
	Since time.Time `json:"since_at,omitzero"`
	Until time.Time `json:"until_at,omitzero"`
	// Shared says that another checkout still had the name, so the events stay with it.
	Shared bool `json:"shared,omitempty"`

	unknown unknownFields
}
