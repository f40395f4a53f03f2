package codex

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
)

// scriptTool runs the scripts of code mode.
const scriptTool = "exec"

// history is an adapters.HistorySource.
type history struct{}

func (history) Format() *adapters.History { return &historyFormat }

var historyFormat = adapters.History{
	Files:      historyFiles,
	Recognize:  isRecord,
	NewParser:  newParser,
	ScriptTool: scriptTool,
}

func historyFiles(site adapters.Site) (paths []string) {
	for _, folder := range [...]string{"sessions", "archived_sessions"} {
		paths = append(paths, transcript.FilesBelow(transcript.Join(site.Dir, folder), ".jsonl", ".jsonl.zst", ".json")...)
	}
	return slices.DeleteFunc(paths, func(path string) bool {
		return filepath.Ext(path) == ".json" && !strings.HasPrefix(filepath.Base(path), "rollout-")
	})
}

func isRecord(v normalize.Value) bool {
	switch v.Get("type").String() {
	case "session_meta", "event_msg", "response_item", "turn_context", "token_usage_record", "compacted":
		return v.Get("payload").IsObject()
	}
	return isEarlyRecord(v)
}

// parser reads Codex's rollouts. Its events and items are what the user and the hooks
// see. The model's raw traffic adds what has neither, which in early versions is all.
type parser struct {
	*transcript.Thread
	id string // the thread's own, which differs from the session's in a subagent

	startsAt  time.Time // of a session.start that is held back until the parent is known
	startHeld bool
	automated bool // Codex or another program started the thread, whoever resumes it
	hasItems  bool // every call has an item, those in code mode's scripts too
	hasEvents bool // messages have events, so that the traffic only repeats them

	fork    fork
	prompts prompts
	calls   calls
	counter counter
	failure envelope.Error
}

func newParser(r *adapters.Reading) adapters.Parser {
	// A rollout that has lost its first line still has its id at the end of its name.
	name := transcript.Stem(r.Path)
	c := &parser{Thread: transcript.NewThread(r, name[max(len(name)-36, 0):]), calls: newCalls()}
	c.HookCallIDs = true
	r.Track(&c.fork)
	return c
}

func (c *parser) Finish() {
	c.start()
	if !c.fork.inDoubt() {
		c.releasePrompt()
	}
	if !c.Reply.Last { // only the next record will show whether it is the turn's reply
		c.Reply = transcript.Message{}
	}
	c.Reading.Finish()
}

func (c *parser) Record(v normalize.Value) {
	p := v.Get("payload")
	if !p.IsObject() {
		c.earlyRecord(v)
		return
	}
	kind, at := v.Get("type").String(), v.Get("timestamp").Time()
	if kind == "session_meta" {
		c.meta(p, at)
		return
	}
	c.start()
	c.followFork(v, at)
	switch kind {
	case "turn_context":
		c.Reading.Keep(kind)
		c.settings(p)
	case "event_msg":
		c.event(p, at)
	case "response_item":
		c.traffic(p, at)
	case "token_usage_record":
		c.usageRecord(p, at)
	case "compacted":
		c.Compacted(v.Get("timestamp").String(), at, "", p.Get("message").Text())
	case "world_state", "inter_agent_communication", "inter_agent_communication_metadata", "dynamic_tools_updated",
		"security_risk_score", "realtime_item":
	default:
		c.Reading.Unknown(kind)
	}
}

// meta reads a thread's header. One that follows the first is a resume's, or a copy of the parent's.
func (c *parser) meta(p normalize.Value, at time.Time) {
	id := p.Get("id", "session_id").String()
	if c.id != "" {
		if id != c.id && !c.fork.mayCopy {
			c.Reading.Keep("parent")
			c.fork.isChild, c.fork.mayCopy, c.fork.copying = true, true, true
			c.ForkedFrom = cmp.Or(c.ForkedFrom, id)
		}
		return
	}
	c.Reading.Keep("meta")
	c.id, c.Cwd = id, p.Get("cwd").String()
	c.Branch, c.Repository = p.Get("git.branch").String(), p.Get("git.repository_url").String()
	c.hasItems = p.Get("history_mode").String() == "paginated"
	c.ForkedFrom = p.Get("forked_from_id").String()
	c.fork = newFork(p, at)
	c.counter.inherited = p.Get("history_base").Exists()

	spawn := p.Get("source.subagent.thread_spawn")
	c.SessionID = cmp.Or(p.Get("session_id", "parent_thread_id").String(), spawn.Get("parent_thread_id").String(), id, c.SessionID)
	c.Nested = id != "" && c.SessionID != id
	if c.Nested {
		c.SubagentID, c.AgentType = id, cmp.Or(spawn.Get("agent_role").String(), "default")
	}
	c.startsAt, c.startHeld = cmp.Or(p.Get("timestamp").Time(), at), !c.Nested && !c.Reading.Muted

	source := p.Get("source")
	isHelper := !c.Nested && (source.Has("subagent") || source.Has("internal"))
	c.automated = isHelper || source.String() == "mcp" || p.Get("thread_source").String() == "automation"
	isExec := source.String() == "exec" || p.Get("originator").String() == "codex_exec"
	c.Routing.Headless = c.automated || isExec
}

// start gives the session.start that is held back.
func (c *parser) start() {
	if c.startHeld {
		c.startHeld = false
		c.Start(c.startsAt, "")
	}
}

