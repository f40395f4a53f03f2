package export

import (
	"cmp"
	"context"
	"database/sql"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/projector/memory"
	"github.com/hookledger/hookledger/projector/memory/statement"
	"github.com/hookledger/hookledger/projector/sessions"
	"github.com/hookledger/hookledger/taxonomy"
)

// A Brief is what the next agent needs to know of a session.
//
// Its Markdown is at most MaxBriefBytes, however long the session. Recorded text in
// it stays text: it cannot start a heading, a link or a tag.
type Brief struct {
	Session *sessions.Session `json:"session"`
	// Goal is the first prompt that asks for something, and Requests the later ones.
	Goal      string          `json:"goal"`
	Requests  []string        `json:"requests,omitempty"`
	Decisions []Decision      `json:"decisions,omitempty"`
	Files     []sessions.File `json:"files,omitempty"`
	Failing   []Failure       `json:"failing,omitempty"`
	// Last is the last turn, and Open its calls that never returned.
	Last *sessions.Turn `json:"last_turn,omitempty"`
	Open []string       `json:"open_calls,omitempty"`
	// Error is the host's, if the last turn had one.
	Error string `json:"error,omitempty"`
}

// A Decision is something that was settled in the session.
type Decision struct {
	By   memory.Author `json:"by"` // the user or the agent
	Text string        `json:"text"`
}

// A Failure is a command whose latest run failed, or any call whose latest try was denied.
type Failure struct {
	Command  string `json:"command"`
	Denied   bool   `json:"denied,omitempty"`
	ExitCode *int64 `json:"exit_code,omitempty"`
	Error    string `json:"error,omitempty"`
	Tries    int    `json:"tries"`
	// WorkedAs is a variant of the command that worked afterwards.
	WorkedAs string `json:"worked_as,omitempty"`

	resultKey string
}

// ReadBrief gathers a session's brief from the session index. The user's decisions are
// those of the memories and suggestions that were said in it, so a forgotten one is not repeated.
func ReadBrief(ctx context.Context, from Source, memories []*memory.Memory) (*Brief, error) {
	tx, s := from.Tx, from.Session
	b := &Brief{Session: s}
	said := map[string][]*memory.Memory{}
	for _, m := range memories {
		for _, key := range m.SourceKeys {
			if m.Status == memory.Live || m.Suggested() && m.By == memory.ByRules {
				said[key] = append(said[key], m)
			}
		}
	}
	var commands []sessions.Step
	err := from.eachStep(ctx, func(step *sessions.Step) {
		for _, m := range said[step.Key] {
			b.decide(Decision{memory.ByUser, m.Text})
		}
		b.take(step)
		if step.Call != nil && len(b.Failing) > 0 {
			commands = append(commands, *step)
		}
	})
	if err != nil {
		return nil, err
	}
	runs, err := readRuns(ctx, from.Ledger, s, commands)
	if err != nil {
		return nil, err
	}
	b.takeLaterRuns(runs)
	turns, err := sessions.Turns(ctx, tx, s, sessions.Page{})
	if err != nil {
		return nil, err
	}
	b.takeTurns(turns)
	b.Files, err = sessions.Files(ctx, tx, s, sessions.Page{})
	if err != nil {
		return nil, err
	}
	return b, b.readSubagentDenials(ctx, tx)
}

func (b *Brief) takeTurns(turns []sessions.Turn) {
	for i := range turns {
		b.Last = &turns[i]
		prompt := b.Last.TypedOf(b.Last.Prompt)
		if prompt == "" && planIn(b.Session, b.Last) != "" {
			prompt = b.Last.Prompt
		}
		// A few words say little of the goal. Some scripts have no spaces.
		isShort := len(strings.Fields(prompt)) <= 3 && len(prompt) <= 20
		// Without "scratch that", the next agent would follow the request before it.
		takesBack := isShort && len(b.Requests) > 0 && isRetraction(prompt)
		if takesBack || !isShort && !onlyGoesOn(prompt) {
			b.Requests = append(b.Requests, prompt)
		}
	}
	if len(b.Requests) > 0 {
		b.Goal, b.Requests = b.Requests[0], b.Requests[1:]
	} else if len(turns) > 0 {
		b.Goal = cmp.Or(turns[0].Typed, turns[0].Prompt)
	}
}

func isRetraction(prompt string) bool {
	return slices.ContainsFunc(statement.Read(prompt), func(c statement.Candidate) bool { return c.Tier == statement.Retraction })
}

