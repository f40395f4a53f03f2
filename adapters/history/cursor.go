package history

import (
	"cmp"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/internal/common"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
)

func isCursor(v normalize.Value) bool {
	return v.Has("role") && v.Has("message.content") && !v.Has("type") || v.Get("type").String() == "turn_ended"
}

// cursor reads Cursor's agent transcripts, which have no ids, times or results.
// Events are named by counting, so a transcript is always read from its start.
type cursor struct {
	*thread
	count int // of the messages and calls in this turn
}

func newCursor(r *reading) parser {
	c := &cursor{thread: r.newThread(stem(r.path))}
	c.Cwd, c.Routing.Platform = cursorProject(r.path), ""
	if dir := filepath.Dir(r.path); filepath.Base(dir) == "subagents" {
		c.ParentSessionID = filepath.Base(filepath.Dir(dir))
	}
	return c
}

func (c *cursor) finish() { c.r.finish() }

func (c *cursor) record(v normalize.Value) {
	var never time.Time
	switch content := v.Get("message.content"); v.Get("role", "type").String() {
	case "user":
		text := content.Text()
		if query, found := element(text, "user_query"); found {
			text = query
		} else if text == "" || strings.HasPrefix(text, "<") && strings.HasSuffix(strings.TrimSpace(text), ">") {
			return // context that Cursor added
		}
		// Older versions do not mark the end of a turn.
		c.reply.last = c.reply.text != ""
		if c.turns == 0 {
			c.SessionID = cmp.Or(stem(c.r.path), madeUpID(never, text))
			c.start(never, "")
		}
		c.settle()
		c.next(strconv.Itoa(c.turns+1) + "-" + madeUpID(never, text))
		c.count = 0
		c.ask(c.TurnID, never, text)
	case "assistant":
		// Where it has hidden the model's reasoning, Cursor leaves a mark.
		c.say(c.nextID(), never, strings.TrimSpace(strings.ReplaceAll(content.Text(), "[REDACTED]", "")), false)
		for block := range content.Elements() {
			if block.Get("type").String() == "tool_use" {
				c.call(c.nextID(), never, adapters.Tool(block.Get("name").String(), "", block.Get("input")))
			}
		}
	case "turn_ended":
		if c.open {
			c.end(never, common.Outcome(v.Get("status").String()), envelope.Error{Message: common.Message(v.Get("error"))})
		}
	}
}

func (c *cursor) nextID() string {
	c.count++
	return strconv.Itoa(c.count)
}
