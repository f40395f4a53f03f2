package opencode

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/transcript"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
)

// A parser turns one session's messages into events.
type parser struct {
	*transcript.Thread
	created time.Time
}

// An origin is what a session's own info does not say of it.
type origin struct {
	cwd        string // for early versions, which note it only in answers
	repository string
	forkedFrom string
}

// repositoryOf returns a project's main checkout. The project of all folders outside a repository has "/".
func repositoryOf(project normalize.Value) string {
	if worktree := project.Get("worktree").String(); worktree != "/" {
		return worktree
	}
	return ""
}

func createdAt(session normalize.Value) time.Time {
	return session.Get("time.created", "time_created").Time()
}

// startSession takes a session's info, or its row.
func startSession(r *adapters.Reading, session normalize.Value, from origin) parser {
	p := parser{transcript.NewThread(r, session.Get("id").String()), createdAt(session)}
	p.ParentSessionID = session.Get("parentID", "parent_id").String()
	p.Cwd = cmp.Or(session.Get("directory").String(), from.cwd)
	p.Repository, p.ForkedFrom = from.repository, from.forkedFrom
	p.Routing.Headless = isHeadless(session)
	p.Start(p.created, titleOf(session))
	return p
}

func (p parser) close() {
	p.Settle()
	p.Reading.Untrack(p.Thread)
}

// isCopy reports whether a fork has copied a message, which keeps its time.
func isCopy(messageCreated, sessionCreated time.Time) bool {
	return !messageCreated.IsZero() && messageCreated.Before(sessionCreated)
}

func (p parser) message(m message) {
	p.Replay(isCopy(m.created, p.created))
	p.Routing.Model, p.Routing.Profile = m.model, m.agent
	switch {
	case m.role == "user":
		p.prompt(&m)
	case m.role == "": // it is damaged, which has been reported
	case m.role != "assistant":
		p.Reading.Unknown("message/" + m.role)
	case !m.isSummary:
		p.answer(&m)
	case !m.completed.IsZero():
		p.countUsage(&m)
		p.Compacted(m.id, m.completed, "", textOf(m.parts))
	}
}

func (p parser) prompt(m *message) {
	for _, part := range m.parts {
		switch kind := part.Get("type").String(); kind {
		case "", "text", "file", "agent", "subtask", "compaction":
		default:
			p.Reading.Unknown("part/" + kind)
		}
	}
	prompt := promptOf(m.parts)
	partOfType := func(kind string) int {
		return slices.IndexFunc(m.parts, func(part normalize.Value) bool { return part.Get("type").String() == kind })
	}
	switch subtask := partOfType("subtask"); {
	case prompt.Prompt != "":
		p.Begin(m.id)
	case subtask >= 0: // a command that a subagent carries out
		prompt.Prompt = m.parts[subtask].Get("prompt").String()
		if command := m.parts[subtask].Get("command").String(); command != "" {
			prompt.Typed = "/" + command
		}
		p.BeginKeepingKeys(m.id)
	case partOfType("file") >= 0: // an attachment alone
		p.BeginKeepingKeys(m.id)
	default: // OpenCode's own, such as the request for a summary
		return
	}
	p.AskAs(m.id, m.created, prompt)
}

func (p parser) answer(m *message) {
	awaitsAnswer := false // the last thing in it is a call whose result the model has yet to see
	finish := m.finish
	for _, part := range m.parts {
		switch kind := part.Get("type").String(); kind {
		case "tool", "tool-invocation":
			c := m.callOf(part)
			awaitsAnswer = awaitsAnswer || !c.byProvider
			p.call(m.id, &c)
		case "text":
			if !m.completed.IsZero() || part.Has("time.end") { // else it is still streaming
				p.Say(m.id, cmp.Or(part.Get("time.end").Time(), m.created), part.Text(), false)
			}
		case "step-start":
			awaitsAnswer = false
		case "step-finish":
			finish = cmp.Or(m.finish, part.Get("reason").String())
		case "reasoning", "patch", "snapshot", "retry", "file", "agent", "source-url":
		default:
			p.Reading.Unknown("part/" + kind)
		}
	}
	p.countUsage(m)
	switch ended := cmp.Or(m.completed, m.created); {
	case m.failure.Get("name").String() == "MessageAbortedError":
		p.End(ended, envelope.Cancelled, envelope.Error{})
	case m.failure.Exists():
		p.End(ended, envelope.Failed, readError(m.failure))
	case !m.completed.IsZero() && !awaitsAnswer && finish != "tool-calls":
		p.End(ended, envelope.OK, envelope.Error{})
	}
}

// countUsage counts each request of a message. Until late 2025 one message held a
// whole turn, with the cost of all its steps but the tokens of only the last.
func (p parser) countUsage(m *message) {
	var steps []envelope.Usage
	for _, part := range m.parts {
		if part.Get("type").String() == "step-finish" && part.Has("tokens") {
			steps = append(steps, readUsage(part))
		}
	}
	if len(steps) < 2 {
		steps = []envelope.Usage{m.usage}
	}
	for i, usage := range steps {
		id := m.id
		if i < len(steps)-1 {
			id += "/" + strconv.Itoa(i)
		}
		p.CountUsage(id, cmp.Or(m.completed, m.created), usage)
	}
	p.FlushUsage()
}

func (p parser) call(messageID string, c *call) {
	if c.status == "pending" { // its input is not whole yet
		return
	}
	p.Call(messageID, c.start, adapters.Tool(c.name, c.id, c.input))
	if c.status == "running" {
		return
	}
	p.Result(c.id, "", c.end, func(t *envelope.Tool) {
		t.Output, t.DurationMS = c.output, max(c.end.Sub(c.start).Milliseconds(), 0)
		failure := c.failure
		if c.status == "error" {
			failure = cmp.Or(failure, "failed")
		}
		adapters.FinishTool(t, c.metadata.Get("exit"), failure)
		traits.NoteOverwrite(t, c.metadata)
	})
}

// titleOf returns "" for a session that the model has not named yet.
func titleOf(session normalize.Value) string {
	title := session.Get("title").String()
	if strings.HasPrefix(title, "New session - ") {
		return ""
	}
	return title
}

// isHeadless reports whether "opencode run" or the GitHub action made a session.
// They forbid the agent to ask questions, as nobody is there to answer.
func isHeadless(session normalize.Value) bool {
	if session.Get("parentID", "parent_id").Exists() { // a subagent has rules of its own
		return false
	}
	for rule := range session.Get("permission").Unwrap().Elements() {
		if rule.Get("permission").String() == "question" && rule.Get("action").String() == "deny" {
			return true
		}
	}
	return false
}