var (
	sentence = textx.LazyRegexp(`(?m)[^\n]+?(?:[.!?](?:\s|$)|$)`)
	choice   = textx.LazyRegexp(`(?i)\b(?:I|we)(?:'ve| have)? (?:decided|chose|chosen|opted|went with|settled on|switched to)\b` +
		`|\b(?:I|we)\b.*\b(?:instead of|rather than)\b`)
)

func (b *Brief) take(step *sessions.Step) {
	inLastTurn := step.Turn == b.Session.Turns
	switch {
	case step.Call != nil:
		if step.Call.ResultKey == "" && step.Outcome == "" && inLastTurn {
			b.Open = append(b.Open, subject(step.Call))
		}
		b.takeCall(step)
	case step.Subagent != "":
	case step.Kind == taxonomy.TurnEnd || step.Kind == taxonomy.MessageAssistant:
		for _, s := range sentence().FindAllString(step.Text, -1) {
			s = strings.Trim(s, "-* \n")
			if choice().MatchString(s) && !strings.HasSuffix(s, "?") {
				b.decide(Decision{memory.ByAgent, s})
			}
		}
	}
	if step.Call == nil && step.Error != "" && inLastTurn {
		b.Error = step.Error
	}
}

func (b *Brief) decide(d Decision) {
	if !slices.Contains(b.Decisions, d) {
		b.Decisions = append(b.Decisions, d)
	}
}

// takeCall keeps the failures in the order of their latest runs.
func (b *Brief) takeCall(step *sessions.Step) {
	c := step.Call
	failed := step.Outcome == envelope.Failed || step.Outcome == envelope.Denied
	// Of the other tools, only a refusal is worth the next agent's knowing.
	isCommand := c.Command != ""
	if !isCommand && step.Outcome == envelope.Failed {
		return
	}
	inconclusive := c.ResultKey == "" || step.Outcome == envelope.Cancelled
	if !failed && inconclusive {
		return
	}
	f := Failure{
		Command: subject(c), Denied: step.Outcome == envelope.Denied, ExitCode: c.ExitCode,
		Error: cmp.Or(c.Veto.Reason, step.Error, c.Output), Tries: 1, resultKey: c.ResultKey,
	}
	if c.Veto.Reason == "" && len(c.Output) > len(step.Error) { // some hosts' error is only the exit code
		f.Error = c.Output
	}
	if i := slices.IndexFunc(b.Failing, func(old Failure) bool { return old.Command == f.Command }); i >= 0 {
		f.Tries += b.Failing[i].Tries
		b.Failing = slices.Delete(b.Failing, i, i+1)
	}
	if failed {
		b.Failing = append(b.Failing, f)
	}
}

// takeLaterRuns drops the failures that passed later in another spelling, and names the variants that worked.
func (b *Brief) takeLaterRuns(runs []commandRun) {
	var log memory.FailureLog
	for _, run := range runs {
		log.Add(run.result)
	}
	for _, known := range log.Failures {
		isSame := func(f Failure) bool { return slices.Contains(known.Keys, f.resultKey) }
		for i := range b.Failing {
			if isSame(b.Failing[i]) {
				b.Failing[i].WorkedAs = known.WorkedAs
			}
		}
		if known.Passed {
			b.Failing = slices.DeleteFunc(b.Failing, isSame)
		}
	}
}

// subject returns a call's command, or else its tool and files.
func subject(c *sessions.Call) string {
	return cmp.Or(c.Command, strings.Join(append([]string{c.Name}, c.Paths...), " "))
}

// readSubagentDenials adds the calls that were denied in subagents' own sessions.
func (b *Brief) readSubagentDenials(ctx context.Context, tx *sql.Tx) error {
	if b.Session.SubagentDeniedCalls == 0 {
		return nil
	}
	children, err := sessions.Descendants(ctx, tx, b.Session)
	if err != nil {
		return err
	}
	for _, child := range slices.Backward(children) {
		if child.DeniedCalls == 0 {
			continue
		}
		var own Brief
		err := Source{Tx: tx, Session: &child}.eachStep(ctx, func(step *sessions.Step) {
			if step.Call != nil {
				own.takeCall(step)
			}
		})
		if err != nil {
			return err
		}
		b.Failing = append(b.Failing, slices.DeleteFunc(own.Failing, func(f Failure) bool { return !f.Denied })...)
	}
	return nil
}

func (src Source) eachStep(ctx context.Context, visit func(*sessions.Step)) error {
	return src.pages(ctx, func(steps []sessions.Step) error {
		for i := range steps {
			visit(&steps[i])
		}
		return nil
	})
}
