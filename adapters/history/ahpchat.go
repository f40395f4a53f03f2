package history

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/common"
	"github.com/hookledger/hookledger/adapters/transcript"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/taxonomy"
)

// ahpExtra is where "hookledger export" puts what the protocol has no field for.
const ahpExtra = "_meta.hookledger"

// An ahpChat joins the actions on one channel into turns.
type ahpChat struct {
	*transcript.Thread
	started bool
	now     time.Time // when the turn began: its actions have no times
	parts   []ahpPart
	names   map[string]string // of the tools that calls use
	done    map[string]bool
	extra   normalize.Value // of the current action
}

type ahpPart struct {
	id   string
	text *strings.Builder
}

func (c *ahpChat) announce(at time.Time, title string) {
	if !c.started {
		c.Start(at, title)
	}
	c.started = true
}

func (c *ahpChat) action(name, turn string, action normalize.Value) {
	if turn == "" || name == "truncated" {
		return
	}
	if name == "turnStarted" {
		c.startTurn(turn, action)
	} else if turn != c.TurnID { // the recording began in the middle of it
		c.newTurn(turn)
	}
	c.extra = action.Get(ahpExtra)
	c.SubagentID = c.extra.Get("subagent_id").String()
	defer func() { c.extra, c.SubagentID = normalize.Value{}, "" }()
	switch call := action.Get("toolCallId").String(); name {
	case "responsePart":
		if part := action.Get("part"); part.Get("kind").String() == "markdown" {
			c.write(part.Get("id").String(), part.Get("content").String())
		}
	case "delta":
		if id, text := action.Get("partId").String(), action.Get("content").String(); c.extra.Exists() {
			c.Say(id, c.at(), text, false) // a whole message
		} else {
			c.write(id, text)
		}
	case "usage":
		c.count(action.Get("usage"))
	case "toolCallStart":
		c.names[call] = action.Get("toolName").String()
	case "toolCallReady":
		c.ready(call, action)
	case "toolCallConfirmed":
		if !action.Get("approved").Bool() {
			c.refuse(call, action)
		}
	case "toolCallComplete":
		c.complete(call, action.Get("result"))
	case "turnResume":
		c.Open = true
	case "turnComplete":
		c.close(action, envelope.OK, envelope.Error{})
	case "turnCancelled":
		if !c.extra.Get("unfinished").Bool() {
			c.close(action, envelope.Cancelled, envelope.Error{})
		}
	case "error":
		c.close(action, envelope.Failed, ahpError(action))
	}
}

// at returns the time of the current action, as well as it is known.
func (c *ahpChat) at() time.Time { return cmp.Or(c.extra.Get("at").Time(), c.now) }

// wholeTurn reads a turn as a snapshot has it.
func (c *ahpChat) wholeTurn(turn normalize.Value) {
	c.startTurn(turn.Get("id").String(), turn)
	failure := ahpError(turn)
	for part := range turn.Get("responseParts").Elements() {
		switch call := part.Get("toolCall"); part.Get("kind").String() {
		case "markdown":
			c.write(part.Get("id").String(), part.Get("content").String())
		case "error":
			failure = ahpError(part)
		case "toolCall":
			id, status := call.Get("toolCallId").String(), call.Get("status").String()
			c.names[id] = call.Get("toolName").String()
			if status != "streaming" {
				c.ready(id, call)
			}
			switch status {
			case "completed":
				c.complete(id, call)
			case "cancelled":
				c.refuse(id, call)
			}
		}
	}
	c.count(turn.Get("usage"))
	switch turn.Get("state").String() {
	case "complete":
		c.close(turn, envelope.OK, envelope.Error{})
	case "cancelled":
		c.close(turn, envelope.Cancelled, envelope.Error{})
	case "error":
		c.close(turn, envelope.Failed, failure)
	}
}

func (c *ahpChat) startTurn(id string, v normalize.Value) {
	message := v.Get("message", "userMessage")
	c.newTurn(id)
	c.now, c.Routing.Model = v.Get("startedAt").Time(), cmp.Or(message.Get("model.id", "model").String(), c.Routing.Model)
	c.announce(c.now, "")
	if message.Get("origin.kind").String() != "systemNotification" {
		c.Ask(id, c.now, message.Text())
	}
}

