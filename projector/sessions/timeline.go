package sessions

import (
	"cmp"
	"context"
	"database/sql"
	"slices"

	"github.com/hookledger/hookledger/projector"
)

// A session's timeline is its calls and its other steps, which share one numbering.
const (
	stepColumns = `session INTEGER, step INTEGER, turn INTEGER, at INTEGER, key TEXT, subagent_id TEXT,
	platform TEXT, model TEXT, reason TEXT, outcome TEXT, error TEXT`

	stepsTable = `
CREATE TABLE steps (` + stepColumns + `, kind TEXT, generated INTEGER, typed TEXT, text TEXT, packed_text BLOB);
CREATE UNIQUE INDEX steps_in_order ON steps (session, step);`

	callsTable = `
CREATE TABLE calls (` + stepColumns + `,
	tool TEXT, class TEXT, call_id TEXT, changed INTEGER, result_key TEXT, exit_code INTEGER, duration_ms INTEGER, ended_at INTEGER,
	veto_rule TEXT, veto_decision TEXT, veto_reason TEXT, command TEXT, paths TEXT, input TEXT, output TEXT,
	PRIMARY KEY (session, step)
);
CREATE INDEX denied_calls ON calls (at) WHERE outcome = 'denied';`
)

// A step is a Step that is no call.
type step struct{ Step }

func (s *Step) number() int { return s.Number }

// columnsWith returns the columns that all steps have, and more.
func (s *Step) columnsWith(more []column) []column {
	return slices.Concat([]column{
		{"step", &s.Number}, {"turn", &s.Turn}, {"at", &s.At}, {"key", &s.Key}, {"subagent_id", &s.Subagent},
		{"platform", &s.Platform}, {"model", &s.Model}, {"reason", &s.Reason}, {"outcome", (*string)(&s.Outcome)}, {"error", &s.Error},
	}, more)
}

// columns are for writing.
func (s *step) columns() []column { return append(s.columnsBesideText(), textColumns(s.Text)...) }

func (s *step) readColumns() []column {
	return append(s.columnsBesideText(), column{stepText, &s.Text})
}

func (s *step) columnsBesideText() []column {
	return s.columnsWith([]column{{"kind", (*string)(&s.Kind)}, {"typed", &s.Typed}, {"generated", &s.Generated}})
}

func (c *call) columns() []column {
	tool := c.Call
	return c.columnsWith([]column{
		{"tool", &tool.Name}, {"class", (*string)(&tool.Class)}, {"call_id", &tool.ID},
		{"command", &tool.Command}, {"paths", &tool.Paths}, {"input", &tool.Input}, {"changed", &tool.Changed},
		{"result_key", &tool.ResultKey}, {"output", &tool.Output}, {"exit_code", &tool.ExitCode},
		{"duration_ms", &tool.DurationMS}, {"ended_at", &tool.EndedAt},
		{"veto_rule", &tool.Veto.Rule}, {"veto_decision", (*string)(&tool.Veto.Decision)}, {"veto_reason", &tool.Veto.Reason},
	})
}

func emptyCall() *call { return &call{Step: Step{Kind: ToolCall, Call: new(Call)}} }

func (u *update) writeSteps(before, after *replay) {
	writeRows(u, "steps", "step", before.steps, after.steps)
}

func (u *update) writeCalls(before, after *replay) {
	writeRows(u, "calls", "step", before.calls, after.calls)
}

// Timeline returns a page of a session's steps. The first has the Number
// page.Offset+1. Its cost is that of the page, wherever that is.
func Timeline(ctx context.Context, tx *sql.Tx, s *Session, page Page) ([]Step, error) {
	const onPage = ` WHERE session = ` + sessionNamed + ` AND step BETWEEN ? AND ?`
	first, last := page.numbers()
	var steps []Step
	err := projector.EachRow(ctx, tx, func(rows *sql.Rows) error {
		row := new(step)
		err := scan(rows, row.readColumns())
		steps = append(steps, row.Step)
		return err
	}, `SELECT `+names(new(step).readColumns())+` FROM steps`+onPage, s.ID, s.Agent, first, last)
	if err != nil {
		return nil, err
	}
	err = projector.EachRow(ctx, tx, func(rows *sql.Rows) error {
		row := emptyCall()
		err := scan(rows, row.columns())
		steps = append(steps, row.Step)
		return err
	}, `SELECT `+names(emptyCall().columns())+` FROM calls`+onPage, s.ID, s.Agent, first, last)

	slices.SortFunc(steps, func(a, b Step) int { return cmp.Compare(a.Number, b.Number) })
	for i := range steps {
		setOnce(&steps[i].Platform, s.Platform)
		setOnce(&steps[i].Model, s.firstModel())
	}
	return steps, err
}
