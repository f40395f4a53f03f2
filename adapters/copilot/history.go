package copilot

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/common"
	"github.com/hookledger/hookledger/adapters/transcript"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/taxonomy"
)

// history is an adapters.HistorySource.
type history struct{}

func (history) Format() *adapters.History { return &historyFormat }

var historyFormat = adapters.History{
	Files:        historyFiles,
	SessionFiles: sessionFiles,
	SharedFiles:  true, // a subagent's session is in its parent's file
	Recognize:    isRecord,
	NewParser:    newParser,
}

const eventsFile = "events.jsonl"

func historyFiles(site adapters.Site) []string {
	state := transcript.Join(site.Dir, "session-state")
	inFolders := transcript.EachFolder(state, func(session string) []string {
		return transcript.Existing(filepath.Join(session, eventsFile))
	})
	documents := transcript.FilesIn(transcript.Join(site.Dir, "history-session-state"), ".json")
	return slices.Concat(documents, transcript.FilesIn(state, ".jsonl"), inFolders)
}

func sessionFiles(site adapters.Site, id string) []string {
	return transcript.Existing(transcript.Join(site.Dir, "session-state", id, eventsFile))
}

func isRecord(v normalize.Value) bool {
	kind := v.Get("type").String()
	switch kind {
	case "session.start", "user.message", "assistant.message":
		return v.Get("data").IsObject()
	case "session.resume", "session.shutdown", "session.info", "assistant.turn_end", "tool.execution_complete":
		return v.Get("data").IsObject() && v.Has("parentId")
	}
	return isDocument(v)
}

// parser reads Copilot CLI's events.jsonl. A subagent's lines are in the same
// file, but as in the hooks it has a session of its own.
type parser struct {
	*adapters.Reading
	main      *transcript.Thread
	subagents map[string]*transcript.Thread
	answers   map[string]string // each subagent's latest text
	trigger   string            // of the compaction in progress

	opening opening
	// asked is a prompt that waits for the next record, which may say that no person typed it.
	asked  *prompt
	tokens tokens
}

type prompt struct {
	id   string
	at   time.Time
	data envelope.Data
}

