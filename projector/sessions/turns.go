package sessions

import (
	"context"
	"database/sql"
	"errors"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/hookledger/hookledger/projector"
)

const turnsTable = `
CREATE TABLE turns (
	id INTEGER PRIMARY KEY, session INTEGER, number INTEGER, turn_id TEXT, project TEXT,
	first_step INTEGER, last_step INTEGER, started_at INTEGER, active_at INTEGER, ended_at INTEGER,
	outcome TEXT, model TEXT, first_model TEXT, ` + countsColumns + `,
	generated INTEGER, typed TEXT, prompt TEXT, response TEXT,
	messages TEXT, commands TEXT, errors TEXT, files TEXT -- for search; see turn.columns
);
CREATE UNIQUE INDEX turns_in_order ON turns (session, number);
CREATE INDEX turns_by_id ON turns (session, turn_id);`

func (t *Turn) columns() []column {
	return append([]column{
		{"number", &t.Number}, {"turn_id", &t.ID}, {"first_step", &t.Step}, {"last_step", &t.LastStep},
		{"started_at", &t.StartedAt}, {"active_at", &t.ActiveAt}, {"ended_at", &t.EndedAt},
		{"outcome", (*string)(&t.Outcome)}, {"model", &t.Model},
		{"prompt", &t.Prompt}, {"typed", &t.Typed}, {"generated", &t.Generated}, {"response", &t.Response},
	}, t.Counts.columns()...)
}

// commandSeparator is no newline, because a command may have lines of its own.
const commandSeparator = "\x1e"

func (t *turn) columns() []column {
	messages := strings.Join(t.earlierMessages(), "\n\n")
	commands := strings.Join(t.Commands.Texts, commandSeparator)
	errorLines := strings.Join(t.Errors.Texts, "\n")
	files := strings.Join(t.Files.Texts, "\n")
	return append(t.Turn.columns(), []column{
		{"project", &t.Project}, {"first_model", &t.FirstModel},
		{"messages", &messages}, {"commands", &commands}, {"errors", &errorLines}, {"files", &files},
	}...)
}

// earlierMessages returns what the agent and its subagents said that is not in the response.
func (t *turn) earlierMessages() []string {
	return slices.DeleteFunc(slices.Clone(t.Messages.Texts), func(text string) bool { return strings.Contains(t.Response, text) })
}

// writeTurns writes the turns that differ, to the table and to the search index.
// Both replays start at the same turn.
func (u *update) writeTurns(before, after *replay) {
	for i, t := range after.turns {
		switch {
		case i >= len(before.turns):
			u.indexTurn(u.writeTurn(nil, t), t)
		case !reflect.DeepEqual(before.turns[i], t):
			id := u.writeTurn(new(u.turnID(t)), t)
			if searchDiffers(before.turns[i], t) {
				u.unindexTurn(id, before.turns[i])
				u.indexTurn(id, t)
			}
		}
	}
	for _, t := range before.turns[min(len(after.turns), len(before.turns)):] {
		id := u.turnID(t)
		u.exec(`DELETE FROM turns WHERE id = ?`, id)
		u.unindexTurn(id, t)
	}
}

// writeTurn returns the turn's id, which is a new one if id is nil.
func (u *update) writeTurn(id *int64, t *turn) int64 {
	return u.replace("turns", []column{{"id", &id}, {"session", &u.session}}, t.columns())
}

func (u *update) turnID(t *turn) (id int64) {
	u.read(func(rows *sql.Rows) error { return rows.Scan(&id) },
		`SELECT id FROM turns WHERE session = ? AND number = ?`, u.session, t.Number)
	return id
}

// Turns returns a page of a session's turns. The first has the Number page.Offset+1.
func Turns(ctx context.Context, tx *sql.Tx, s *Session, page Page) (turns []Turn, err error) {
	first, last := page.numbers()
	costs := costOfRows(`coalesce(model, ?1)`, `FROM usage INDEXED BY usage_by_turn WHERE session = t.session AND turn = t.number`)
	err = projector.EachRow(ctx, tx, func(rows *sql.Rows) error {
		var t Turn
		var spent cost
		err := scan(rows, t.columns(), &spent.usd, &spent.unpriced)
		t.addCost(spent)
		setOnce(&t.Model, s.firstModel())
		turns = append(turns, t)
		return err
	}, `SELECT `+names(new(Turn).columns())+`, `+costs+` FROM turns t
		WHERE session = `+sessionNamed+` AND number BETWEEN ? AND ? ORDER BY number`,
		s.firstModel(), s.ID, s.Agent, first, last)
	return turns, err
}

// TurnNamed returns the turn that has this Number or, failing that, the first
// with this ID. It returns nil if the session has neither.
func TurnNamed(ctx context.Context, tx *sql.Tx, s *Session, name string) (*Turn, error) {
	number, _ := strconv.Atoi(name)
	isNumber := 1 <= number && number <= s.Turns && strconv.Itoa(number) == name
	if !isNumber {
		err := tx.QueryRowContext(ctx, `SELECT number FROM turns INDEXED BY turns_by_id
			WHERE session = `+sessionNamed+` AND turn_id = ? ORDER BY number LIMIT 1`, s.ID, s.Agent, name).Scan(&number)
		if errors.Is(err, sql.ErrNoRows) {
			return nil, nil
		} else if err != nil {
			return nil, err
		}
	}
	turns, err := Turns(ctx, tx, s, Page{Offset: number - 1, Limit: 1})
	if err != nil || len(turns) == 0 {
		return nil, err
	}
	return &turns[0], nil
}
