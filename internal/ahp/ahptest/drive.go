package ahptest

import (
	"slices"
	"time"

	"github.com/hookledger/hookledger/internal/ahp/protocol"
)

// A Driven is a session that a client has open, and whose turns it can start.
type Driven struct {
	*Client
	URI, ChatURI string
}

// Create creates a session and opens it. Its agent may have yet to start.
func (c *Client) Create(p protocol.CreateSessionParams) *Driven {
	c.t.Helper()
	c.Call("createSession", p, nil)
	return c.Drive(p.Channel)
}

// Drive opens a session that exists.
func (c *Client) Drive(uri string) *Driven {
	c.t.Helper()
	return &Driven{c, uri, c.Open(uri)}
}

// Started waits until the session's agent has started, or failed to.
func (d *Driven) Started() protocol.SessionState {
	d.t.Helper()
	d.Wait("the agent's start", func(s *State) bool { return s.Sessions[d.URI].Lifecycle != protocol.Creating })
	return d.Session(d.URI)
}

// Dispose ends the session.
func (d *Driven) Dispose() {
	d.t.Helper()
	d.Call("disposeSession", Params{"channel": d.URI}, nil)
}

// UserMessage returns a message with only text.
func UserMessage(text string) *protocol.Message {
	return &protocol.Message{Text: text, Origin: protocol.MessageOrigin{Kind: protocol.FromUser}}
}

// TurnStarted returns the action with which a client starts a turn.
func TurnStarted(turnID, text string) protocol.Action {
	return protocol.Action{Type: protocol.ChatTurnStarted, TurnID: turnID, StartedAt: protocol.Stamp(time.Now()), Message: UserMessage(text)}
}

// Start starts a turn, and waits for nothing.
func (d *Driven) Start(turnID, text string) {
	d.t.Helper()
	d.Dispatch(d.ChatURI, TurnStarted(turnID, text))
}

// Cancel cancels a turn, and waits for nothing.
func (d *Driven) Cancel(turnID string) {
	d.t.Helper()
	d.Dispatch(d.ChatURI, protocol.Action{Type: protocol.ChatTurnCancelled, TurnID: turnID, Duration: new(int64(1))})
}

// Ended waits for a turn to end, which it must do in the given way.
func (d *Driven) Ended(turnID string, want protocol.TurnState) protocol.Turn {
	d.t.Helper()
	var i int
	d.Wait("the end of turn "+turnID, func(s *State) bool {
		i = slices.IndexFunc(s.Chats[d.ChatURI].Turns, func(t protocol.Turn) bool { return t.ID == turnID })
		return i >= 0
	})
	turn := d.Chat(d.ChatURI).Turns[i]
	if turn.State != want {
		d.t.Fatalf("turn %s ended as %q, not %q: %+v", turnID, turn.State, want, turn.Failure())
	}
	return turn
}

// Play starts a turn, and waits for it to be complete.
func (d *Driven) Play(turnID, text string) protocol.Turn {
	d.t.Helper()
	d.Start(turnID, text)
	return d.Ended(turnID, protocol.TurnComplete)
}

// Running waits for a turn to have a running call that is as wanted, or for nil any.
func (d *Driven) Running(turnID string, wanted func(*protocol.ToolCall) bool) (call protocol.ToolCall) {
	d.t.Helper()
	d.Wait("a running call in turn "+turnID, func(s *State) bool {
		turn := s.Chats[d.ChatURI].ActiveTurn
		if turn == nil || turn.ID != turnID {
			return false
		}
		for _, part := range turn.Parts {
			isRunning := part.ToolCall != nil && part.ToolCall.Status == protocol.CallRunning
			if isRunning && (wanted == nil || wanted(part.ToolCall)) {
				call = *part.ToolCall
				return true
			}
		}
		return false
	})
	return call
}

// Offer makes the client active with these tools, and waits for the host to have taken that.
func (d *Driven) Offer(clientID string, tools ...protocol.ToolDefinition) {
	d.t.Helper()
	client := &protocol.ActiveClient{ClientID: clientID, Tools: tools}
	d.Dispatch(d.URI, protocol.Action{Type: protocol.SessionActiveClientSet, ActiveClient: client})
	d.Call("ping", nil, nil)
}

// CallComplete returns the action with which a client gives its tool's result.
func CallComplete(turnID, callID, text string) protocol.Action {
	result := &protocol.ToolResult{Success: new(true), PastTenseMessage: protocol.Plain("Asked"), Content: protocol.TextBlocks(text)}
	return protocol.Action{Type: protocol.ChatToolCallComplete, TurnID: turnID, ToolCallID: callID, Result: result}
}

// Outline gives each part of a turn as a line, such as "markdown: Done." or "bash ok: README.md".
func Outline(turn protocol.Turn) (lines []string) {
	for _, part := range turn.Parts {
		switch {
		case part.ToolCall != nil:
			lines = append(lines, outlineCall(part.ToolCall))
		case part.Error != nil:
			lines = append(lines, "error: "+part.Error.Message)
		default:
			lines = append(lines, string(part.Kind)+": "+part.Content.String())
		}
	}
	return lines
}

func outlineCall(call *protocol.ToolCall) string {
	switch {
	case call.Status != protocol.CallCompleted:
		return call.ToolName + " " + string(call.Status)
	case call.Succeeded():
		return call.ToolName + " ok: " + Output(call)
	default:
		return call.ToolName + " failed: " + Output(call)
	}
}

// Output returns the text that a call has given.
func Output(call *protocol.ToolCall) (text string) {
	for _, block := range call.Content {
		if block.Text != nil {
			text += *block.Text
		}
	}
	return text
}
