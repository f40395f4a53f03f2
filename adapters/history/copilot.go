package history

import (
	"cmp"
	"path/filepath"
	"strings"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/internal/common"
	"github.com/hookledger/hookledger/adapters/toolresult"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/taxonomy"
)

func isCopilot(v normalize.Value) bool {
	kind := v.Get("type").String()
	return (kind == "session.start" || kind == "user.message" || kind == "assistant.message") && v.Get("data").IsObject()
}

// copilot reads Copilot CLI's events.jsonl. A subagent's lines are in the same
// file, but as in the hooks it has a session of its own.
type copilot struct {
	*reading
	main      *thread
	subagents map[string]*thread
	answers   map[string]string // each subagent's latest text
	trigger   string            // of the compaction in progress
}

func newCopilot(r *reading) parser {
	folder := strings.Trim(filepath.Base(filepath.Dir(r.path)), `./\`)
	return &copilot{reading: r, main: r.newThread(folder), subagents: map[string]*thread{}, answers: map[string]string{}}
}

func (c *copilot) record(v normalize.Value) {
	kind := v.Get("type").String()
	if startsWithAny(kind, "hook.", "model.", "system.") {
		return
	}
	t, data, id, at := c.threadOf(v), v.Get("data"), v.Get("id").String(), v.Get("timestamp").Time()
	switch kind {
	case "session.start", "session.resume", "session.context_changed":
		c.keep(kind)
		t.SessionID = cmp.Or(data.Get("sessionId").String(), t.SessionID)
		t.Cwd, t.Branch = cmp.Or(data.Get("context.cwd", "cwd").String(), t.Cwd), data.Get("context.branch", "branch").String()
		t.Routing.Model = cmp.Or(data.Get("selectedModel").String(), t.Routing.Model)
		if kind == "session.start" {
			t.start(at, "")
		}
	case "user.message":
		// Any other source is a hook, a skill or the host itself.
		if source := data.Get("source").String(); source == "" || source == "user" || t != c.main && strings.HasPrefix(source, "agent-") {
			t.prompt(cmp.Or(data.Get("messageId").String(), id), at, data.Get("content").Text())
		}
	case "assistant.message":
		text, done := data.Get("content").Text(), !data.Has("toolRequests.0")
		t.Routing.Model = cmp.Or(data.Get("model").String(), t.Routing.Model)
		t.say(id, at, text, done)
		if t != c.main {
			c.answers[t.SessionID] = cmp.Or(text, c.answers[t.SessionID])
		}
	case "tool.execution_start":
		t.call(id, at, adapters.Tool(data.Get("toolName").String(), data.Get("toolCallId").String(), data.Get("arguments")))
	case "tool.execution_complete":
		t.result(data.Get("toolCallId").String(), "", at, func(tool *envelope.Tool) { copilotResult(tool, data) })
	case "session.usage_record":
		t.Routing.Model = cmp.Or(data.Get("usage.model").String(), t.Routing.Model)
		t.spend(id, at, cachedInside(common.Usage(data.Get("usage"))))
		t.giveUsage()
	case "subagent.started", "subagent.completed", "subagent.failed":
		c.subagent(t, kind, id, at, data)
	case "session.compaction_start":
		c.trigger = data.Get("trigger").String()
	case "session.compaction_complete":
		t.pause()
		t.spend(id, at, cachedInside(common.Usage(data.Get("compactionTokensUsed"))))
		t.giveUsage()
		if data.Get("success").Bool() {
			t.compacted(id, at, c.trigger, data.Get("summaryContent").Text())
		}
	case "session.error":
		if t.open && !t.reply.last {
			t.end(at, envelope.Failed, envelope.Error{Type: data.Get("errorType").String(), Message: data.Get("message").String()})
		}
	case "abort":
		if t.open {
			t.end(at, envelope.Cancelled, envelope.Error{})
		}
	}
}

func (c *copilot) threadOf(v normalize.Value) *thread {
	id := v.Get("agentId").String()
	if id == "" {
		return c.main
	}
	if c.subagents[id] == nil {
		t := c.newThread(id)
		t.SubagentID, t.ParentSessionID, t.Cwd, t.Branch = id, c.main.SessionID, c.main.Cwd, c.main.Branch
		c.subagents[id] = t
	}
	return c.subagents[id]
}

// subagent notes, in the parent's session, that t has started or ended.
func (c *copilot) subagent(t *thread, event, id string, at time.Time, data normalize.Value) {
	if t == c.main {
		return
	}
	kind, said := taxonomy.SubagentStart, envelope.Data{AgentType: data.Get("agentType", "agentName").String()}
	if event != "subagent.started" {
		kind, said.Response, said.Outcome = taxonomy.SubagentEnd, c.answers[t.SessionID], envelope.OK
		if event == "subagent.failed" {
			said.Outcome, said.Error.Message = envelope.Failed, common.Message(data.Get("error"))
		}
		t.settle()
		delete(c.answers, t.SessionID)
	}
	parent := *c.main
	parent.SubagentID = t.SessionID
	parent.emit(kind, id, at, said)
}

func copilotResult(t *envelope.Tool, data normalize.Value) {
	t.Output = data.Get("result.content").Text()
	if t.Class == taxonomy.ClassShell {
		t.Output, t.ExitCode = common.CopilotShellResult(t.Output)
	}
	message := common.Message(data.Get("error"))
	if data.Get("success").JSON() == "false" {
		message = cmp.Or(message, t.Output, "failed")
	}
	adapters.FinishTool(t, data.Get("shellExecution.exitCode"), message)
	toolresult.NoteOverwrite(t, data.Get("result"))
	if code := data.Get("error.code").String(); code == "denied" || code == "rejected" {
		t.Outcome = envelope.Denied
	}
}
