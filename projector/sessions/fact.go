package sessions

import (
	"cmp"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/builtin"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/projector"
	"github.com/hookledger/hookledger/taxonomy"
)

// The most bytes of a tool call's text that the index keeps.
const (
	maxCommand = 4 << 10
	maxExcerpt = 400
	maxSubject = 200
)

// A fact is what the index needs of one event.
type fact struct {
	key       string
	rank, seq int64
	time      int64
	// at is time, but never before that of an earlier fact in the same stream.
	// It is set by sortFacts, and is not stored.
	at int64
	stream

	kind                           taxonomy.Kind
	turnID, subagent, parent       string
	user, machine                  string
	project, cwd, branch, worktree string
	platform, source, model        string
	profile, sender                string
	title, transcript              string

	prompt, response string
	reason           string // or the sort of subagent
	outcome          envelope.Outcome
	failure          string // the error's message

	tool, callID           string
	class                  taxonomy.Class
	command, input, output string
	paths                  string // joined by pathSeparator
	errorLines             string
	rule, ruleReason       string
	decision               envelope.Decision
	arguments              int64 // a hash of them
	exited, exitCode       int64
	spent                  Counts
}

const pathSeparator = "\x00"

// A stream is the events that one seq puts in order.
type stream struct{ Via, Origin string }

func (f *fact) read(e *envelope.HookEventEnvelope) {
	d, r := &e.Data, &e.Routing
	*f = fact{
		key: e.IdempotencyKey, rank: projector.Rank(e), seq: e.Seq, time: e.OccurredAt.UnixMilli(),
		stream: stream{e.Via, e.Origin}, kind: e.Kind, turnID: e.TurnID, user: e.User, machine: e.Machine,
		project: e.Project, cwd: e.Cwd, branch: e.Git.Branch, worktree: e.Git.Worktree,
		platform: r.Platform, source: r.Source, model: r.Model, profile: r.Profile, sender: r.Sender,
		title: d.Title, transcript: d.Transcript, prompt: d.Prompt, response: d.Response,
		reason: cmp.Or(d.AgentType, d.Reason), outcome: d.Outcome, failure: cmp.Or(d.Error.Message, d.Error.Type),
	}
	// In a session of its own, a subagent is the one that acts.
	if e.SubagentID != e.SessionID {
		f.subagent = e.SubagentID
	}
	if e.ParentSessionID != e.SessionID {
		f.parent = e.ParentSessionID
	}
	switch e.Kind {
	case taxonomy.ToolBefore, taxonomy.ToolAfter:
		tool := d.Tool // other projectors share the event
		builtin.TraitsOf(e.Agent).CorrectOutcome(&tool)
		if tool.Outcome == envelope.Denied {
			tool.Error = adapters.RefusalReason(tool.Error)
		}
		f.readTool(&tool, &d.Veto)
	case taxonomy.CompactAfter:
		f.response = d.Message
	case taxonomy.TurnUsage:
		f.spent = Counts{
			InputTokens: d.Usage.InputTokens, OutputTokens: d.Usage.OutputTokens,
			CacheReadTokens: d.Usage.CacheReadTokens, CacheWriteTokens: d.Usage.CacheWriteTokens,
		}
	}
}

func (f *fact) readTool(t *envelope.Tool, veto *envelope.Veto) {
	f.tool, f.class, f.callID = t.Name, t.Class, t.CallID
	f.command, f.paths = excerpt(t.Command, maxCommand), strings.Join(t.Paths, pathSeparator)
	f.arguments = int64(xxhash.Sum64String(t.Command) ^ xxhash.Sum64String(f.paths)>>1)
	if f.command == "" && f.paths == "" {
		f.input = excerpt(string(t.Input[:min(len(t.Input), maxExcerpt+1)]), maxExcerpt)
		f.arguments = int64(xxhash.Sum64(t.Input))
	}
	f.rule, f.ruleReason, f.decision = veto.Rule, veto.Reason, veto.Decision
	f.outcome, f.failure, f.output = t.Outcome, excerpt(t.Error, maxExcerpt), excerpt(t.Output, maxExcerpt)
	f.spent.ToolMS = t.DurationMS
	if t.ExitCode != nil {
		f.exited, f.exitCode = 1, *t.ExitCode
	}
	if f.outcome == "" && (t.Error != "" || f.exitCode != 0) {
		f.outcome = envelope.Failed
	}
	f.errorLines = errorLines(t, f.outcome)
}

// vetoed reports whether the veto stopped the call.
func (f *fact) vetoed() bool {
	return f.rule != "" && f.decision != envelope.Warn && f.decision != envelope.Permit
}

func (f *fact) pathList() []string {
	if f.paths == "" {
		return nil
	}
	return strings.Split(f.paths, pathSeparator)
}

// size is about how many bytes the fact takes.
func (f *fact) size() int {
	return 64 + len(f.prompt) + len(f.response) + len(f.command) + len(f.output) + len(f.errorLines)
}

// excerpt returns the start of s, marked if that is not all of it.
func excerpt(s string, n int) string {
	if len(s) <= n {
		return s
	}
	return textx.Head(s, n) + "…"
}
