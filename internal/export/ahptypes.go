package export

import (
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/taxonomy"
)

// The part of the Agent Host Protocol, version 1.0, that an export uses.

type notification struct {
	JSONRPC string `json:"jsonrpc"`
	Method  string `json:"method"`
	Params  params `json:"params"`
}

type params struct {
	Channel   string   `json:"channel"`
	Summary   *summary `json:"summary,omitempty"`
	Action    *action  `json:"action,omitempty"`
	ServerSeq int64    `json:"serverSeq,omitempty"`
}

// A summary describes a session or a chat.
type summary struct {
	Resource           string   `json:"resource"`
	Provider           string   `json:"provider,omitempty"`
	Title              string   `json:"title"`
	Status             int      `json:"status"`
	CreatedAt          string   `json:"createdAt,omitempty"`
	ModifiedAt         string   `json:"modifiedAt"`
	WorkingDirectories []string `json:"workingDirectories,omitempty"`
	Meta               meta     `json:"_meta,omitzero"`
}

const statusIdle = 1

// An action has the fields of every type of action that is written.
type action struct {
	Type    string   `json:"type"`
	TurnID  string   `json:"turnId,omitempty"`
	Summary *summary `json:"summary,omitempty"`

	StartedAt string   `json:"startedAt,omitempty"`
	Message   *message `json:"message,omitempty"`
	Part      *part    `json:"part,omitempty"`
	PartID    string   `json:"partId,omitempty"`
	Content   string   `json:"content,omitempty"`
	Usage     *usage   `json:"usage,omitempty"`
	Duration  *int64   `json:"duration,omitempty"`

	ToolCallID        string  `json:"toolCallId,omitempty"`
	ToolName          *string `json:"toolName,omitempty"`
	DisplayName       string  `json:"displayName,omitempty"`
	InvocationMessage string  `json:"invocationMessage,omitempty"`
	ToolInput         string  `json:"toolInput,omitempty"`
	Confirmed         string  `json:"confirmed,omitempty"`
	Approved          *bool   `json:"approved,omitempty"`
	Reason            string  `json:"reason,omitempty"`
	ReasonMessage     string  `json:"reasonMessage,omitempty"`
	Result            *result `json:"result,omitempty"`

	Meta meta `json:"_meta,omitzero"`
}

type message struct {
	Text   string `json:"text"`
	Origin struct {
		Kind string `json:"kind"`
	} `json:"origin"`
	Model struct {
		ID string `json:"id"`
	} `json:"model,omitzero"`
}

type part struct {
	Kind    string   `json:"kind"`
	ID      string   `json:"id,omitempty"`
	Content *string  `json:"content,omitempty"`
	Error   *failure `json:"error,omitempty"`
}

type failure struct {
	Type    string `json:"errorType,omitempty"`
	Message string `json:"message"`
}

type usage struct {
	InputTokens     int64  `json:"inputTokens"`
	OutputTokens    int64  `json:"outputTokens"`
	CacheReadTokens int64  `json:"cacheReadTokens,omitempty"`
	Model           string `json:"model,omitempty"`
}

type result struct {
	Success          bool      `json:"success"`
	PastTenseMessage string    `json:"pastTenseMessage"`
	Content          []content `json:"content,omitempty"`
	Error            *failure  `json:"error,omitempty"`
}

type content struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

// meta is the protocol's place for what it has no field for.
type meta struct {
	Extra extra `json:"hookledger"`
}

// extra is read back by the history package.
type extra struct {
	At               string           `json:"at,omitempty"`
	Parent           string           `json:"parent_session_id,omitempty"`
	Subagent         string           `json:"subagent_id,omitempty"`
	Class            taxonomy.Class   `json:"class,omitempty"`
	Outcome          envelope.Outcome `json:"outcome,omitempty"`
	ExitCode         *int64           `json:"exit_code,omitempty"`
	DurationMS       int64            `json:"duration_ms,omitempty"`
	Rule             string           `json:"veto_rule,omitempty"`
	CacheWriteTokens int64            `json:"cache_write_tokens,omitempty"`
	CostUSD          *float64         `json:"cost_usd,omitempty"`
	UnpricedTokens   *int64           `json:"unpriced_tokens,omitempty"`
	// Unfinished marks a turn that was cut off, and is ended only to let the next begin.
	Unfinished bool `json:"unfinished,omitempty"`
}
