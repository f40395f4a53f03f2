package sessions

import (
	"cmp"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/builtin"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/projector"
	"github.com/hookledger/hookledger/projector/sessions/prices"
	"github.com/hookledger/hookledger/taxonomy"
)

// The most bytes of a tool call's text that the index keeps.
const (
	maxCommand = 4 << 10
	maxExcerpt = 400
)

// An event is what the index needs of an envelope.
type event struct {
	key       string
	rank, seq int64
	at        time.Time
	// sortTime is at, but never before that of an earlier event in the same stream.
	// It is set by sortEvents, and is not stored.
	sortTime int64

	kind                    taxonomy.Kind
	turnID, subagent, title string
	eventContext

	prompt, response string
	authorship       Authorship
	reason           string // or the type of subagent
	outcome          envelope.Outcome
	errorMessage     string

	tool, callID           string
	class                  taxonomy.Class
	command, input, output string
	paths                  []string
	argumentsHash          int64
	errorLines             string
	exitCode               *int64
	durationMS             int64
	veto                   envelope.Veto

	tier         string
	promptLength int64
	tokens       tokens
}

// An eventContext is what seldom changes from one of a session's events to the next.
type eventContext struct {
	stream
	forkedFrom                     string
	parent, user, machine          string
	project, cwd, branch, worktree string
	platform, source, model        string
	profile, sender, transcript    string
	headless                       bool
}

// A stream is the events that one seq puts in order.
type stream struct{ Via, Origin string }

func newEvent(from *envelope.HookEventEnvelope) *event {
	data, routing := &from.Data, &from.Routing
	e := &event{
		key: from.IdempotencyKey, rank: projector.Rank(from), seq: from.Seq, at: fromMillis(from.OccurredAt.UnixMilli()),
		kind: from.Kind, turnID: from.TurnID, title: data.Title, prompt: data.Prompt, response: data.Response,
		reason: cmp.Or(data.AgentType, data.Reason), outcome: data.Outcome, errorMessage: cmp.Or(data.Error.Message, data.Error.Type),
		eventContext: eventContext{
			stream: stream{from.Via, from.Origin}, forkedFrom: data.ForkedFrom, user: from.User, machine: from.Machine,
			project: from.Project, cwd: from.Cwd, branch: from.Git.Branch, worktree: from.Git.Worktree,
			platform: routing.Platform, source: routing.Source, model: routing.Model,
			profile: routing.Profile, sender: routing.Sender, transcript: data.Transcript, headless: routing.Headless,
		},
	}
	// In a session of its own, a subagent is the one that acts.
	if from.SubagentID != from.SessionID {
		e.subagent = from.SubagentID
	}
	if from.ParentSessionID != from.SessionID {
		e.parent = from.ParentSessionID
	}
	switch from.Kind {
	case taxonomy.PromptSubmit, taxonomy.TurnEnd:
		e.authorship = newAuthorship(data.Prompt, builtin.TraitsOf(from.Agent).TypedText(data))
	case taxonomy.ToolBefore, taxonomy.ToolAfter:
		tool := data.Tool // a copy, since other projectors share the envelope
		builtin.TraitsOf(from.Agent).CorrectOutcome(&tool)
		e.setTool(&tool)
		e.veto = envelope.Veto{Rule: data.Veto.Rule, Decision: data.Veto.Decision, Reason: data.Veto.Reason}
	case taxonomy.CompactAfter:
		e.response = data.Message
	}
	if from.Kind == taxonomy.TurnUsage || from.Kind == taxonomy.TurnEnd {
		e.tier, e.promptLength, e.tokens = string(data.Usage.Tier), prices.PromptLength(&data.Usage), newTokens(&data.Usage)
	}
	return e
}

func (e *event) setTool(t *envelope.Tool) {
	if t.Outcome == envelope.Denied {
		t.Error = adapters.RefusalReason(t.Error)
	}
	e.tool, e.class, e.callID = t.Name, t.Class, t.CallID
	e.command, e.paths = excerpt(t.Command, maxCommand), t.Paths
	e.argumentsHash = int64(xxhash.Sum64String(t.Command) ^ xxhash.Sum64String(strings.Join(t.Paths, "\x00"))>>1)
	if e.command == "" && len(e.paths) == 0 {
		e.input = excerpt(string(t.Input[:min(len(t.Input), maxExcerpt+1)]), maxExcerpt)
		e.argumentsHash = int64(xxhash.Sum64(t.Input))
	}
	e.outcome, e.errorMessage, e.output = t.Outcome, excerpt(t.Error, maxExcerpt), excerpt(t.Output, maxExcerpt)
	e.exitCode, e.durationMS = t.ExitCode, min(t.DurationMS, maxAmount)
	exitedBadly := t.ExitCode != nil && *t.ExitCode != 0
	if e.outcome == "" && (t.Error != "" || exitedBadly) {
		e.outcome = envelope.Failed
	}
	e.errorLines = errorLines(t, e.outcome)
}

func (e *event) isCall() bool { return e.kind == taxonomy.ToolBefore || e.kind == taxonomy.ToolAfter }

// excerpt returns the start of s, marked if that is not all of it.
func excerpt(s string, n int) string {
	if len(s) <= n {
		return s
	}
	return textx.Head(s, n) + "…"
}
