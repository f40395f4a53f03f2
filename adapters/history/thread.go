package history

import (
	"cmp"
	"maps"
	"strconv"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/taxonomy"
)

// A thread is one agent's side of a conversation. It turns prompts, messages and
// calls into events of the shape that hooks give.
type thread struct {
	// Event holds what the thread's events share.
	Event
	r *reading

	// nested says that it is a subagent inside its parent's session, whose turns
	// are bounded by subagent.start and subagent.end.
	nested    bool
	agentType string
	// hookCalls says that the hooks give the same, unique, call ids.
	hookCalls bool
	// scope tells its ids from those of the session's other threads, if nothing else does.
	scope string

	open  bool // a turn is in progress
	turns int
	ends  int // of this turn, which may be taken up again
	reply reply
	calls map[string]call

	lastAside string // its id

	usage, usageGiven spending
}

// A reply is the latest text, which the next record may show to be the turn's last.
type reply struct {
	id, text string
	at       time.Time
	last     bool // as far as is known, nothing follows
}

// A call is a tool call that has no result yet.
type call struct {
	tool envelope.Tool
	id   string // of the message that made it
	at   time.Time
	turn int
}

type spending struct {
	id     string
	at     time.Time
	tokens envelope.Usage
}

func (r *reading) newThread(session string) *thread {
	t := &thread{r: r, calls: map[string]call{}}
	t.Agent, t.SessionID, t.Routing.Platform = r.agent, cmp.Or(session, envelope.UnknownSession), "cli"
	r.threads = append(r.threads, t)
	return t
}

func (t *thread) busy() bool { return t.open || len(t.calls) > 0 }

func (t *thread) emit(kind taxonomy.Kind, id string, at time.Time, data envelope.Data) {
	e := t.Event
	e.Kind, e.Time, e.Data = kind, at, data
	if id != "" {
		e.EventID = t.scope + id
	}
	switch kind {
	case taxonomy.ToolBefore, taxonomy.ToolAfter:
		e.Unique = t.hookCalls
	case taxonomy.SessionStart, taxonomy.SessionEnd:
		e.EventID, e.TurnID, e.Unique = id, "", false
	case taxonomy.CompactAfter: // which may come between turns
		e.TurnID, e.Unique = "", false
	default:
	}
	t.r.emit(&e)
}

// start starts the session. A resumed one does not start again.
func (t *thread) start(at time.Time, title string) {
	t.emit(taxonomy.SessionStart, "start", at, envelope.Data{Title: title, Transcript: t.r.path})
}

// begin ends what is left of the last turn and begins another. Reading may
// resume at the current record.
func (t *thread) begin(turn string) {
	t.settle()
	// A result may follow a prompt that steers the turn, but not two.
	maps.DeleteFunc(t.calls, func(_ string, c call) bool { return c.turn < t.turns })
	t.r.rest()
	t.next(turn)
}

// next begins a turn whose first record has gone by.
func (t *thread) next(turn string) {
	t.TurnID, t.open, t.turns, t.ends = turn, true, t.turns+1, 0
	t.lastAside, t.usageGiven = "", spending{}
}

// ask gives the prompt of the current turn.
func (t *thread) ask(id string, at time.Time, text string) {
	t.open = true
	if t.nested {
		t.emit(taxonomy.SubagentStart, id, at, envelope.Data{Prompt: text, AgentType: t.agentType, Transcript: t.r.path})
	} else {
		t.emit(taxonomy.PromptSubmit, id, at, envelope.Data{Prompt: text})
	}
}

// prompt begins a turn that is named after its prompt.
func (t *thread) prompt(id string, at time.Time, text string) {
	id = cmp.Or(id, madeUpID(at, text))
	t.begin(id)
	t.ask(id, at, text)
}

// madeUpID names a record that has no id. It is made of no known secret.
func madeUpID(at time.Time, text string) string {
	return strconv.FormatUint(xxhash.Sum64String(at.String()+normalize.Redactor{}.Text(text)), 36)
}

// say takes text of the agent's. More text under one id is more of one message.
// last says that the turn ends here unless more follows.
func (t *thread) say(id string, at time.Time, text string, last bool) {
	if strings.TrimSpace(text) == "" {
		return
	}
	if t.reply.text != "" && id != "" && id == t.reply.id {
		if !strings.HasPrefix(text, t.reply.text) { // else it has been written again
			text = t.reply.text + "\n" + text
		}
	} else {
		t.aside()
	}
	t.reply, t.open = reply{id, text, at, last}, true
}

