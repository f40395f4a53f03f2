package sessions

import (
	"time"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/taxonomy"
)

// Counts add up the work in a turn, a session or a group of them.
type Counts struct {
	ToolCalls   int64 `json:"tool_calls"`
	FailedCalls int64 `json:"failed_calls"`
	// DeniedCalls were stopped by the veto, the host or the user.
	DeniedCalls int64 `json:"denied_calls"`
	ToolMS      int64 `json:"tool_ms"`

	InputTokens      int64 `json:"input_tokens"`
	OutputTokens     int64 `json:"output_tokens"`
	CacheReadTokens  int64 `json:"cache_read_tokens"`
	CacheWriteTokens int64 `json:"cache_write_tokens"`

	// CostUSD is what the tokens cost, apart from UnpricedTokens, which have no price.
	// Neither is stored; see registerPrices.
	CostUSD        float64 `json:"cost_usd"`
	UnpricedTokens int64   `json:"unpriced_tokens"`
}

// Tokens returns the sum of the four counts of tokens.
func (c *Counts) Tokens() int64 {
	return c.InputTokens + c.OutputTokens + c.CacheReadTokens + c.CacheWriteTokens
}

const countsColumns = `tool_calls INTEGER, failed_calls INTEGER, denied_calls INTEGER, tool_ms INTEGER,
	input_tokens INTEGER, output_tokens INTEGER, cache_read_tokens INTEGER, cache_write_tokens INTEGER`

func (c *Counts) columns() []column {
	return []column{
		{"tool_calls", &c.ToolCalls}, {"failed_calls", &c.FailedCalls}, {"denied_calls", &c.DeniedCalls}, {"tool_ms", &c.ToolMS},
		{"input_tokens", &c.InputTokens}, {"output_tokens", &c.OutputTokens},
		{"cache_read_tokens", &c.CacheReadTokens}, {"cache_write_tokens", &c.CacheWriteTokens},
	}
}

// Add adds other counts to these.
func (c *Counts) Add(other Counts) {
	c.ToolCalls += other.ToolCalls
	c.FailedCalls += other.FailedCalls
	c.DeniedCalls += other.DeniedCalls
	c.ToolMS += other.ToolMS
	c.InputTokens += other.InputTokens
	c.OutputTokens += other.OutputTokens
	c.CacheReadTokens += other.CacheReadTokens
	c.CacheWriteTokens += other.CacheWriteTokens
	c.addCost(cost{other.CostUSD, other.UnpricedTokens})
}

// A Session is the summary of one session, with the subagents that ran inside it.
type Session struct {
	ID    string `json:"session_id"`
	Agent string `json:"agent"`
	// Parent is set for a subagent that has a session of its own.
	Parent string `json:"parent_session_id,omitempty"`
	// ForkedFrom is the session that this one began as a copy of. A fork is no subagent.
	ForkedFrom string `json:"forked_from,omitempty"`
	// Title is the host's, or else the start of the first prompt that a person typed.
	Title string `json:"title,omitempty"`

	// These are the first that the session's events name, except that Branch and
	// Model are the latest.
	Project  string `json:"project"`
	Cwd      string `json:"cwd,omitempty"`
	Branch   string `json:"branch,omitempty"`
	User     string `json:"user,omitempty"`
	Machine  string `json:"machine,omitempty"`
	Platform string `json:"platform,omitempty"`
	Source   string `json:"source,omitempty"`
	Profile  string `json:"profile,omitempty"`
	Sender   string `json:"sender,omitempty"`
	Model    string `json:"model,omitempty"`
	// Headless says that no person drove the run.
	Headless bool `json:"headless,omitempty"`
	// Models are all that it used, in order of first use.
	Models []string `json:"models,omitempty"`
	// Transcript is the latest path that the host gave for its own record.
	Transcript string `json:"transcript,omitempty"`

	StartedAt time.Time `json:"started_at"`
	ActiveAt  time.Time `json:"last_active_at"`
	// EndedAt is zero while it runs, if its host died, and once it is resumed.
	EndedAt time.Time `json:"ended_at,omitzero"`
	Resumes int       `json:"resumes"`

	Events    int `json:"events"`
	Steps     int `json:"steps"`
	Turns     int `json:"turns"`
	Subagents int `json:"subagents"`
	Counts
	// SubagentDeniedCalls are those of DeniedCalls that are in subagents' own
	// sessions. No other count includes such sessions.
	SubagentDeniedCalls int64 `json:"subagent_denied_calls,omitempty"`
}

