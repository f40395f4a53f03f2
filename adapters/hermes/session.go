package hermes

import (
	"cmp"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/common"
	"github.com/hookledger/hookledger/adapters/transcript"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/taxonomy"
)

// A session is read whole before it gives events, since only the whole shows which messages are copies.
type session struct {
	id, title, endReason    string
	started, ended          time.Time
	cwd, branch, repository string
	routing                 envelope.Routing
	// parentID is the session whose subagent this is, and forkedFrom the one that it goes on from.
	parentID, forkedFrom  string
	isBranch, isDelegated bool

	// hasGaps says that a prompt may be missing, which another file of the session has.
	hasGaps bool

	messages []message
	totals   []total
}

func sessionOfRow(row normalize.Value, messages []normalize.Value) *session {
	get := func(column string) string { return row.Get(column).String() }
	config := row.Get("model_config").Unwrap()
	s := &session{
		id: get("id"), title: get("title"), endReason: get("end_reason"), parentID: get("parent_session_id"),
		started: row.Get("started_at").Time(), ended: row.Get("ended_at").Time(),
		cwd: get("cwd"), branch: get("git_branch"), repository: get("git_repo_root"),
		routing:     envelope.Routing{Platform: get("source"), Model: get("model"), Profile: get("profile_name"), Sender: get("user_id")},
		isBranch:    config.Has("_branched_from"),
		isDelegated: config.Has("_delegate_from") || get("source") == "subagent",
		totals:      []total{totalOf("session", row)},
	}
	seen := map[string]bool{}
	for _, row := range messages {
		m := newMessage(row)
		if !seen[m.id] { // else it is a copy that has kept its time
			s.messages = append(s.messages, m)
		}
		seen[m.id] = !m.at.IsZero()
	}
	markCompactionCopies(s.messages)
	return s
}

// outline returns what relateTo needs of a parent, without its content.
func (s *session) outline() *session {
	outline := *s
	outline.messages = make([]message, len(s.messages))
	for i, m := range s.messages {
		outline.messages[i] = message{role: m.role, fingerprint: m.fingerprint, isSummary: m.isSummary, isNotice: m.isNotice}
	}
	return &outline
}

// relateTo decides what a session is to its parent, which is nil if it is gone. Hermes
// gives a parent not only to a subagent, but also to a branch, and to the session in
// which a conversation goes on after a compression or a reset.
func (s *session) relateTo(parent *session) {
	if parent == nil {
		parent = new(session)
	}
	const slack = time.Second // the two rows are written in either order
	followsParent := !parent.ended.IsZero() && s.started.After(parent.ended.Add(-slack))
	undated := parent.ended.IsZero() && !s.isDelegated
	copiesParent := parent.endReason == "compression" || parent.endReason == "branched"
	continuesParent := copiesParent && (followsParent || undated)
	hasCopies := s.isBranch || continuesParent || s.startsCompressed()
	if hasCopies {
		markInherited(parent.messages, s.messages)
	}
	if !s.isDelegated && (hasCopies || followsParent) {
		s.parentID, s.forkedFrom = "", s.parentID
		s.cwd, s.repository = cmp.Or(s.cwd, parent.cwd), cmp.Or(s.repository, parent.repository)
		s.routing.Sender = cmp.Or(s.routing.Sender, parent.routing.Sender)
	}
}

// startsCompressed reports whether a session begins with what a compression has kept. Those
// messages are stored at once or have their old times, unlike a short session's own.
func (s *session) startsCompressed() bool {
	head := headLength(s.messages)
	if head < 0 {
		return false
	}
	first, summary := s.messages[0].at, s.messages[head].at
	return summary.Sub(first) < time.Second || first.Before(s.started.Add(-time.Second))
}

func (s *session) emit(r *adapters.Reading) {
	t := transcript.NewThread(r, s.id)
	defer r.Untrack(t)
	t.ParentSessionID, t.ForkedFrom = s.parentID, s.forkedFrom
	t.Cwd, t.Branch, t.Repository, t.Routing = s.cwd, s.branch, s.repository, s.routing
	t.Routing.Headless = s.routing.Headless || isHeadless(s.routing.Platform)
	t.Start(s.started, s.title)
	latest := s.started
	for i := range s.messages {
		m := &s.messages[i]
		latest = cmp.Or(m.at, latest)
		t.Replay(m.copied)
		s.emitMessage(t, m)
	}
	t.Settle()
	t.Replay(false)
	t.TurnID = ""
	for _, total := range s.totals {
		t.Routing.Model = total.model
		t.CountUsage(total.id, latest, total.usage)
	}
	t.FlushUsage()
	t.Routing.Model = s.routing.Model
	if !s.ended.IsZero() {
		t.Emit(taxonomy.SessionEnd, "end", s.ended, envelope.Data{Reason: s.endReason})
	}
}

func (s *session) emitMessage(t *transcript.Thread, m *message) {
	switch {
	case m.isSummary:
		t.Flush()
		t.Compacted(m.id, m.at, "", m.text)
	case m.role == "user":
		emitPrompt(t, m)
	case m.role == "assistant":
		calls := m.row.Get("tool_calls").Unwrap()
		t.Say(m.id, m.at, m.text, !calls.Has("0"))
		for c := range calls.Elements() {
			name, input := c.Get("function.name", "name").String(), c.Get("function.arguments", "arguments")
			s.keyCall(t, func() { t.Call(m.id, m.at, adapters.Tool(name, c.Get("id", "call_id").String(), input)) })
		}
	case m.role == "tool":
		text, steering, certain := cutSteering(m.text)
		s.keyCall(t, func() { emitResult(t, m, text) })
		if steering != "" {
			t.BeginKeepingKeys(m.id)
			t.AskAs(m.id, m.at, envelope.Data{Prompt: steering, Generated: !certain})
		}
	case m.role != "system" && m.role != "session_meta":
		t.Reading.Unknown("message/" + m.role)
	}
}

// keyCall keeps the turn out of a call's key where two files may disagree on the turn.
func (s *session) keyCall(t *transcript.Thread, emit func()) {
	turn := t.KeyTurnID
	if s.hasGaps {
		t.KeyTurnID = new(string)
	}
	emit()
	t.KeyTurnID = turn
}

func emitPrompt(t *transcript.Thread, m *message) {
	switch {
	case !transcript.StartsWithAny(m.text, "[System:", "[SYSTEM:"):
		t.Begin(m.id)
	case !m.isNotice, transcript.StartsWithAny(m.text, "[SYSTEM: You are running as a scheduled cron job"):
		t.BeginKeepingKeys(m.id) // a skill or a job, as older versions worded it
	default:
		return
	}
	// A row that is only observed is a group's talk, which was not meant for the agent.
	generated := m.row.Get("observed").Count() > 0 || m.row.Get("display_kind").String() == "hidden"
	t.AskAs(m.id, m.at, envelope.Data{Prompt: m.text, Generated: generated})
}

func emitResult(t *transcript.Thread, m *message, text string) {
	t.Result(m.row.Get("tool_call_id").String(), m.row.Get("tool_name", "name").String(), m.at, func(tool *envelope.Tool) {
		result, err := normalize.Decode([]byte(text))
		if err != nil {
			tool.Output = text
		} else {
			tool.Output = common.Output(result)
		}
		adapters.FinishTool(tool, result.Get("exit_code"), result.Get("error").String())
	})
}
