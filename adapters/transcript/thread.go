// Package transcript is what a host's history reader is built with: a Thread that
// turns messages and calls into events, and helpers for text and for folders.
//
// The hook links it through the hosts' packages, so it imports nothing heavy.
// Package history opens the files and databases.
package transcript

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/taxonomy"
)

// A Thread is one agent's side of a conversation. It turns prompts, messages and
// calls into events of the shape that hooks give.
type Thread struct {
	// HistoryEvent holds what the thread's events share.
	adapters.HistoryEvent
	Reading *adapters.Reading

	// Nested says that it is a subagent inside its parent's session, whose turns
	// are bounded by subagent.start and subagent.end.
	Nested    bool
	AgentType string
	// HookCallIDs says that the hooks give the same, unique, call ids.
	HookCallIDs bool
	// Scope tells its ids from those of the session's other threads, if nothing else does.
	Scope string

	Open  bool // a turn is in progress
	Turns int
	Ends  int // of this turn, which may be taken up again
	// Reply is the latest text, which the next record may show to be the turn's last.
	Reply Message
	Calls map[string]Call // by call id

	lastMessageID string // of the latest message.assistant

	usage, usageGiven usageRecord
}

// A Message is text that is held back until the next record.
type Message struct {
	ID, Text string
	At       time.Time
	Last     bool // as far as is known, nothing follows
}

// A Call is a tool call that has no result yet.
type Call struct {
	Tool envelope.Tool
	id   string // of the message that made it
	at   time.Time
	turn int
}

// NewThread begins a thread of a session, which the reading then tracks.
func NewThread(r *adapters.Reading, session string) *Thread {
	t := &Thread{Reading: r, Calls: map[string]Call{}}
	t.Agent, t.SessionID, t.Routing.Platform = r.Agent, cmp.Or(session, envelope.UnknownSession), "cli"
	r.Track(t)
	return t
}

// Busy reports whether a turn or a call is in progress.
func (t *Thread) Busy() bool { return t.Open || len(t.Calls) > 0 }

// Emit gives an event of the thread.
func (t *Thread) Emit(kind taxonomy.Kind, id string, at time.Time, data envelope.Data) {
	e := t.HistoryEvent
	e.Kind, e.Time, e.Data = kind, at, data
	if id != "" {
		e.EventID = t.Scope + id
	}
	switch kind {
	case taxonomy.ToolBefore, taxonomy.ToolAfter:
		e.Unique = t.HookCallIDs
	case taxonomy.SessionStart, taxonomy.SessionEnd:
		e.EventID, e.TurnID, e.Unique = id, "", false
	case taxonomy.CompactAfter: // which may come between turns
		e.TurnID, e.Unique = "", false
	default:
	}
	t.Reading.Emit(&e)
}

// Start starts the session. A resumed one does not start again.
func (t *Thread) Start(at time.Time, title string) {
	t.Emit(taxonomy.SessionStart, "start", at, envelope.Data{Title: title, Transcript: t.Reading.Path})
}

// Say takes text of the agent's. More text under one id is more of one message.
// last says that the turn ends here unless more follows.
func (t *Thread) Say(id string, at time.Time, text string, last bool) {
	if strings.TrimSpace(text) == "" {
		return
	}
	if t.Reply.Text != "" && id != "" && id == t.Reply.ID {
		if !strings.HasPrefix(text, t.Reply.Text) { // else it has been written again
			text = t.Reply.Text + "\n" + text
		}
	} else {
		t.FlushReply()
	}
	t.Reply, t.Open = Message{id, text, at, last}, true
}

// FlushReply gives the latest text as a message in the middle of the turn.
func (t *Thread) FlushReply() {
	if t.Reply.Text != "" {
		id := t.Reply.ID
		if id != "" && strings.HasPrefix(t.lastMessageID, id) && strings.Trim(t.lastMessageID[len(id):], "+") == "" {
			id = t.lastMessageID + "+" // text, a call and more text in one message
		}
		t.Emit(taxonomy.MessageAssistant, id, t.Reply.At, envelope.Data{Response: t.Reply.Text})
		t.lastMessageID = id
	}
	t.Reply = Message{}
}

// Call takes a tool call that a message makes.
func (t *Thread) Call(id string, at time.Time, tool envelope.Tool) {
	t.FlushReply()
	t.Open = true
	if tool.CallID != "" {
		t.Calls[tool.CallID] = Call{tool, id, at, t.Turns}
	}
	t.Emit(taxonomy.ToolBefore, id, at, envelope.Data{Tool: tool})
}

// Result ends a call, with what fill says of it. The name serves if the call
// itself is not in the transcript.
func (t *Thread) Result(callID, name string, at time.Time, fill func(*envelope.Tool)) {
	t.FlushUsage()
	c, known := t.Calls[callID]
	delete(t.Calls, callID)
	if !known {
		c.Tool = adapters.Tool(name, callID, normalize.Value{})
	}
	fill(&c.Tool)
	t.Emit(taxonomy.ToolAfter, c.id, at, envelope.Data{Tool: c.Tool})
}

// End ends the turn, with the latest text as its reply.
func (t *Thread) End(at time.Time, outcome envelope.Outcome, failure envelope.Error) {
	t.FlushUsage()
	kind, data := taxonomy.TurnEnd, envelope.Data{Response: t.Reply.Text, Outcome: outcome, Error: failure}
	if t.Nested {
		kind, data.AgentType = taxonomy.SubagentEnd, t.AgentType
	}
	t.Emit(kind, "end-"+strconv.Itoa(t.Ends), at, data)
	t.Reply, t.Open, t.Ends = Message{}, false, t.Ends+1
}

// Flush gives what is held back. The turn ends only if its reply looks like the last.
func (t *Thread) Flush() {
	if t.Reply.Last {
		t.End(t.Reply.At, envelope.OK, envelope.Error{})
	}
	t.FlushReply()
	t.FlushUsage()
}

// Settle is Flush for a turn to which nothing more will come.
func (t *Thread) Settle() {
	t.Flush()
	t.Open = false
}

// Replay says whether the records from here on repeat what another thread has
// said, as the start of a fork does. Their events are marked, and are not stored.
// It may be called for every record.
func (t *Thread) Replay(replayed bool) {
	if t.Replayed != replayed {
		t.Settle() // what is held back belongs to the part that ends here
		t.Replayed = replayed
	}
}

// Compacted notes a summary that took the place of the conversation so far.
func (t *Thread) Compacted(id string, at time.Time, trigger, summary string) {
	t.Emit(taxonomy.CompactAfter, id, at, envelope.Data{Reason: trigger, Message: summary})
}

// Blocks takes an assistant message's content: text, and tool calls as Claude or Pi spell them.
func (t *Thread) Blocks(id string, at time.Time, content normalize.Value, last bool) {
	t.Say(id, at, content.Text(), last)
	for block := range content.Elements() {
		if kind := block.Get("type").String(); kind == "tool_use" || kind == "toolCall" {
			t.Call(id, at, adapters.Tool(block.Get("name").String(), block.Get("id").String(), block.Get("input", "arguments")))
		}
	}
}

// CalledBy reports whether a message made a call that has no result yet.
func (t *Thread) CalledBy(id string) bool {
	for _, c := range t.Calls {
		if c.id == id {
			return true
		}
	}
	return false
}