// A Turn is a prompt, and all that the agent did about it.
type Turn struct {
	Number int `json:"turn"` // from 1
	// ID is the host's id or, without one, the key of the turn's first event.
	ID string `json:"turn_id"`
	// Step and LastStep are the Numbers of its first and last steps. Steps of other
	// turns, or of none, may lie between them.
	Step     int `json:"first_step"`
	LastStep int `json:"last_step"`

	StartedAt time.Time `json:"started_at"`
	// ActiveAt is the latest time of its steps and their results.
	ActiveAt time.Time `json:"last_active_at"`
	// EndedAt is zero for a turn that is running, or was cut off.
	EndedAt time.Time        `json:"ended_at,omitzero"`
	Outcome envelope.Outcome `json:"outcome,omitempty"`
	Model   string           `json:"model,omitempty"`

	Prompt string `json:"prompt,omitempty"`
	Authorship
	// Response is the agent's last message.
	Response string `json:"response,omitempty"`
	Counts
}

// ToolCall is the Kind of a Step that pairs a tool.before with its tool.after.
const ToolCall taxonomy.Kind = "tool.call"

// A Step is one entry in a session's timeline.
type Step struct {
	Number int `json:"step"` // from 1
	// Kind is ToolCall, or the kind of the event: a session's start or end, a
	// prompt, a message, a turn's end, a subagent's start or end, a compaction
	// or an error.
	Kind taxonomy.Kind `json:"kind"`
	At   time.Time     `json:"at"`
	// Key is the idempotency key of its first event.
	Key string `json:"key"`
	// Turn is the Number of its turn, or 0 for none.
	Turn     int    `json:"turn,omitempty"`
	Subagent string `json:"subagent_id,omitempty"`
	// Platform and Model are the session's, where the event has none of its own.
	Platform string `json:"platform,omitempty"`
	Model    string `json:"model,omitempty"`

	// Text is the prompt, message, reply or summary.
	Text string `json:"text,omitempty"`
	// Authorship is for a prompt.
	Authorship
	// Reason is the host's word for a start, end or compaction, or the type of subagent.
	Reason string `json:"reason,omitempty"`
	// Outcome is empty where the host does not tell.
	Outcome envelope.Outcome `json:"outcome,omitempty"`
	Error   string           `json:"error,omitempty"`
	Call    *Call            `json:"tool,omitempty"`
}

// Answered reports whether the step is a call, and anything is known of how that ended.
func (s *Step) Answered() bool { return s.Call != nil && (s.Call.ResultKey != "" || s.Outcome != "") }

// A Call is the tool call of a Step. Long text is shortened; the ledger has it whole.
type Call struct {
	Name    string         `json:"name"`
	Class   taxonomy.Class `json:"class,omitempty"`
	ID      string         `json:"call_id,omitempty"`
	Command string         `json:"command,omitempty"`
	Paths   []string       `json:"paths,omitempty"`
	// Input is the start of the arguments, for a call with no Command or Paths.
	Input string `json:"input,omitempty"`

	// Changed says that it is a write or an edit that was carried out.
	Changed bool `json:"changed,omitempty"`

	// ResultKey is the key of its tool.after. It is empty for a call that is still
	// running, or that the host dropped without a word.
	ResultKey  string `json:"result_key,omitempty"`
	Output     string `json:"output,omitempty"`
	ExitCode   *int64 `json:"exit_code,omitempty"`
	DurationMS int64  `json:"duration_ms,omitempty"`
	// EndedAt is the time of the result. A wait for permission lies before that,
	// and may be no part of DurationMS.
	EndedAt time.Time `json:"ended_at,omitzero"`

	Veto envelope.Veto `json:"veto,omitzero"`
}
