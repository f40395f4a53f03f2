package claude

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/common"
	"github.com/hookledger/hookledger/adapters/transcript"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/taxonomy"
)

// parser reads Claude Code's transcripts, in which a message has a line for
// each of its blocks.
type parser struct {
	*adapters.Reading
	threads map[threadName]*thread
	queue   queue
	// ownTranscripts says of the subagents in progress records whether they have one.
	ownTranscripts map[threadName]bool

	latestSession string    // of a main thread
	firstQueued   time.Time // when the file's own first prompt was sent, if it says
	mainCheckout  string    // while the session is in a worktree
}

type threadName struct{ session, subagent string }

type thread struct {
	*transcript.Thread
	queue *queue

	message  string // the id of the latest
	finished string // the message that ended the turn
	trigger  string // of the compaction whose summary comes next
	// command is a slash command. It is a prompt only if the model answers it.
	command transcript.Message

	seen         map[uint64]bool // hashes of the records' ids
	countedApart map[string]envelope.Usage

	// These link the threads that are read from progress records.
	caller    *thread
	subagents map[string]*thread // by the id of the call that runs each
}

func newParser(r *adapters.Reading) adapters.Parser {
	p := &parser{Reading: r, threads: map[threadName]*thread{}, ownTranscripts: map[threadName]bool{}}
	r.Track(&p.queue)
	return p
}

func (p *parser) Record(v normalize.Value) {
	switch kind := v.Get("type").String(); kind {
	case "user", "assistant", "system":
		p.conversation(kind, v)
	case "attachment":
		p.attachment(v)
	case "progress":
		p.progress(v)
	case "queue-operation":
		p.firstQueued = cmp.Or(p.firstQueued, v.Get("timestamp").Time())
		if !p.queue.operate(v) {
			p.Unknown(kind + "/" + v.Get("operation").String())
		}
	case "worktree-state":
		p.Keep("worktree")
		p.mainCheckout = v.Get("worktreeSession.originalCwd").String()
	default:
		if !isBookkeeping(kind) {
			p.Unknown(kind)
		}
	}
}

// attachment reads two kinds. The many others are context for the model.
func (p *parser) attachment(v normalize.Value) {
	switch kind := v.Get("attachment.type").String(); {
	case kind == "queued_command" || kind == "model_call":
		p.conversation(kind, v)
	case !p.queue.hasAttachments && !strings.HasPrefix(kind, "hook_"):
		p.Keep("attachment")
		p.queue.hasAttachments = true
	}
}

func (p *parser) conversation(kind string, v normalize.Value) {
	at := v.Get("timestamp").Time()
	t := p.threadOf(v, at)
	if v.Get("agentId").String() == modelCalls {
		t.modelCall(v, at)
		return
	}
	t.record(kind, v, at)
}

func (t *thread) record(kind string, v normalize.Value, at time.Time) {
	t.Replay(t.isRepeated(v))
	switch kind {
	case "user":
		t.user(v, at)
	case "assistant":
		t.assistant(v, at)
	case "queued_command":
		t.queuedCommand(v, at)
	case "system":
		t.trigger = cmp.Or(v.Get("compactMetadata.trigger").String(), t.trigger)
	}
}

func (p *parser) threadOf(v normalize.Value, at time.Time) *thread {
	name := threadName{session: v.Get("sessionId").String()}
	if v.Get("isSidechain").Bool() {
		name.subagent = cmp.Or(v.Get("agentId").String(), "sidechain")
	}
	t, known := p.threads[name]
	if !known {
		t = p.newThread(name)
		t.Routing.Headless = isHeadless(v.Get("entrypoint").String())
	}
	t.Cwd = cmp.Or(v.Get("cwd").String(), t.Cwd)
	t.Repository = cmp.Or(p.mainCheckout, checkoutAbove(t.Cwd))
	t.Branch = v.Get("gitBranch").String()
	if t.Branch == "HEAD" {
		t.Branch = ""
	}
	if !known && name.subagent == "" {
		p.start(t, v, at)
	}
	return t
}

func (p *parser) newThread(name threadName) *thread {
	t := &thread{
		Thread: transcript.NewThread(p.Reading, cmp.Or(name.session, transcript.Stem(p.Path))),
		queue:  &p.queue, seen: map[uint64]bool{}, countedApart: map[string]envelope.Usage{}, subagents: map[string]*thread{},
	}
	if name.subagent != "" {
		t.queue = new(queue) // what is typed goes to the main thread
	}
	if name.subagent != modelCalls {
		t.SubagentID = name.subagent
	}
	t.Nested, t.HookCallIDs = t.SubagentID != "", true
	p.threads[name] = t
	return t
}

