package sessions

import (
	"cmp"
	"database/sql"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/builtin"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/projector"
	"github.com/hookledger/hookledger/projector/sessions/edits"
	"github.com/hookledger/hookledger/projector/sessions/prices"
	"github.com/hookledger/hookledger/taxonomy"
)

// The most bytes of a tool call's text that the index keeps.
const (
	maxCommand = 4 << 10
	maxExcerpt = 400
)

// An event is what the index needs of an envelope. Its exported fields are stored.
type event struct {
	Key       string
	Rank, Seq int64
	Stream    stream
	At        time.Time
	// sortTime is At, but never before that of an earlier event in the same stream. It is set by sortEvents.
	sortTime int64

	Kind                    taxonomy.Kind
	TurnID, Subagent, Title string

	Parent, ForkedFrom             string
	User, Machine                  string
	Project, Cwd, Branch, Worktree string
	Platform, Source, Model        string
	Profile, Sender, Transcript    string
	Headless                       bool

	Prompt, Response string
	Authorship       Authorship
	Reason           string // or the type of subagent
	Outcome          envelope.Outcome
	ErrorMessage     string

	Tool, CallID           string
	Class                  taxonomy.Class
	Command, Input, Output string
	Paths                  []string
	ArgumentsHash          int64
	ErrorLines             string
	ExitCode               sql.NullInt64 // no pointer, as gob would drop one to 0
	DurationMS             int64
	Veto                   envelope.Veto

	// A factReader sets these.
	Facts        callFacts
	Dir          string // where a command that has edits runs
	Git          edits.GitOutput
	SwitchedTo   []string
	WriteRefused bool

	Tier         string
	PromptLength int64
	Tokens       tokens
}

// A stream is the events that one seq puts in order.
type stream struct{ Via, Origin string }

func newEvent(from *envelope.HookEventEnvelope) *event {
	data, routing := &from.Data, &from.Routing
	e := &event{
		Key: from.IdempotencyKey, Rank: projector.Rank(from), Seq: from.Seq, At: fromMillis(from.OccurredAt.UnixMilli()),
		Kind: from.Kind, TurnID: from.TurnID, Title: data.Title, Prompt: data.Prompt, Response: data.Response,
		Reason: cmp.Or(data.AgentType, data.Reason), Outcome: data.Outcome, ErrorMessage: cmp.Or(data.Error.Message, data.Error.Type),
		Stream: stream{from.Via, from.Origin}, ForkedFrom: data.ForkedFrom, User: from.User, Machine: from.Machine,
		Project: from.Project, Cwd: from.Cwd, Branch: from.Git.Branch, Worktree: from.Git.Worktree,
		Platform: routing.Platform, Source: routing.Source, Model: routing.Model,
		Profile: routing.Profile, Sender: routing.Sender, Transcript: data.Transcript, Headless: routing.Headless,
	}
	// In a session of its own, a subagent is the one that acts.
	if from.SubagentID != from.SessionID {
		e.Subagent = from.SubagentID
	}
	if from.ParentSessionID != from.SessionID {
		e.Parent = from.ParentSessionID
	}
	switch from.Kind {
	case taxonomy.PromptSubmit, taxonomy.TurnEnd:
		e.Authorship = newAuthorship(data.Prompt, builtin.TraitsOf(from.Agent).TypedText(data))
	case taxonomy.ToolBefore, taxonomy.ToolAfter:
		tool := data.Tool // a copy, since other projectors share the envelope
		e.setTool(&tool, builtin.TraitsOf(from.Agent))
		e.Veto = envelope.Veto{Rule: data.Veto.Rule, Decision: data.Veto.Decision, Reason: data.Veto.Reason}
	case taxonomy.CompactAfter:
		e.Response = data.Message
	}
	if from.Kind == taxonomy.TurnUsage || from.Kind == taxonomy.TurnEnd {
		e.Tier, e.PromptLength, e.Tokens = string(data.Usage.Tier), prices.PromptLength(&data.Usage), newTokens(&data.Usage)
	}
	return e
}

func (e *event) setTool(t *envelope.Tool, host *adapters.Traits) {
	host.CorrectOutcome(t)
	t.Output, t.Error = textx.WithoutColours(t.Output), textx.WithoutColours(t.Error)
	if t.Outcome == envelope.Denied {
		t.Error = host.RefusalReason(t.Error)
	}
	e.Tool, e.Class, e.CallID = t.Name, t.Class, t.CallID
	e.Command, e.Paths = excerpt(t.Command, maxCommand), t.Paths
	e.ArgumentsHash = int64(xxhash.Sum64String(t.Command) ^ xxhash.Sum64String(strings.Join(t.Paths, "\x00"))>>1)
	if e.Command == "" && len(e.Paths) == 0 {
		e.Input = excerpt(string(t.Input[:min(len(t.Input), maxExcerpt+1)]), maxExcerpt)
		e.ArgumentsHash = int64(xxhash.Sum64(t.Input))
	}
	e.Outcome, e.ErrorMessage, e.Output = t.Outcome, excerpt(t.Error, maxExcerpt), excerpt(t.Output, maxExcerpt)
	e.DurationMS = min(t.DurationMS, maxAmount)
	if t.ExitCode != nil {
		e.ExitCode = sql.NullInt64{Int64: *t.ExitCode, Valid: true}
	}
	exitedBadly := e.ExitCode.Int64 != 0
	if e.Outcome == "" && (t.Error != "" || exitedBadly) {
		e.Outcome = envelope.Failed
	}
	if FailsAtTheEnd(e.Class, e.Outcome) {
		e.ErrorMessage, e.Output = textx.Ending(t.Error, maxExcerpt), textx.Ending(t.Output, maxExcerpt)
	}
	e.ErrorLines = errorLines(t, e.Outcome)
}

// FailsAtTheEnd reports whether a call failed, and the end of its output is what says why.
// A tool that edits gives its reason first, and then quotes the text that it was given.
func FailsAtTheEnd(class taxonomy.Class, outcome envelope.Outcome) bool {
	return outcome == envelope.Failed && class != taxonomy.ClassEdit && class != taxonomy.ClassWrite
}

func (e *event) isCall() bool { return e.Kind == taxonomy.ToolBefore || e.Kind == taxonomy.ToolAfter }

// excerpt returns the start of s, marked if that is not all of it.
func excerpt(s string, n int) string {
	if len(s) <= n {
		return s
	}
	return textx.Head(s, n) + "…"
}
