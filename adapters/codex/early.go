package codex

import (
	"strconv"
	"time"

	"github.com/hookledger/hookledger/normalize"
)

// Until September 2025 a rollout held a header and the model's traffic, with no events,
// times or token counts. The first CLI wrote one JSON document, and the next one bare lines.

func isEarlyRecord(v normalize.Value) bool {
	isDocument := v.Has("session.id") && v.Get("items").IsArray()
	isHeader := isEarlyHeader(v) && (v.Has("instructions") || v.Has("git"))
	return isDocument || isHeader || v.Has("record_type")
}

func isEarlyHeader(v normalize.Value) bool {
	isItem := v.Has("type") || v.Has("role")
	return v.Has("id") && v.Has("timestamp") && !isItem
}

func (c *parser) earlyRecord(v normalize.Value) {
	switch {
	case v.Has("record_type"):
	case v.Has("session"):
		c.meta(v.Get("session"), time.Time{})
		for item := range v.Get("items").Elements() {
			c.earlyItem(item)
		}
	case isEarlyHeader(v):
		c.meta(v, time.Time{})
	default:
		c.earlyItem(v)
	}
}

// earlyItem reads an item of the Responses API, or a message of Chat Completions.
// All get the time of the header.
func (c *parser) earlyItem(item normalize.Value) {
	at := c.startsAt
	role := item.Get("role").String()
	switch role {
	case "":
		c.traffic(item, at)
	case "tool":
		c.rawOutput(item.Get("tool_call_id").String(), item.Get("content"), at)
	default:
		c.rawMessage(item, at)
		c.flushPrompts()
	}
	for call := range item.Get("tool_calls").Elements() {
		c.functionCall(call.Get("id").String(), call.Get("function.name").String(), call.Get("function.arguments").Unwrap(), at)
	}
}

// nextUnmarkedTurn begins a turn in a rollout that has only the model's traffic. Such
// turns are numbered, so reading cannot resume at one.
func (c *parser) nextUnmarkedTurn() {
	c.start()
	c.Settle()
	c.Next("turn-" + strconv.Itoa(c.Turns+1))
	c.calls.newTurn()
}
