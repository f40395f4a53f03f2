package sessions

import (
	"context"
	"database/sql"
	"errors"
	"reflect"
	"strconv"
	"strings"

	"github.com/hookledger/hookledger/projector"
)

const turnsTable = `
CREATE TABLE turns (
	id INTEGER PRIMARY KEY, session INTEGER, number INTEGER, turn_id TEXT, project TEXT,
	first_step INTEGER, last_step INTEGER, started_at INTEGER, active_at INTEGER, ended_at INTEGER,
	outcome TEXT, model TEXT, first_model TEXT, ` + countsColumns + `,
	generated INTEGER, prompt_step INTEGER, response_step INTEGER,
	text_length INTEGER, message_steps TEXT, command_steps TEXT, errors TEXT, files TEXT, -- for search
	typed TEXT, joined_prompt TEXT -- where more was sent while the agent worked
);
CREATE UNIQUE INDEX turns_in_order ON turns (session, number);`

// These are the texts of the row t of turns.
const (
	turnPrompt   = `coalesce(t.joined_prompt, (SELECT ` + stepText + ` FROM main.steps WHERE session = t.session AND step = t.prompt_step))`
	turnResponse = `(SELECT ` + stepText + ` FROM main.steps WHERE session = t.session AND step = t.response_step)`
	turnMessages = `(SELECT group_concat(` + stepText + `, '` + messageSeparator + `')
		FROM json_each(t.message_steps) j CROSS JOIN steps ON session = t.session AND step = j.value)`
	turnCommands = `(SELECT group_concat(command, '` + commandSeparator + `')
		FROM json_each(t.command_steps) j CROSS JOIN calls ON session = t.session AND step = j.value)`
)

const (
	messageSeparator = "\n\n"
	// commandSeparator is no newline, because a command may have lines of its own.
	commandSeparator = "\x1e"
)

// columns are for reading the row t.
func (t *Turn) columns() []column {
	return append(t.storedColumns(), column{turnPrompt, &t.Prompt}, column{turnResponse, &t.Response})
}

func (t *Turn) storedColumns() []column {
	return append([]column{
		{"number", &t.Number}, {"turn_id", &t.ID}, {"first_step", &t.Step}, {"last_step", &t.LastStep},
		{"started_at", &t.StartedAt}, {"active_at", &t.ActiveAt}, {"ended_at", &t.EndedAt},
		{"outcome", (*string)(&t.Outcome)}, {"model", &t.Model}, {"typed", &t.Typed}, {"generated", &t.Generated},
	}, t.Counts.columns()...)
}

// columns are for writing.
func (t *turn) columns() []column {
	var joinedPrompt string
	if t.PromptStep == 0 {
		joinedPrompt = t.Prompt
	}
	messages := t.earlierMessages()
	errorLines := strings.Join(t.Errors.Texts, "\n")
	files := strings.Join(t.Files.Texts, "\n")
	// Bytes rank as well as words do, and need no counting.
	length := len(t.Prompt) + len(t.Response) + len(errorLines) + len(files) +
		messages.joinedLength(messageSeparator) + t.Commands.joinedLength(commandSeparator)
	return append(t.storedColumns(), []column{
		{"project", &t.Project}, {"first_model", &t.FirstModel},
		{"prompt_step", &t.PromptStep}, {"joined_prompt", &joinedPrompt}, {"response_step", &t.ResponseStep},
		{"text_length", &length}, {"message_steps", &messages.Steps}, {"command_steps", &t.Commands.Steps},
		{"errors", &errorLines}, {"files", &files},
	}...)
}

// earlierMessages returns what the agent and its subagents said that is not in the response.
func (t *turn) earlierMessages() (earlier stepTexts) {
	for i, text := range t.Messages.Texts {
		if !strings.Contains(t.Response, text) {
			earlier.add(text, t.Messages.Steps[i])
		}
	}
	return earlier
}

// writeTurns writes the turns that differ, to the table and to the search index.
// Both replays start at the same turn.
func (u *update) writeTurns(before, after *replay) {
	for i, t := range after.turns {
		switch {
		case i >= len(before.turns):
			id := u.newID("turns")
			u.writeTurn(id, t)
			u.indexTurn(id, t)
		case !reflect.DeepEqual(before.turns[i], t):
			id := u.turnID(t)
			u.writeTurn(id, t)
			if searchDiffers(before.turns[i], t) {
				u.unindexTurn(id, before.turns[i].StartedAt)
				u.indexTurn(id, t)
			}
		}
	}
	for _, t := range before.turns[min(len(after.turns), len(before.turns)):] {
		id := u.turnID(t)
		u.Exec(`DELETE FROM turns WHERE id = ?`, id)
		u.unindexTurn(id, t.StartedAt)
	}
}

func (u *update) writeTurn(id int64, t *turn) {
	u.replace("turns", []column{{"id", &id}, {"session", &u.session}}, t.columns())
}

func (u *update) turnID(t *turn) (id int64) {
	u.Get(&id, `SELECT id FROM turns WHERE session = ? AND number = ?`, u.session, t.Number)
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

// PromptOf returns the Typed, or else the Prompt, of the turn with a Number. It is much quicker than [Turns].
func PromptOf(ctx context.Context, tx *sql.Tx, s *Session, number int) (prompt string, err error) {
	err = projector.EachRow(ctx, tx, func(rows *sql.Rows) error { return rows.Scan(&prompt) },
		`SELECT coalesce(typed, `+turnPrompt+`, '') FROM turns t WHERE session = `+sessionNamed+` AND number = ?`, s.ID, s.Agent, number)
	return prompt, err
}

// TurnNamed returns the turn that has this Number or, failing that, the first
// with this ID. It returns nil if the session has neither.
func TurnNamed(ctx context.Context, tx *sql.Tx, s *Session, name string) (*Turn, error) {
	number, _ := strconv.Atoi(name)
	isNumber := 1 <= number && number <= s.Turns && strconv.Itoa(number) == name
	if !isNumber {
		err := tx.QueryRowContext(ctx, `SELECT number FROM turns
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
