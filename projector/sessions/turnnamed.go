package sessions

import (
	"context"
	"database/sql"
	"errors"
	"strconv"
)

// TurnNamed returns the turn that has this Number or, failing that, the first
// with this ID. It returns nil if the session has neither.
func TurnNamed(ctx context.Context, tx *sql.Tx, s *Session, name string) (*Turn, error) {
	number, _ := strconv.Atoi(name)
	if number < 1 || number > s.Turns || strconv.Itoa(number) != name {
		err := tx.QueryRowContext(ctx, `SELECT number FROM turns
			WHERE session = (SELECT id FROM sessions WHERE session_id = ? AND agent = ?)
			AND turn_id = ? ORDER BY +number LIMIT 1`, s.ID, s.Agent, name).Scan(&number)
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
