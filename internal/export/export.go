// Package export words what was recorded: a session as [Markdown] for people or a [Brief] for
// the next agent, a period as a [Digest], and a project's [Memories] for a shared file. It also
// works out the diff of a tool call ([DiffOf]), which the web page shows too.
//
// Markdown reads the session a page at a time, so a whole session is never in
// memory. It reads the whole timeline before it writes a byte, so a
// damaged index fails before there is any output.
package export

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"slices"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/projector/sessions"
	"github.com/hookledger/hookledger/projector/sessions/edits"
	"github.com/hookledger/hookledger/sinks/jsonl"
)

const (
	stepsAtOnce = 256
	turnsAtOnce = 32
	// maxNesting bounds the subagents of subagents, since recorded parents may form a cycle.
	maxNesting = 8
)

// A Source is the session to export, with the index that has its timeline and
// the ledger that has its tool calls whole.
type Source struct {
	Tx      *sql.Tx
	Ledger  *jsonl.Ledger
	Session *sessions.Session
}

// An entry is a step. Tool is set for a call: its arguments and its result in one.
type entry struct {
	sessions.Step
	Tool *envelope.Tool
	// change is Tool with what a write replaced.
	change *envelope.Tool
}

// A visitor is given a session: each turn once, with all its steps between
// begin and end. A step of no turn comes where it happened.
type visitor interface {
	begin(*sessions.Turn) error
	step(*entry) error
	end(*sessions.Turn) error
}

// A transcript is a session that is ready to be walked.
type transcript struct {
	Source
	// late holds, by turn, the steps that came after the next turn had begun.
	late map[int][]sessions.Step
}

// WithSubagents returns the session, and after it the subagents that have sessions of their own.
func (src Source) WithSubagents(ctx context.Context) (all []Source, err error) {
	transcripts, err := src.transcripts(ctx)
	for _, tr := range transcripts {
		all = append(all, tr.Source)
	}
	return all, err
}

// transcripts returns the session, and after it the subagents that have sessions of their own.
func (src Source) transcripts(ctx context.Context, ancestors ...string) ([]*transcript, error) {
	tr, latest := &transcript{src, map[int][]sessions.Step{}}, 0
	err := tr.pages(ctx, func(steps []sessions.Step) error {
		for _, step := range steps {
			latest = max(latest, step.Turn)
			if step.Turn > 0 && step.Turn < latest {
				tr.late[step.Turn] = append(tr.late[step.Turn], step)
			}
		}
		return nil
	})
	all, s := []*transcript{tr}, src.Session
	if err != nil || s.Subagents == 0 || len(ancestors) == maxNesting {
		return all, err
	}
	children, err := sessions.List(ctx, src.Tx, sessions.Filter{Agent: s.Agent, Parent: s.ID}, sessions.Page{})
	slices.SortStableFunc(children, func(a, b sessions.Session) int { return a.StartedAt.Compare(b.StartedAt) })
	for i := 0; err == nil && i < len(children); i++ {
		src.Session = &children[i]
		if !slices.Contains(ancestors, children[i].ID) {
			var nested []*transcript
			nested, err = src.transcripts(ctx, append(ancestors, s.ID)...)
			all = append(all, nested...)
		}
	}
	return all, err
}