// aside gives the latest text as a message in the middle of the turn.
func (t *thread) aside() {
	if t.reply.text != "" {
		id := t.reply.id
		if id != "" && strings.HasPrefix(t.lastAside, id) && strings.Trim(t.lastAside[len(id):], "+") == "" {
			id = t.lastAside + "+" // text, a call and more text in one message
		}
		t.emit(taxonomy.MessageAssistant, id, t.reply.at, envelope.Data{Response: t.reply.text})
		t.lastAside = id
	}
	t.reply = reply{}
}

// call takes a tool call that a message makes.
func (t *thread) call(id string, at time.Time, tool envelope.Tool) {
	t.aside()
	t.open = true
	if tool.CallID != "" {
		t.calls[tool.CallID] = call{tool, id, at, t.turns}
	}
	t.emit(taxonomy.ToolBefore, id, at, envelope.Data{Tool: tool})
}

// result ends a call, with what fill says of it. The name serves if the call
// itself is not in the transcript.
func (t *thread) result(callID, name string, at time.Time, fill func(*envelope.Tool)) {
	t.giveUsage()
	c, known := t.calls[callID]
	delete(t.calls, callID)
	if !known {
		c.tool = adapters.Tool(name, callID, normalize.Value{})
	}
	fill(&c.tool)
	t.emit(taxonomy.ToolAfter, c.id, at, envelope.Data{Tool: c.tool})
}

// spend takes a message's token counts. The last counts under one id are the true ones.
func (t *thread) spend(id string, at time.Time, tokens envelope.Usage) {
	if id == "" || id != t.usage.id {
		t.giveUsage()
	}
	t.usage = spending{id, at, tokens}
}

func (t *thread) giveUsage() {
	u := t.usage
	if u.tokens != (envelope.Usage{}) && (u.id == "" || u.id != t.usageGiven.id || u.tokens != t.usageGiven.tokens) {
		t.emit(taxonomy.TurnUsage, u.id, u.at, envelope.Data{Usage: u.tokens})
		t.usageGiven = u
	}
	t.usage = spending{}
}

// end ends the turn, with the latest text as its reply.
func (t *thread) end(at time.Time, outcome envelope.Outcome, failure envelope.Error) {
	t.giveUsage()
	kind, data := taxonomy.TurnEnd, envelope.Data{Response: t.reply.text, Outcome: outcome, Error: failure}
	if t.nested {
		kind, data.AgentType = taxonomy.SubagentEnd, t.agentType
	}
	t.emit(kind, "end-"+strconv.Itoa(t.ends), at, data)
	t.reply, t.open, t.ends = reply{}, false, t.ends+1
}

// pause gives what is held back. The turn ends only if its reply looks like the last.
func (t *thread) pause() {
	if t.reply.last {
		t.end(t.reply.at, envelope.OK, envelope.Error{})
	}
	t.aside()
	t.giveUsage()
}

// settle is pause for a turn to which nothing more will come.
func (t *thread) settle() {
	t.pause()
	t.open = false
}

// compacted notes a summary that took the place of the conversation so far.
func (t *thread) compacted(id string, at time.Time, trigger, summary string) {
	t.emit(taxonomy.CompactAfter, id, at, envelope.Data{Reason: trigger, Message: summary})
}

// cachedInside takes the cached tokens out of an input count that includes them.
func cachedInside(u envelope.Usage) envelope.Usage {
	u.InputTokens = max(u.InputTokens-u.CacheReadTokens-u.CacheWriteTokens, 0)
	return u
}

// ownText is Value.Text without the blocks that start with one of the host's tags.
func ownText(content normalize.Value, tags ...string) string {
	var texts []string
	add := func(block normalize.Value) {
		if text := block.Text(); text != "" && !startsWithAny(text, tags...) {
			texts = append(texts, text)
		}
	}
	if !content.IsArray() {
		add(content)
	}
	for block := range content.Elements() {
		add(block)
	}
	return strings.Join(texts, "\n")
}

func startsWithAny(text string, prefixes ...string) bool {
	text = strings.TrimSpace(text)
	for _, prefix := range prefixes {
		if strings.HasPrefix(text, prefix) {
			return true
		}
	}
	return false
}

// element returns what stands between <name> and </name>.
func element(text, name string) (inner string, found bool) {
	_, rest, _ := strings.Cut(text, "<"+name+">")
	inner, _, found = strings.Cut(rest, "</"+name+">")
	return strings.TrimSpace(inner), found
}
