package pi

import (
	"cmp"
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

// A Session is what is known of a session apart from its entries. Every field is optional.
type Session struct {
	// ID serves if the entries come without their header.
	ID string
	// ParentID is the session whose subagent this is.
	ParentID string
	Routing  envelope.Routing
	// Truncated reports whether the messages before the first prompt are the end of
	// a turn that another file has whole.
	Truncated func() bool

	// OtherEntries are the host's own types of entry, which hold nothing to record.
	OtherEntries []string
	// ReadSender sets the routing of the turn that a user's message begins, and
	// reports whether the host wrote the message itself.
	ReadSender func(message normalize.Value, routing *envelope.Routing) (generated bool)
}

// parser reads Pi's sessions and OpenClaw's, which have the same entries. They form
// a tree, but every branch did happen, so they are read in the order written.
type parser struct {
	*transcript.Thread // nil until the first record
	reading            *adapters.Reading
	session            Session

	forked time.Time // entries from before it are copies of another session's
	// copiesWereStored says that earlier releases did not know this kind of fork.
	copiesWereStored bool
	rewrites         rewrites
}

// NewParser returns a parser of Pi's entries, for a host that writes the same.
func NewParser(r *adapters.Reading, session Session) adapters.Parser {
	return &parser{reading: r, session: session}
}

func (p *parser) Finish() { p.reading.Finish() }

func (p *parser) Record(v normalize.Value) {
	kind, id, at := v.Get("type").String(), v.Get("id").String(), v.Get("timestamp").Time()
	if kind == "session" {
		p.reading.Keep("header")
		p.start(id, at, v)
		return
	}
	if p.Thread == nil {
		p.start(p.session.ID, at, normalize.Value{})
	}
	copied := at.Before(p.forked)
	if copied && !p.copiesWereStored {
		return
	}
	rewritten := p.rewrites.isCopy(v, p.reading.Resume.Offset > 0)
	if rewritten && v.Get("message.role").String() == "user" {
		return // it would begin its turn a second time
	}
	p.Replay(copied || rewritten || p.isCutOff(v))

	switch kind {
	case "message":
		p.message(id, at, v.Get("message"))
	case "compaction":
		p.otherUsage(id, at, v)
		p.Compacted(id, at, "", v.Get("summary").Text())
	case "usage", "branch_summary":
		p.otherUsage(id, at, v)
	case "model_change":
		p.Routing.Model = v.Get("modelId").String()
	case "thinking_level_change", "custom", "custom_message", "context_edit", "label", "session_info":
	default:
		if !slices.Contains(p.session.OtherEntries, kind) {
			p.reading.Unknown(kind)
		}
	}
}

// isCutOff reports whether an entry belongs to a turn whose start another file has.
func (p *parser) isCutOff(v normalize.Value) bool {
	if p.Turns > 0 || p.session.Truncated == nil {
		return false
	}
	role := v.Get("message.role").String()
	return (role == "assistant" || role == "toolResult") && p.session.Truncated()
}

// start begins a session, whose header may be missing.
func (p *parser) start(id string, at time.Time, header normalize.Value) {
	if p.Thread != nil {
		p.Settle()
		p.reading.Untrack(p.Thread)
	}
	p.Thread = transcript.NewThread(p.reading, id)
	p.Cwd, p.Routing, p.ParentSessionID = header.Get("cwd").String(), p.session.Routing, p.session.ParentID
	p.rewrites = rewrites{}
	p.forked, p.copiesWereStored = time.Time{}, !header.Has("parentSession")
	if source := header.Get("parentSession", "branchedFrom"); source.Exists() {
		p.forked = at
		if p.ParentSessionID == "" {
			p.ForkedFrom = sessionIDOf(source.String())
		}
	}
	p.Start(at, "")
}

func (p *parser) message(id string, at time.Time, m normalize.Value) {
	switch role := m.Get("role").String(); role {
	case "user":
		p.prompt(id, at, m)
	case "assistant":
		p.answer(id, at, m)
	case "toolResult":
		p.otherUsage(id, at, m)
		p.Result(m.Get("toolCallId").String(), m.Get("toolName").String(), at, func(t *envelope.Tool) { readResult(t, m) })
	case "system", "custom", "hookMessage", "branchSummary", "compactionSummary":
	case "bashExecution": // the user's own command, and no call of the agent's
	default:
		p.reading.Unknown("message/" + role)
	}
}

func (p *parser) prompt(id string, at time.Time, m normalize.Value) {
	prompt := envelope.Data{Prompt: m.Get("content").Text()}
	run := strings.TrimSuffix(m.Get("idempotencyKey").String(), ":user") // OpenClaw names a run by its sender's key
	id = cmp.Or(run, id)
	if id == "" {
		id = transcript.MadeUpID(at, prompt.Prompt)
	}
	p.Begin(id)
	if p.session.ReadSender != nil {
		model := p.Routing.Model
		p.Routing = p.session.Routing
		p.Routing.Model = model
		prompt.Generated = p.session.ReadSender(m, &p.Routing)
	}
	p.AskAs(id, at, prompt)
}

func (p *parser) answer(id string, at time.Time, m normalize.Value) {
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
}

// otherUsage counts a request that gave no answer: a summary, a tool's own call
// to a model, or the warming of a cache.
func (p *parser) otherUsage(id string, at time.Time, v normalize.Value) {
	if !v.Has("usage") {
		return
	}
	usage := common.Usage(v.Get("usage"))
	usage.Summed = v.Get("role").String() == "toolResult" // a tool may make many requests
	sessionModel := p.Routing.Model
	p.Routing.Model = cmp.Or(v.Get("model").String(), sessionModel)
	p.CountUsage(id, at, usage)
	p.FlushUsage()
	p.Routing.Model = sessionModel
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
	traits.NoteOverwrite(t, m.Get("details"))
	if m.Get("details.status").String() == "blocked" {
		common.Stopped(t, envelope.Denied)
	}
}
