package opencode

import (
	"cmp"
	"slices"
	"time"

	"github.com/hookledger/hookledger/adapters/common"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
)

// A message is the same in all of OpenCode's schemas.
type message struct {
	id, role           string
	created, completed time.Time
	model, agent, cwd  string
	isSummary          bool
	finish             string
	failure            normalize.Value
	usage              envelope.Usage
	parts              []normalize.Value
	// toolMetadata is by call id. Only the first schema keeps it apart from the calls.
	toolMetadata normalize.Value
}

// newMessage takes a message's info and its parts, if those are stored apart from it.
func newMessage(id string, info normalize.Value, parts []normalize.Value) message {
	// The first schema, until July 2025, has most of the info under metadata.
	answer := info
	if info.Has("metadata.assistant") {
		answer = info.Get("metadata.assistant")
	}
	if len(parts) == 0 {
		parts = slices.Collect(info.Get("parts", "content").Elements())
	}
	return message{
		id:           id,
		role:         info.Get("role").String(),
		created:      info.Get("time.created", "metadata.time.created").Time(),
		completed:    info.Get("time.completed", "metadata.time.completed").Time(),
		model:        answer.Get("modelID", "model.modelID", "model.id").String(),
		agent:        info.Get("agent", "mode").String(),
		cwd:          answer.Get("path.cwd").String(),
		isSummary:    answer.Get("summary").Bool(),
		finish:       info.Get("finish").String(),
		failure:      info.Get("error", "metadata.error"),
		usage:        readUsage(answer),
		parts:        parts,
		toolMetadata: info.Get("metadata.tool"),
	}
}

// readUsage reads the tokens and the cost of a message or of a step.
func readUsage(v normalize.Value) envelope.Usage {
	tokens := v.Get("tokens")
	usage := envelope.Usage{
		InputTokens: tokens.Get("input").Count(), OutputTokens: tokens.Get("output").Count(),
		CacheReadTokens: tokens.Get("cache.read").Count(), CacheWriteTokens: tokens.Get("cache.write").Count(),
		CostUSD: common.Dollars(v.Get("cost")),
	}
	// Only the total shows whether this version counts reasoning as output.
	if usage.Tokens() != tokens.Get("total").Count() {
		usage.OutputTokens += tokens.Get("reasoning").Count()
	}
	return usage
}

// A call is a tool call with its result so far.
type call struct {
	id, name        string
	status          string // pending, running, completed or error
	input, metadata normalize.Value
	output, failure string
	start, end      time.Time
	byProvider      bool // the provider ran it, in the course of its answer
}

// callOf reads a part of type tool or tool-invocation.
func (m *message) callOf(part normalize.Value) (c call) {
	if invocation := part.Get("toolInvocation"); invocation.Exists() {
		c = m.invocationOf(invocation)
	} else {
		state := part.Get("state")
		c = call{
			id:         part.Get("callID", "id").String(),
			name:       part.Get("tool", "name").String(),
			status:     state.Get("status").String(),
			input:      state.Get("input"),
			metadata:   state.Get("metadata", "structured"),
			output:     state.Get("output", "content").Text(),
			failure:    common.Message(state.Get("error")),
			start:      part.Get("state.time.start", "time.ran", "time.created").Time(),
			end:        part.Get("state.time.end", "time.completed").Time(),
			byProvider: part.Get("metadata.providerExecuted", "provider.executed").Bool(),
		}
	}
	c.start = cmp.Or(c.start, m.created)
	c.end = cmp.Or(c.end, c.start)
	return c
}

func (m *message) invocationOf(invocation normalize.Value) call {
	id := invocation.Get("toolCallId").String()
	metadata := m.toolMetadata.Get(id)
	c := call{
		id:       id,
		name:     invocation.Get("toolName").String(),
		input:    invocation.Get("args"),
		metadata: metadata,
		output:   invocation.Get("result").Text(),
		start:    metadata.Get("time.start").Time(),
		end:      metadata.Get("time.end").Time(),
	}
	switch state := invocation.Get("state").String(); {
	case state == "partial-call":
		c.status = "pending"
	case state == "call":
		c.status = "running"
	case metadata.Get("error").Bool():
		c.status, c.failure = "error", metadata.Get("message").String()
	default:
		c.status = "completed"
	}
	return c
}
