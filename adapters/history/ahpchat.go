package history

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/common"
	"github.com/hookledger/hookledger/adapters/transcript"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/ahp/protocol"
	"github.com/hookledger/hookledger/normalize"
)

// An ahpChat turns the actions on one channel into events. The protocol's reducer
// joins them into a turn. What versions and hosts spell in several ways, such as a
// time, an error or a call's arguments, is read from the record itself.
type ahpChat struct {
	*transcript.Thread
	started bool
	now     time.Time      // when the turn began: its actions have no times
	turn    *protocol.Turn // the latest, which keeps its parts if it is resumed
	done    map[string]bool

	// extra is what an export added to the current action, if exported says that it is one's.
	extra    protocol.Extra
	exported bool
}

func (c *ahpChat) announce(at time.Time, title string) {
	if !c.started {
		c.Start(at, title)
	}
	c.started = true
}

func (c *ahpChat) action(kind protocol.ActionType, turn string, record normalize.Value) {
	if kind == protocol.ChatTurnStarted {
		c.startTurn(turn, record)
	} else if turn != c.TurnID { // the recording began in the middle of it
		c.newTurn(turn)
	}
	action := decodeAHP[protocol.Action](record)
	action.Type = kind
	action.ToolCallID = record.Get("toolCallId").String() // some hosts number their calls
	c.extra, c.exported = action.Meta.Extra()
	c.SubagentID = c.extra.Subagent
	defer func() { c.extra, c.exported, c.SubagentID = protocol.Extra{}, false, "" }()
	c.reduce(action)

	switch kind {
	case protocol.ChatUsage:
		c.count(record.Get("usage"))
	case protocol.ChatToolCallReady:
		c.ready(action.ToolCallID, record)
	case protocol.ChatToolCallConfirmed:
		if !record.Get("approved").Bool() {
			c.refuse(action.ToolCallID, record)
		}
	case protocol.ChatToolCallComplete:
		c.complete(action.ToolCallID, record.Get("result"))
	case protocol.ChatTurnResume:
		c.Open = true
	case protocol.ChatTurnComplete:
		c.close(record, envelope.OK, envelope.Error{})
	case protocol.ChatTurnCancelled:
		if !c.extra.Unfinished {
			c.close(record, envelope.Cancelled, envelope.Error{})
		}
	case protocol.ChatError:
		c.close(record, envelope.Failed, ahpError(record))
	}
}

func (c *ahpChat) reduce(action *protocol.Action) {
	isDelta := action.Type == protocol.ChatDelta && action.Content != nil
	if isDelta && c.exported { // a whole message, with a time of its own
		c.Say(action.PartID, c.at(), action.Content.Text, false)
		return
	}
	if isDelta && c.turn.Part(action.PartID) == nil { // it began before the recording did
		missed := &protocol.Part{Kind: protocol.PartMarkdown, ID: action.PartID, Content: protocol.Plain("")}
		c.turn.Apply(&protocol.Action{Type: protocol.ChatResponsePart, Part: missed})
	}
	c.turn.Apply(action)
}

// at returns the time of the current action, as well as it is known.
func (c *ahpChat) at() time.Time {
	at, err := time.Parse(time.RFC3339, c.extra.At)
	if err != nil {
		return c.now
	}
	return at
}

// wholeTurn reads a turn as a snapshot has it.
func (c *ahpChat) wholeTurn(turn normalize.Value) {
	c.startTurn(turn.Get("id").String(), turn)
	failure := ahpError(turn)
	for record := range turn.Get("responseParts").Elements() {
		part := decodeAHP[protocol.Part](record)
		c.turn.Parts = append(c.turn.Parts, *part)
		if part.Kind == protocol.PartError {
			failure = ahpError(record)
		} else if part.Kind == protocol.PartToolCall && part.ToolCall != nil {
			part.ToolCall.ID = record.Get("toolCall.toolCallId").String()
			c.wholeCall(part.ToolCall, record.Get("toolCall"))
		}
	}
	c.count(turn.Get("usage"))
	switch protocol.TurnState(turn.Get("state").String()) {
	case protocol.TurnComplete:
		c.close(turn, envelope.OK, envelope.Error{})
	case protocol.TurnCancelled:
		c.close(turn, envelope.Cancelled, envelope.Error{})
	case protocol.TurnError:
		c.close(turn, envelope.Failed, failure)
	}
}

func (c *ahpChat) wholeCall(call *protocol.ToolCall, record normalize.Value) {
	if call.Status != protocol.CallStreaming {
		c.ready(call.ID, record)
	}
	switch call.Status {
	case protocol.CallCompleted:
		c.complete(call.ID, record)
	case protocol.CallCancelled:
		c.refuse(call.ID, record)
	}
}

func (c *ahpChat) startTurn(id string, v normalize.Value) {
	message := v.Get("message", "userMessage")
	c.newTurn(id)
	c.now, c.Routing.Model = v.Get("startedAt").Time(), cmp.Or(message.Get("model.id", "model").String(), c.Routing.Model)
	c.announce(c.now, "")
	if message.Get("origin.kind").String() != protocol.FromSystem {
		c.Ask(id, c.now, message.Text())
	}
}

func (c *ahpChat) newTurn(id string) {
	c.Say(c.TurnID, c.now, c.text(), false) // of a turn that never ended
	c.Begin(id)
	c.turn = &protocol.Turn{ID: id}
	clear(c.done)
}

// text joins the Markdown parts of an open turn.
func (c *ahpChat) text() string {
	var texts []string
	for _, part := range c.turn.Parts {
		text := part.Content.String()
		if part.Kind == protocol.PartMarkdown && text != "" && c.Open {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, "\n\n")
}

// count takes a report of the turn's tokens. Each replaces the last, until the turn ends.
func (c *ahpChat) count(usage normalize.Value) {
	c.Routing.Model = cmp.Or(usage.Get("model").String(), c.Routing.Model)
	tokens := common.Usage(usage)
	tokens.CacheWriteTokens += max(c.extra.CacheWriteTokens, 0)
	tokens.Summed = true
	// The sum no longer tells the rates of its requests, so an export's cost stands if it is whole.
	cost, unpriced := c.extra.CostUSD, c.extra.UnpricedTokens
	isCost := cost != nil && *cost > 0 && *cost <= envelope.MaxCostUSD
	isWhole := unpriced == nil || *unpriced <= 0
	if isCost && isWhole {
		tokens.CostUSD = *cost
	}
	c.CountUsage(strconv.Itoa(c.Ends), c.now, tokens)
}

// ready makes a call, once: a call that asks for more permission is ready again.
func (c *ahpChat) ready(id string, v normalize.Value) {
	if _, called := c.Calls[id]; called || c.done[id] {
		return
	}
	var name string
	if call := c.turn.Call(id); call != nil {
		name = call.ToolName
	}
	tool := adapters.Tool(name, id, v.Get("toolInput"))
	if class := c.extra.Class; class != "" && class != tool.Class {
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
			if c.exported {
				t.Outcome, t.DurationMS = c.extra.Outcome, max(c.extra.DurationMS, 0)
			}
			t.ExitCode = cmp.Or(c.extra.ExitCode, t.ExitCode)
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