func newParser(r *adapters.Reading) adapters.Parser {
	// A file that has lost its first line is still named after its session.
	session := transcript.Stem(r.Path)
	if filepath.Base(r.Path) == eventsFile {
		session = strings.Trim(filepath.Base(filepath.Dir(r.Path)), `./\`)
	}
	c := &parser{
		Reading: r, main: transcript.NewThread(r, session), subagents: map[string]*transcript.Thread{}, answers: map[string]string{},
	}
	c.tokens = newTokens(c.main)
	r.Track(&c.tokens)
	r.Track(&c.opening)
	return c
}

func (c *parser) Finish() {
	c.start()
	c.releasePrompt()
	c.Reading.Finish()
}

func (c *parser) Record(v normalize.Value) {
	kind, data := v.Get("type").String(), v.Get("data")
	id, at := v.Get("id").String(), v.Get("timestamp").Time()
	switch {
	case isDocument(v):
		c.document(v)
		return
	case kind == "session.start":
		c.header(data, at)
		return
	case transcript.StartsWithAny(kind, "hook.", "model."):
		return
	}
	c.followFork(data, at)
	fromSubagent := v.Get("agentId").String() != ""
	if kind == "system.message" && !fromSubagent {
		c.systemMessage(data)
	}
	c.releasePrompt()
	// A subagent's session is the same in a fork's copy, and only the parent's file speaks for it.
	copiedFromSubagent := fromSubagent && c.main.Replayed && !strings.HasPrefix(kind, "subagent.")
	if !copiedFromSubagent {
		c.event(c.threadOf(v), kind, id, at, data)
	}
}

func (c *parser) event(t *transcript.Thread, kind, id string, at time.Time, data normalize.Value) {
	switch kind {
	case "session.resume":
		c.Keep(kind)
		c.tokens.newRun()
		settings(t, data)
	case "session.context_changed", "session.model_change":
		if t == c.main {
			c.Keep(kind)
		}
		settings(t, data)
	case "session.import_legacy":
		c.conversation(data.Get("legacySession"))
	case "user.message":
		c.userMessage(t, cmp.Or(data.Get("messageId").String(), id), at, data)
	case "assistant.message":
		c.assistantMessage(t, id, at, data)
	case "tool.execution_start":
		t.Call(id, at, adapters.Tool(data.Get("toolName").String(), data.Get("toolCallId").String(), data.Get("arguments")))
	case "tool.execution_complete":
		c.tokens.learnModel(t, data)
		t.Result(data.Get("toolCallId").String(), "", at, func(tool *envelope.Tool) { readResult(tool, data) })
	case "session.usage_record":
		c.Keep(kind)
		c.tokens.request(t, id, at, data.Get("usage"))
	case "session.shutdown":
		c.Keep(kind)
		c.tokens.shutdown(id, at, data)
	case "subagent.started", "subagent.completed", "subagent.failed":
		c.subagent(t, kind, id, at, data)
	case "session.compaction_start":
		c.trigger = data.Get("trigger").String()
	case "session.compaction_complete":
		t.Flush()
		c.tokens.compaction(t, id, at, data.Get("compactionTokensUsed"))
		if data.Get("success").Bool() {
			t.Compacted(id, at, c.trigger, data.Get("summaryContent").Text())
		}
	case "session.error":
		if t.Open && !t.Reply.Last {
			t.End(at, envelope.Failed, envelope.Error{Type: data.Get("errorType").String(), Message: data.Get("message").String()})
		}
	case "abort":
		if t.Open {
			t.End(at, envelope.Cancelled, envelope.Error{})
		}
	default:
		if !isBookkeeping(kind) {
			c.Unknown(kind)
		}
	}
}

// isBookkeeping reports whether a kind of record is known to hold no prompt, call or token count.
func isBookkeeping(kind string) bool {
	switch kind {
	case "assistant.turn_start", "assistant.turn_end", "assistant.reasoning", "session.info", "session.warning",
		"session.mode_changed", "session.mode_notice_delivered", "session.model_deselected", "session.auto_mode_resolved",
		"session.autopilot_objective_changed", "session.binary_asset", "session.completion_receipt", "session.context_cleared",
		"session.handoff", "session.permission_recovery", "session.permissions_changed", "session.plan_changed",
		"session.remote_steerable_changed", "session.request_body_compression_disabled", "session.session_limits_changed",
		"session.task_complete", "session.title_changed", "session.truncation", "session.usage_checkpoint",
		"session.workspace_file_changed", "subagent.configured", "subagent.selected", "subagent.deselected",
		"human_response.recorded", "tool.user_requested", "tool_search.activated":
		return true
	}
	return transcript.StartsWithAny(kind, "system.", "permission.", "skill.", "mcp.", "external_tool.", "session.canvas.",
		"session.schedule_", "session.fusion_", "assistant.fusion_")
}

func (c *parser) userMessage(t *transcript.Thread, id string, at time.Time, data normalize.Value) {
	// Any other source is a hook, a skill or the host itself.
	source, text := data.Get("source").String(), data.Get("content").Text()
	fromParent := t != c.main && strings.HasPrefix(source, "agent-")
	if source != "" && source != "user" && !fromParent {
		return
	}
	if t != c.main {
		t.Prompt(id, at, text)
		return
	}
	c.tokens.Flush()
	id = cmp.Or(id, transcript.MadeUpID(at, text))
	t.Begin(id)
	c.asked = &prompt{id, at, envelope.Data{Prompt: text}}
	isBlank := text == "" && !data.Has("attachments.0")
	switch {
	case isBlank, data.Get("isAutopilotContinuation").Bool():
		c.asked.data.Generated = true
	case strings.HasPrefix(text, "/"): // a hook has only what it was expanded into
		c.asked.data.Typed = text
	}
}

func (c *parser) releasePrompt() {
	if c.asked != nil {
		c.main.Emit(taxonomy.PromptSubmit, c.asked.id, c.asked.at, c.asked.data)
		c.asked = nil
	}
}

// systemMessage reads the instructions to the model. Nothing else tells a run of "copilot -p".
func (c *parser) systemMessage(data normalize.Value) {
	identity, _, _ := strings.Cut(data.Get("content").Text(), "\n")
	if strings.HasPrefix(identity, "You are") {
		c.Keep("system")
		c.main.Routing.Headless = c.opening.detached || strings.Contains(identity, "running in non-interactive mode")
	}
}

func (c *parser) assistantMessage(t *transcript.Thread, id string, at time.Time, data normalize.Value) {
	c.tokens.message(t, id, at, data)
	providerCalls(t, id, at, data.Get("serverTools"))
	text, done := data.Get("content").Text(), !data.Has("toolRequests.0")
	t.Say(id, at, text, done)
	if t != c.main {
		c.answers[t.SessionID] = cmp.Or(text, c.answers[t.SessionID])
	}
}

// providerCalls gives the calls that the provider ran while it wrote a message, as OpenAI or Anthropic spell them.
func providerCalls(t *transcript.Thread, id string, at time.Time, tools normalize.Value) {
	for item := range tools.Get("items", "rawContentBlocks").Elements() {
		kind := item.Get("type").String()
		name, isCall := strings.CutSuffix(kind, "_call")
		isRunByCopilot := name == "function" || name == "custom_tool"
		isRunByProvider := kind == "server_tool_use" || isCall && !isRunByCopilot
		callID := item.Get("id", "call_id").String()
		if !isRunByProvider || callID == "" {
			continue
		}
		t.Call(id, at, adapters.Tool(cmp.Or(item.Get("name").String(), name), callID, item.Get("input", "action", "arguments")))
		t.Result(callID, "", at, func(tool *envelope.Tool) {
			tool.Outcome = cmp.Or(common.Outcome(item.Get("status").String()), envelope.OK)
		})
	}
}

func (c *parser) threadOf(v normalize.Value) *transcript.Thread {
	id := v.Get("agentId").String()
	if id == "" {
		return c.main
	}
	if c.subagents[id] == nil {
		t := transcript.NewThread(c.Reading, id)
		t.SubagentID, t.ParentSessionID = id, c.main.SessionID
		t.Cwd, t.Branch, t.Repository = c.main.Cwd, c.main.Branch, c.main.Repository
		t.Routing.Headless = c.main.Routing.Headless
		c.subagents[id] = t
	}
	return c.subagents[id]
}

// subagent notes, in the parent's session, that t has started or ended.
func (c *parser) subagent(t *transcript.Thread, event, id string, at time.Time, data normalize.Value) {
	if t == c.main {
		return
	}
	kind, said := taxonomy.SubagentStart, envelope.Data{AgentType: data.Get("agentType", "agentName").String()}
	if event != "subagent.started" {
		kind, said.Response, said.Outcome = taxonomy.SubagentEnd, c.answers[t.SessionID], envelope.OK
		if event == "subagent.failed" {
			said.Outcome, said.Error.Message = envelope.Failed, common.Message(data.Get("error"))
		}
		t.Settle()
		delete(c.answers, t.SessionID)
	}
	parent := *c.main
	parent.SubagentID = t.SessionID
	parent.Emit(kind, id, at, said)
}

func readResult(t *envelope.Tool, data normalize.Value) {
	t.Output = data.Get("result.content").Text()
	if t.Class == taxonomy.ClassShell {
		t.Output, t.ExitCode = shellResult(t.Output)
	}
	message := common.Message(data.Get("error"))
	if data.Get("success").JSON() == "false" {
		message = cmp.Or(message, t.Output, "failed")
	}
	adapters.FinishTool(t, data.Get("shellExecution.exitCode"), message)
	traits.NoteOverwrite(t, data.Get("result"))
	if code := data.Get("error.code").String(); code == "denied" || code == "rejected" {
		t.Outcome = envelope.Denied
	}
}
