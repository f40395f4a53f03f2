package history

import (
	"cmp"
	"strings"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/internal/common"
	"github.com/hookledger/hookledger/adapters/toolresult"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/taxonomy"
)

func isPi(v normalize.Value) bool { return v.Get("type").String() == "session" && v.Has("id") }

// pi reads Pi's sessions and OpenClaw's, which have the same entries. They form
// a tree, but every branch did happen, so they are read in the order written.
type pi struct {
	*thread
	routing envelope.Routing
	parent  string    // the session that started this one
	forked  time.Time // entries from before it are copies of another session's
}

func newPi(r *reading) parser {
	p := &pi{thread: r.newThread("")}
	if r.agent == "pi" {
		p.routing = p.Routing
	}
	return p
}

func (p *pi) finish() { p.r.finish() }

func (p *pi) record(v normalize.Value) {
	id, at := v.Get("id").String(), v.Get("timestamp").Time()
	if at.Before(p.forked) && !isPi(v) {
		return
	}
	switch v.Get("type").String() {
	case "session":
		p.settle()
		p.r.forget(p.thread)
		p.r.keep("header")
		p.thread, p.forked = p.r.newThread(id), time.Time{}
		p.Cwd, p.Routing = v.Get("cwd").String(), p.routing
		if v.Get("parentSession").Exists() {
			p.forked = at
		}
		p.ParentSessionID = p.parent
		p.start(at, "")
	case "message":
		p.message(id, at, v.Get("message"))
	case "compaction":
		p.compacted(id, at, "", v.Get("summary").Text())
	}
}

func (p *pi) message(id string, at time.Time, m normalize.Value) {
	switch m.Get("role").String() {
	case "user":
		// OpenClaw names a run by its sender's key.
		p.prompt(cmp.Or(strings.TrimSuffix(m.Get("idempotencyKey").String(), ":user"), id), at, m.Get("content").Text())
	case "assistant":
		if m.Get("model").String() == "delivery-mirror" {
			return // OpenClaw's copy of what it sent to a channel
		}
		p.Routing.Model = m.Get("model").String()
		p.spend(id, at, common.Usage(m.Get("usage")))
		switch stop := m.Get("stopReason").String(); stop {
		case "error":
			p.say(id, at, m.Get("content").Text(), false)
			p.end(at, envelope.Failed, envelope.Error{Type: m.Get("errorType").String(), Message: m.Get("errorMessage").String()})
		case "aborted": // its calls never ran
			p.say(id, at, m.Get("content").Text(), false)
			p.end(at, envelope.Cancelled, envelope.Error{})
		default:
			p.aside()
			p.blocks(id, at, m.Get("content"), false)
			if stop != "toolUse" && !p.calledBy(id) {
				p.end(at, envelope.OK, envelope.Error{})
			}
		}
	case "toolResult":
		p.result(m.Get("toolCallId").String(), m.Get("toolName").String(), at, func(t *envelope.Tool) { piResult(t, m) })
	}
}

// calledBy reports whether a message made a call that has no result yet.
func (t *thread) calledBy(id string) bool {
	for _, c := range t.calls {
		if c.id == id {
			return true
		}
	}
	return false
}

func piResult(t *envelope.Tool, m normalize.Value) {
	t.Output, t.DurationMS = m.Get("content").Text(), m.Get("durationMs", "details.durationMs").Count()
	failed := m.Get("isError").Bool()
	if failed && t.Class == taxonomy.ClassShell {
		t.ExitCode = common.ExitCodeAfter(t.Output, "Command exited with code ")
	}
	adapters.FinishTool(t, m.Get("details.exitCode"), common.Message(m.Get("details.error")))
	if failed && t.Error == "" {
		t.Outcome, t.Error = envelope.Failed, cmp.Or(t.Output, "failed")
	}
	toolresult.NoteOverwrite(t, m.Get("details"))
	if m.Get("details.status").String() == "blocked" {
		common.Stopped(t, envelope.Denied)
	}
}
