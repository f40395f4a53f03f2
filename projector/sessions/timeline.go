package sessions

import (
	"context"
	"database/sql"
	"errors"
	"math"

	"github.com/hookledger/hookledger/projector"
)

// Turns returns a page of a session's turns. The first has the Number page.Offset+1.
func Turns(ctx context.Context, tx *sql.Tx, s *Session, page Page) (turns []Turn, err error) {
	err = projector.EachRow(ctx, tx, func(rows *sql.Rows) error {
		turns = append(turns, Turn{})
		t := &turns[len(turns)-1]
		err := rows.Scan(summary{t})
		setOnce(&t.Model, s.firstModel())
		return err
	}, `SELECT summary FROM turns WHERE session = (SELECT id FROM sessions WHERE session_id = ? AND agent = ?)
		AND number > ? ORDER BY number`+Page{Limit: page.Limit}.clause(), s.ID, s.Agent, page.Offset)
	return turns, err
}

// firstModel stands in wherever the host had not named a model yet.
func (s *Session) firstModel() string {
	if len(s.Models) == 0 {
		return ""
	}
	return s.Models[0]
}

// Timeline returns a page of a session's steps. The first has the Number
// page.Offset+1. Its cost is that of the page, wherever that is.
func Timeline(ctx context.Context, tx *sql.Tx, s *Session, page Page) ([]Step, error) {
	r := pageReader{first: max(page.Offset, 0) + 1, last: math.MaxInt}
	if page.Limit > 0 && page.Limit <= math.MaxInt-r.first {
		r.last = r.first + page.Limit - 1
	}
	r.shown = r.keep
	r.agent = s.Agent
	var id int64
	err := tx.QueryRowContext(ctx, `SELECT block FROM sessions s CROSS JOIN blocks ON `+ofSession+`
		WHERE s.session_id = ? AND s.agent = ? AND step <= ? ORDER BY block DESC LIMIT 1`, s.ID, s.Agent, r.first).Scan(&id)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	// A call on the page may get its result long after it.
	err = projector.EachRow(ctx, tx, r.read, `SELECT block, state, facts FROM blocks CROSS JOIN facts USING (block)
		WHERE block BETWEEN ? AND ? AND reach <= ? ORDER BY block`, id, id|(1<<blockBits-1), r.last)
	steps := make([]Step, len(r.kept))
	for i, step := range r.kept {
		setOnce(&step.Platform, s.Platform)
		setOnce(&step.Model, s.firstModel())
		steps[i] = *step
	}
	return steps, err
}

// A pageReader folds the blocks that add or change the steps from first to last.
type pageReader struct {
	fold
	first, last int
	kept        []*Step
	next        int64 // the block that follows from the fold's state
}

func (r *pageReader) keep(step *Step) bool {
	wanted := r.first <= step.Number && step.Number <= r.last
	if wanted {
		r.kept = append(r.kept, step)
	}
	return wanted
}

func (r *pageReader) read(rows *sql.Rows) error {
	b, err := scanBlock(rows)
	if err == nil && b.id != r.next {
		r.state, err = b.start()
		for _, c := range r.Calls {
			if i := c.Step - r.first; 0 <= i && i < len(r.kept) {
				c.shown = r.kept[i]
			}
		}
	}
	if err != nil {
		return err
	}
	for _, f := range b.facts {
		r.take(f)
	}
	r.next = b.id + 1
	return nil
}