// start starts a session at its first record. The importer finds a fork's copy of
// its parent, which is most often unmarked; this only tells it which one is the fork.
func (p *parser) start(t *thread, v normalize.Value, at time.Time) {
	// Some forks keep the parent's session id in the copy.
	t.ForkedFrom = cmp.Or(v.Get("forkedFrom.sessionId").String(), p.latestSession)
	p.latestSession = t.SessionID
	data := envelope.Data{Transcript: p.Path}
	if t.ForkedFrom != "" || p.firstQueued.After(at) {
		data.Reason = "fork"
	}
	t.Emit(taxonomy.SessionStart, "start", at, data)
}

// checkoutAbove returns the checkout whose worktree a folder is in, if Claude Code made that.
func checkoutAbove(dir string) string {
	for _, worktrees := range [...]string{"/.claude/worktrees/", `\.claude\worktrees\`} {
		if checkout, _, found := strings.Cut(dir, worktrees); found {
			return checkout
		}
	}
	return ""
}

// isRepeated reports whether the file has had a record before. Some versions write
// the conversation again when they resume or compact it.
func (t *thread) isRepeated(v normalize.Value) bool {
	id := v.Get("uuid").String()
	if id == "" {
		return false
	}
	hash := xxhash.Sum64String(id + v.Get("timestamp").String())
	seen := t.seen[hash]
	t.seen[hash] = true
	ofLatestMessage := t.message != "" && v.Get("message.id").String() == t.message
	isUpdate := ofLatestMessage && !t.Replayed
	return seen && !isUpdate
}

// promptText returns the text of a prompt without the blocks that the host has added.
func promptText(content normalize.Value) string {
	text := transcript.OwnText(content, "<system-reminder>", "<ide_opened_file>", "<ide_selection>")
	if text == "" {
		return unwrap(content.Text()) // the user's words may follow in the same block
	}
	return text
}

// isGenerated reports whether a user record or a queued command says that no person typed it.
func isGenerated(v normalize.Value) bool {
	origin := v.Get("origin.kind").String()
	fromElsewhere := origin != "" && origin != "human"
	return fromElsewhere || v.Get("promptSource").String() == "system" || v.Get("planContent").Exists()
}

func (t *thread) user(v normalize.Value, at time.Time) {
	content := v.Get("message.content")
	hasResults := t.results(v, at)
	text := promptText(content)
	id := v.Get("uuid").String()
	if id == "" {
		id = transcript.MadeUpID(at, text)
	}
	// A subagent that forks its parent gets its task with the result of the call that made it.
	isTask := t.Nested && transcript.StartsWithAny(text, "<fork-boilerplate>")
	switch {
	case hasResults && isTask:
		t.Ask(id, at, text)
	case hasResults || v.Get("isMeta").Bool():
	case v.Get("isCompactSummary").Bool():
		t.Flush()
		t.Compacted(id, at, t.trigger, text)
	case transcript.StartsWithAny(text, "[Request interrupted by user"):
		if t.Open {
			t.End(at, envelope.Cancelled, envelope.Error{})
		}
	case isCommand(text):
		t.begin(v, id)
		t.command = transcript.Message{ID: id, At: at, Text: commandAsTyped(text)}
	case transcript.StartsWithAny(text, "<local-command-", "<bash-input>", "<bash-stdout>", "<bash-stderr>"):
		t.command = transcript.Message{}
	case transcript.StartsWithAny(text, "<task-notification>"):
		t.begin(v, id)
	case text != "" || content.Has("0.source"): // a prompt may be only an image
		t.begin(v, id)
		t.AskAs(id, at, envelope.Data{Prompt: text, Generated: isGenerated(v)})
	}
}

// begin begins the turn of a user record.
func (t *thread) begin(v normalize.Value, id string) {
	turn := v.Get("promptId").String()
	// A session may be resumed in another way than it began.
	headless := isHeadless(v.Get("entrypoint").String()) && v.Get("origin.kind").String() != "human"
	if t.caller != nil { // a progress record leaves out both
		headless = t.caller.Routing.Headless
		if t.caller.Unique {
			turn = t.caller.TurnID
		}
	}
	t.queue.prompted()
	t.Begin(cmp.Or(turn, id))
	t.Unique, t.finished, t.command = turn != "", "", transcript.Message{}
	t.Routing.Headless = headless
}

// results ends the calls that a user record answers, and reports whether there were any.
func (t *thread) results(v normalize.Value, at time.Time) (found bool) {
	for block := range v.Get("message.content").Elements() {
		switch kind := block.Get("type").String(); {
		case kind == "tool_result":
			found = true
			call := block.Get("tool_use_id").String()
			t.endSubagent(call, v, at)
			t.Result(call, "", at, func(tool *envelope.Tool) { readResult(tool, block, v) })
		case !slices.Contains(silentBlocks[:], kind):
			t.Reading.Unknown("user/" + kind)
		}
	}
	return found
}

// queuedCommand takes what was shown to the model in the middle of a turn, which goes on.
func (t *thread) queuedCommand(v normalize.Value, at time.Time) {
	command := v.Get("attachment")
	mode, text := command.Get("commandMode").String(), promptText(command.Get("prompt"))
	isNew := t.queue.attached(text)
	fromHost := t.Nested || command.Get("isMeta").Bool() || isGenerated(command)
	if !isNew || fromHost {
		return
	}
	isPrompt := mode == "" || mode == "prompt"
	isImage := text == "" && command.Has("prompt.0.source")
	hasContent := unwrap(text) != "" || isImage
	if isPrompt && hasContent {
		t.steer(transcript.Message{ID: cmp.Or(v.Get("uuid").String(), transcript.MadeUpID(at, "")), At: at, Text: text})
	}
}

func (t *thread) steer(prompt transcript.Message) {
	t.FlushReply()
	t.Ask(prompt.ID, prompt.At, prompt.Text)
}

func (t *thread) assistant(v normalize.Value, at time.Time) {
	message := v.Get("message")
	id, model := cmp.Or(message.Get("id").String(), v.Get("uuid").String()), message.Get("model").String()
	if t.finished != "" && t.finished != id { // a Stop hook sent it back to work
		t.Flush()
	}
	if t.command.Text != "" {
		t.Ask(t.command.ID, t.command.At, t.command.Text)
		t.command = transcript.Message{}
	}
	if id != t.message {
		for _, prompt := range t.queue.give() {
			t.steer(prompt)
		}
		clear(t.countedApart)
	}
	t.message, t.finished = id, ""
	if model == "<synthetic>" {
		if v.Get("isApiErrorMessage").Bool() {
			t.FlushReply()
			t.End(at, envelope.Failed, envelope.Error{Type: v.Get("error").String(), Message: message.Get("content").Text()})
		}
		return
	}
	t.Routing.Model = model
	if t.Nested {
		t.AgentType = cmp.Or(v.Get("attributionAgent").String(), t.AgentType)
	}
	stop, content := message.Get("stop_reason").String(), message.Get("content")
	// Older versions give no reason, even for the last message.
	last := stop != "tool_use" && stop != "pause_turn"
	if last && stop != "" {
		t.finished = id
	}
	t.countMessage(id, at, v)
	t.serverCalls(id, at, content)
	t.Blocks(id, at, content, last)
}

// serverCalls takes the calls that the provider ran, and their results, which are in the same message.
func (t *thread) serverCalls(id string, at time.Time, content normalize.Value) {
	for block := range content.Elements() {
		switch kind := block.Get("type").String(); {
		case kind == "server_tool_use" || kind == "mcp_tool_use":
			name := block.Get("name").String()
			if server := block.Get("server_name").String(); server != "" {
				name = "mcp__" + server + "__" + name
			}
			t.Call(id, at, adapters.Tool(name, block.Get("id").String(), block.Get("input")))
		case strings.HasSuffix(kind, "_tool_result"):
			t.Result(block.Get("tool_use_id").String(), strings.TrimSuffix(kind, "_tool_result"), at, func(tool *envelope.Tool) {
				readServerResult(tool, block)
			})
		case !slices.Contains(silentBlocks[:], kind):
			t.Reading.Unknown("assistant/" + kind)
		}
	}
}

func readServerResult(tool *envelope.Tool, block normalize.Value) {
	content := block.Get("content")
	failure := content.Get("error_code").String()
	if block.Get("is_error").Bool() {
		failure = cmp.Or(content.Text(), "failed")
	}
	adapters.FinishTool(tool, content.Get("return_code"), failure)
	// Pages and advice may come encrypted, which is of no use here.
	var found []string
	for page := range content.Elements() {
		if page.Has("url") {
			found = append(found, page.Get("title").String()+" "+page.Get("url").String())
		}
	}
	tool.Output = cmp.Or(strings.Join(found, "\n"), content.Text(), common.Output(content.Get("stdout", "url")))
}
