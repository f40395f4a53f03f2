package copilot

import (
	"cmp"
	"path/filepath"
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

func historyFiles(site adapters.Site) []string {
	state := transcript.Join(site.Dir, "session-state")
	inFolders := transcript.EachFolder(state, func(session string) []string {
		return transcript.Existing(filepath.Join(session, "events.jsonl"))
	})
	return append(transcript.FilesIn(state, ".jsonl"), inFolders...)
}

func sessionFiles(site adapters.Site, id string) []string {
	return transcript.Existing(transcript.Join(site.Dir, "session-state", id, "events.jsonl"))
}

func isRecord(v normalize.Value) bool {
	kind := v.Get("type").String()
	known := kind == "session.start" || kind == "user.message" || kind == "assistant.message"
	return known && v.Get("data").IsObject()
}

// parser reads Copilot CLI's events.jsonl. A subagent's lines are in the same
// file, but as in the hooks it has a session of its own.
type parser struct {
	*adapters.Reading
	main      *transcript.Thread
	subagents map[string]*transcript.Thread
	answers   map[string]string // each subagent's latest text
	trigger   string            // of the compaction in progress
}

func newParser(r *adapters.Reading) adapters.Parser {
	folder := strings.Trim(filepath.Base(filepath.Dir(r.Path)), `./\`)
	return &parser{
		Reading: r, main: transcript.NewThread(r, folder), subagents: map[string]*transcript.Thread{}, answers: map[string]string{},
	}
}

func (c *parser) Record(v normalize.Value) {
	kind := v.Get("type").String()
	if transcript.StartsWithAny(kind, "hook.", "model.", "system.") {
		return
	}
	t, data, id, at := c.threadOf(v), v.Get("data"), v.Get("id").String(), v.Get("timestamp").Time()
	switch kind {
	case "session.start", "session.resume", "session.context_changed":
		c.Keep(kind)
		t.SessionID = cmp.Or(data.Get("sessionId").String(), t.SessionID)
		t.Cwd, t.Branch = cmp.Or(data.Get("context.cwd", "cwd").String(), t.Cwd), data.Get("context.branch", "branch").String()
		t.Routing.Model = cmp.Or(data.Get("selectedModel").String(), t.Routing.Model)
		if kind == "session.start" {
			t.Start(at, "")
		}
	case "user.message":
		// Any other source is a hook, a skill or the host itself.
		source := data.Get("source").String()
		fromParent := t != c.main && strings.HasPrefix(source, "agent-")
		if source == "" || source == "user" || fromParent {
			t.Prompt(cmp.Or(data.Get("messageId").String(), id), at, data.Get("content").Text())
		}
	case "assistant.message":
		text, done := data.Get("content").Text(), !data.Has("toolRequests.0")
		t.Routing.Model = cmp.Or(data.Get("model").String(), t.Routing.Model)
		t.Say(id, at, text, done)
		if t != c.main {
			c.answers[t.SessionID] = cmp.Or(text, c.answers[t.SessionID])
		}
	case "tool.execution_start":
		t.Call(id, at, adapters.Tool(data.Get("toolName").String(), data.Get("toolCallId").String(), data.Get("arguments")))
	case "tool.execution_complete":
		t.Result(data.Get("toolCallId").String(), "", at, func(tool *envelope.Tool) { readResult(tool, data) })
	case "session.usage_record":
		t.Routing.Model = cmp.Or(data.Get("usage.model").String(), t.Routing.Model)
		t.CountUsage(id, at, transcript.WithoutCached(common.Usage(data.Get("usage"))))
		t.FlushUsage()
	case "subagent.started", "subagent.completed", "subagent.failed":
		c.subagent(t, kind, id, at, data)
	case "session.compaction_start":
		c.trigger = data.Get("trigger").String()
	case "session.compaction_complete":
		t.Flush()
		t.CountUsage(id, at, transcript.WithoutCached(common.Usage(data.Get("compactionTokensUsed"))))
		t.FlushUsage()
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
	}
}

func (c *parser) threadOf(v normalize.Value) *transcript.Thread {
	id := v.Get("agentId").String()
	if id == "" {
		return c.main
	}
	if c.subagents[id] == nil {
		t := transcript.NewThread(c.Reading, id)
		t.SubagentID, t.ParentSessionID, t.Cwd, t.Branch = id, c.main.SessionID, c.main.Cwd, c.main.Branch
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
	adapters.NoteOverwrite(t, data.Get("result"))
	if code := data.Get("error.code").String(); code == "denied" || code == "rejected" {
		t.Outcome = envelope.Denied
	}
}
