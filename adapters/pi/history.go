package pi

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
	Files:     historyFiles,
	Recognize: IsSessionHeader,
	NewParser: newParser,
}

func historyFiles(site adapters.Site) []string {
	if site.Dir == "" {
		return nil
	}
	return transcript.FilesBelow(site.Path("PI_CODING_AGENT_SESSION_DIR", filepath.Join(site.Dir, "sessions")), ".jsonl")
}

// IsSessionHeader reports whether a record is the first of a session.
func IsSessionHeader(v normalize.Value) bool {
	return v.Get("type").String() == "session" && v.Has("id")
}

// parser reads Pi's sessions and OpenClaw's, which have the same entries. They form
// a tree, but every branch did happen, so they are read in the order written.
type parser struct {
	*transcript.Thread
	routing envelope.Routing
	parent  string    // the session that started this one
	forked  time.Time // entries from before it are copies of another session's
}

func newParser(r *adapters.Reading) adapters.Parser {
	return NewParser(r, "", "", envelope.Routing{Platform: "cli"})
}

// NewParser returns a parser of Pi's entries, for a host that writes the same.
// The session's id and its parent's may be empty.
func NewParser(r *adapters.Reading, session, parent string, routing envelope.Routing) adapters.Parser {
	return &parser{Thread: transcript.NewThread(r, session), routing: routing, parent: parent}
}

func (p *parser) Finish() { p.Reading.Finish() }

func (p *parser) Record(v normalize.Value) {
	id, at := v.Get("id").String(), v.Get("timestamp").Time()
	if at.Before(p.forked) && !IsSessionHeader(v) {
		return
	}
	switch v.Get("type").String() {
	case "session":
		p.Settle()
		p.Reading.Untrack(p.Thread)
		p.Reading.Keep("header")
		p.Thread, p.forked = transcript.NewThread(p.Reading, id), time.Time{}
		p.Cwd, p.Routing = v.Get("cwd").String(), p.routing
		if v.Get("parentSession").Exists() {
			p.forked = at
		}
		p.ParentSessionID = p.parent
		p.Start(at, "")
	case "message":
		p.message(id, at, v.Get("message"))
	case "compaction":
		p.Compacted(id, at, "", v.Get("summary").Text())
	}
}

func (p *parser) message(id string, at time.Time, m normalize.Value) {
	switch m.Get("role").String() {
	case "user":
		// OpenClaw names a run by its sender's key.
		p.Prompt(cmp.Or(strings.TrimSuffix(m.Get("idempotencyKey").String(), ":user"), id), at, m.Get("content").Text())
	case "assistant":
		if m.Get("model").String() == "delivery-mirror" {
			return // OpenClaw's copy of what it sent to a channel
		}
		p.Routing.Model = m.Get("model").String()
		p.CountUsage(id, at, common.Usage(m.Get("usage")))
		switch stop := m.Get("stopReason").String(); stop {
		case "error":
			p.Say(id, at, m.Get("content").Text(), false)
			p.End(at, envelope.Failed, envelope.Error{Type: m.Get("errorType").String(), Message: m.Get("errorMessage").String()})
		case "aborted": // its calls never ran
			p.Say(id, at, m.Get("content").Text(), false)
			p.End(at, envelope.Cancelled, envelope.Error{})
		default:
			p.FlushReply()
			p.Blocks(id, at, m.Get("content"), false)
			if stop != "toolUse" && !p.CalledBy(id) {
				p.End(at, envelope.OK, envelope.Error{})
			}
		}
	case "toolResult":
		p.Result(m.Get("toolCallId").String(), m.Get("toolName").String(), at, func(t *envelope.Tool) { readResult(t, m) })
	}
}

func readResult(t *envelope.Tool, m normalize.Value) {
	t.Output, t.DurationMS = m.Get("content").Text(), m.Get("durationMs", "details.durationMs").Count()
	failed := m.Get("isError").Bool()
	if failed && t.Class == taxonomy.ClassShell {
		t.ExitCode = common.ExitCodeAfter(t.Output, "Command exited with code ")
	}
	adapters.FinishTool(t, m.Get("details.exitCode"), common.Message(m.Get("details.error")))
	if failed && t.Error == "" {
		t.Outcome, t.Error = envelope.Failed, cmp.Or(t.Output, "failed")
	}
	adapters.NoteOverwrite(t, m.Get("details"))
	if m.Get("details.status").String() == "blocked" {
		common.Stopped(t, envelope.Denied)
	}
}