func (src Source) pages(ctx context.Context, visit func([]sessions.Step) error) error {
	for offset := 0; offset < src.Session.Steps; offset += stepsAtOnce {
		steps, err := sessions.Timeline(ctx, src.Tx, src.Session, sessions.Page{Offset: offset, Limit: stepsAtOnce})
		if err == nil {
			err = visit(steps)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// walk gives a visitor the session's turns and steps. Unless whole is set, calls have only what the index
// keeps of them, and the ledger is not read.
func (tr *transcript) walk(ctx context.Context, to visitor, whole bool) error {
	t := walker{transcript: tr, to: to, whole: whole}
	err := tr.pages(ctx, func(steps []sessions.Step) error {
		events, err := t.events(ctx, steps)
		for i := 0; err == nil && i < len(steps); i++ {
			step := &steps[i]
			err = t.advanceTo(ctx, step.Turn)
			if err == nil && (step.Turn == 0 || step.Turn == t.number) {
				err = to.step(t.entryOf(step, events))
			}
		}
		return err
	})
	if err == nil {
		err = t.advanceTo(ctx, tr.Session.Turns)
	}
	if err == nil {
		err = t.endTurn(ctx)
	}
	return err
}

type walker struct {
	*transcript
	to    visitor
	whole bool

	number int             // of the current turn
	turns  []sessions.Turn // that one, and some that follow
}

// advanceTo goes on to the turn of a number, unless that has begun already.
func (t *walker) advanceTo(ctx context.Context, number int) (err error) {
	for t.number < number {
		if err := t.endTurn(ctx); err != nil {
			return err
		}
		if len(t.turns) == 0 {
			t.turns, err = sessions.Turns(ctx, t.Tx, t.Session, sessions.Page{Offset: t.number, Limit: turnsAtOnce})
			if err != nil {
				return err
			}
			if len(t.turns) == 0 {
				return fmt.Errorf("the index lacks turn %d; run hookledger rebuild", t.number+1)
			}
		}
		t.number++
		if err := t.to.begin(&t.turns[0]); err != nil {
			return err
		}
	}
	return nil
}

func (t *walker) endTurn(ctx context.Context) error {
	if len(t.turns) == 0 {
		return nil
	}
	turn, late := &t.turns[0], t.late[t.number]
	t.turns = t.turns[1:]
	events, err := t.events(ctx, late)
	for i := 0; err == nil && i < len(late); i++ {
		err = t.to.step(t.entryOf(&late[i], events))
	}
	if err != nil {
		return err
	}
	return t.to.end(turn)
}

type eventsByKey = map[string]*envelope.HookEventEnvelope

// events returns those of the calls among steps.
func (t *walker) events(ctx context.Context, steps []sessions.Step) (eventsByKey, error) {
	if !t.whole {
		return nil, nil
	}
	return t.callEvents(ctx, steps)
}

func (src Source) callEvents(ctx context.Context, steps []sessions.Step) (events eventsByKey, err error) {
	var keys []string
	for i := range steps {
		if c := steps[i].Call; c != nil {
			keys = append(keys, steps[i].Key)
			if c.ResultKey != "" {
				keys = append(keys, c.ResultKey)
			}
		}
	}
	if len(keys) > 0 {
		events, err = src.Ledger.Lookup(ctx, src.Session.Agent, src.Session.ID, keys...)
	}
	if len(events) > 0 && src.Ledger.PredatesRedaction() {
		for _, e := range events {
			normalize.Redactor{}.Envelope(e)
		}
	}
	return events, err
}

// Tools returns, for each step that is a call, its whole arguments and result in one.
func (src Source) Tools(ctx context.Context, steps []sessions.Step) ([]*envelope.Tool, error) {
	events, err := src.callEvents(ctx, steps)
	if err != nil {
		return nil, err
	}
	tools := make([]*envelope.Tool, len(steps))
	for i := range steps {
		if steps[i].Call != nil {
			tools[i] = toolOf(&steps[i], events)
		}
	}
	return tools, nil
}

func (tr *transcript) entryOf(step *sessions.Step, events eventsByKey) *entry {
	if step.Call == nil {
		return &entry{Step: *step}
	}
	t := toolOf(step, events)
	return &entry{*step, t, edits.WithOverwrite(*t, events[step.Call.ResultKey], tr.Ledger)}
}

// toolOf falls back on the index for what is not among the events.
func toolOf(step *sessions.Step, events eventsByKey) *envelope.Tool {
	c := step.Call
	t := envelope.Tool{Name: c.Name, Class: c.Class, CallID: c.ID, Command: c.Command, Paths: c.Paths}
	if before := events[step.Key]; before != nil {
		t = before.Data.Tool
	}
	t.Output, t.Error = c.Output, step.Error
	t.Outcome, t.ExitCode, t.DurationMS = step.Outcome, c.ExitCode, c.DurationMS
	if after := events[c.ResultKey]; after != nil {
		t.Output, t.Error = cmp.Or(after.Data.Tool.Output, t.Output), cmp.Or(after.Data.Tool.Error, t.Error)
	}
	t.Output, t.Error = textx.WithoutColours(t.Output), textx.WithoutColours(t.Error)
	return &t
}

// answered reports whether anything is known of how a call ended.
func (e *entry) answered() bool { return e.Answered() }

func (e *entry) refusal() string { return Refusal(e.Call, e.Tool) }

// Refusal returns why a call was denied.
func Refusal(c *sessions.Call, t *envelope.Tool) string {
	return cmp.Or(c.Veto.Reason, t.Error, t.Output)
}