// settings reads a turn's context or a thread's settings.
func (c *parser) settings(p normalize.Value) {
	c.Cwd = cmp.Or(p.Get("cwd").String(), c.Cwd)
	c.Routing.Model = cmp.Or(p.Get("model").String(), c.Routing.Model)
	if p.Has("service_tier") {
		c.counter.tier = common.Tier(p.Get("service_tier").String())
	}
}

func (c *parser) event(p normalize.Value, at time.Time) {
	switch kind := p.Get("type").String(); kind {
	case "task_started", "turn_started":
		c.startTurn(p, at)
	case "user_message":
		c.userMessage(asEvent, "", p, at, p.Get("message").Text())
	case "agent_message":
		c.hasEvents = true
		c.agentMessage("", at, p.Get("message").Text())
	case "item_completed":
		c.item(p, at)
	case "exec_command_end", "patch_apply_end", "mcp_tool_call_end", "web_search_end":
		c.callEnded(kind, p, at)
	case "token_count":
		c.tokenCount(p, at)
	case "thread_settings_applied":
		c.Reading.Keep(kind)
		c.counter.tier = "" // the standard one is left out
		c.settings(p.Get("thread_settings"))
	case "entered_review_mode", "exited_review_mode":
		c.prompts.reviewing = kind == "entered_review_mode"
	case "error":
		c.failure.Message = p.Get("message").String()
	case "task_complete", "turn_complete":
		c.complete(p, at)
	case "turn_aborted":
		c.flushPrompts()
		if c.Open {
			c.End(at, envelope.Cancelled, envelope.Error{})
		}
	case "agent_reasoning", "agent_reasoning_raw_content", "context_compacted", "thread_rolled_back", "thread_name_updated",
		"thread_goal_updated", "undo_completed", "item_started", "guardian_assessment", "sub_agent_activity", "warning",
		"stream_error", "turn_diff", "plan_update", "shutdown_complete",
		// The traffic has these calls.
		"view_image_tool_call", "image_generation_end", "dynamic_tool_call_request", "dynamic_tool_call_response",
		"collab_agent_spawn_end", "collab_agent_interaction_end", "collab_waiting_end", "collab_close_end", "collab_resume_end":
	default:
		c.Reading.Unknown("event_msg/" + kind)
	}
}

func (c *parser) item(p normalize.Value, at time.Time) {
	item := p.Get("item")
	id := item.Get("id").String()
	switch item.Get("type").String() {
	case "UserMessage":
		c.hasItems = true
		c.userMessage(asItem, id, p, at, item.Get("content").Text())
	case "AgentMessage":
		c.hasEvents = true
		c.agentMessage(id, at, item.Get("content").Text())
	case "EnteredReviewMode", "ExitedReviewMode":
		c.prompts.reviewing = item.Has("target")
	case "Reasoning", "Plan", "HookPrompt", "SubAgentActivity", "ContextCompaction", "FunctionCallOutput":
	default:
		c.callItem(item, cmp.Or(p.Get("started_at_ms").Time(), at), at)
	}
}

// traffic reads a record of what went to and from the model.
func (c *parser) traffic(p normalize.Value, at time.Time) {
	switch kind := p.Get("type").String(); kind {
	case "message":
		c.rawMessage(p, at)
	case "agent_message":
		c.taskFromParent(at)
	case "reasoning":
		c.responded()
	case "function_call", "custom_tool_call", "local_shell_call", "tool_search_call":
		c.rawCall(kind, p, at)
	case "function_call_output", "custom_tool_call_output", "local_shell_call_output", "tool_search_output":
		c.rawOutput(p.Get("call_id").String(), p.Get("output"), at)
	case "web_search_call", "image_generation_call":
		c.providerCall(kind, p, at)
	case "additional_tools", "ghost_snapshot", "compaction", "compaction_summary", "compaction_trigger", "context_compaction",
		"configuration_update", "other":
	default:
		c.Reading.Unknown("response_item/" + kind)
	}
}

func (c *parser) startTurn(p normalize.Value, at time.Time) {
	c.newTurn(p.Get("turn_id").String(), at)
	// A thread that "codex exec" began may be resumed by a person, and the other way round.
	trigger := p.Get("turn_attribution.turn_trigger").String()
	if trigger != "" {
		c.Routing.Headless = c.automated || trigger == "exec"
	}
}

func (c *parser) newTurn(id string, at time.Time) {
	c.releasePrompt()
	c.Begin(cmp.Or(id, transcript.MadeUpID(at, "")))
	c.Unique, c.failure = id != "", envelope.Error{}
	c.prompts = prompts{reviewing: c.prompts.reviewing}
	c.calls.newTurn()
}

// responded notes that the model has answered, and so has seen the prompts that are held back.
func (c *parser) responded() {
	c.flushPrompts()
	c.prompts.answered, c.counter.inherited = true, false
}

func (c *parser) agentMessage(id string, at time.Time, text string) {
	c.responded()
	if text != c.Reply.Text {
		c.Say(id, at, text, !c.Unique) // turns without ids have no marked end either
	}
}

func (c *parser) complete(p normalize.Value, at time.Time) {
	c.flushPrompts()
	if !c.Open {
		return
	}
	c.agentMessage("", at, p.Get("last_agent_message").Text())
	c.failure.Message = cmp.Or(common.Message(p.Get("error")), c.failure.Message)
	if c.failure.Message != "" && (c.Reply.Text == "" || p.Get("error").Exists()) {
		c.End(at, envelope.Failed, c.failure)
	} else {
		c.End(at, envelope.OK, envelope.Error{})
	}
}