func (c *ahpChat) newTurn(id string) {
	c.Say(c.TurnID, c.now, c.text(), false) // of a turn that never ended
	c.Begin(id)
	c.parts = nil
	clear(c.names)
	clear(c.done)
}

func (c *ahpChat) write(part, text string) {
	i := slices.IndexFunc(c.parts, func(p ahpPart) bool { return p.id == part })
	if i < 0 {
		i, c.parts = len(c.parts), append(c.parts, ahpPart{part, new(strings.Builder)})
	}
	c.parts[i].text.WriteString(text)
}

// text joins the parts of an open turn. One that is resumed keeps those that it had.
func (c *ahpChat) text() string {
	var texts []string
	for _, part := range c.parts {
		if part.text.Len() > 0 && c.Open {
			texts = append(texts, part.text.String())
		}
	}
	return strings.Join(texts, "\n\n")
}

// count takes a report of the turn's tokens. Each replaces the last, until the turn ends.
func (c *ahpChat) count(usage normalize.Value) {
	c.Routing.Model = cmp.Or(usage.Get("model").String(), c.Routing.Model)
	tokens := common.Usage(usage)
	tokens.CacheWriteTokens += c.extra.Get("cache_write_tokens").Count()
	tokens.Summed = true
	// The sum no longer tells the rates of its requests, so an export's cost stands if it is whole.
	if c.extra.Get("unpriced_tokens").Count() == 0 {
		tokens.CostUSD = cmp.Or(common.Dollars(c.extra.Get("cost_usd")), tokens.CostUSD)
	}
	c.CountUsage(strconv.Itoa(c.Ends), c.now, tokens)
}

// ready makes a call, once: a call that asks for more permission is ready again.
func (c *ahpChat) ready(id string, v normalize.Value) {
	if _, called := c.Calls[id]; called || c.done[id] {
		return
	}
	tool := adapters.Tool(c.names[id], id, v.Get("toolInput"))
	if class := taxonomy.Class(c.extra.Get("class").String()); class != "" && class != tool.Class {
		tool = envelope.Tool{Name: tool.Name, Class: class, CallID: id, Input: tool.Input} // its name misleads
	}
	subagent := c.SubagentID
	c.SubagentID = "" // the text before it is not the subagent's
	c.FlushReply()
	c.SubagentID = subagent
	c.Call(id, c.at(), tool)
}

func (c *ahpChat) finishCall(id string, fill func(*envelope.Tool)) {
	c.ready(id, normalize.Value{})
	if !c.done[id] {
		c.Result(id, "", c.at(), func(t *envelope.Tool) {
			fill(t)
			if c.extra.Exists() {
				t.Outcome, t.DurationMS = envelope.Outcome(c.extra.Get("outcome").String()), c.extra.Get("duration_ms").Count()
			}
			if code, ok := c.extra.Get("exit_code").Int(); ok {
				t.ExitCode = &code
			}
		})
	}
	c.done[id] = true
}

func (c *ahpChat) refuse(id string, v normalize.Value) {
	c.finishCall(id, func(t *envelope.Tool) {
		t.Error = v.Get("reasonMessage.markdown", "reasonMessage", "reason").String()
		common.Stopped(t, cmp.Or(common.Outcome(v.Get("reason").String()), envelope.Cancelled))
	})
}

func (c *ahpChat) complete(id string, result normalize.Value) {
	c.finishCall(id, func(t *envelope.Tool) {
		message := common.Message(result.Get("error"))
		t.Output = result.Get("content").Text()
		if !result.Get("success").Bool() {
			message = cmp.Or(message, "failed")
		}
		adapters.FinishTool(t, normalize.Value{}, message)
	})
}

func (c *ahpChat) close(v normalize.Value, outcome envelope.Outcome, failure envelope.Error) {
	if !c.Open {
		return
	}
	if !c.now.IsZero() {
		c.now = c.now.Add(time.Duration(min(v.Get("duration").Count(), 1e10)) * time.Millisecond)
	}
	c.Say(c.TurnID, c.now, c.text(), false)
	c.End(c.now, outcome, failure)
	clear(c.Calls)
}

func ahpError(v normalize.Value) envelope.Error {
	failure := v.Get("part.error", "error")
	return envelope.Error{Type: failure.Get("errorType").String(), Message: common.Message(failure)}
}
