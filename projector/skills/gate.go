package skills

import (
	"context"
	"database/sql"

	"github.com/hookledger/hookledger/projector"
)

// A Gate says when a project is worth a try.
type Gate struct {
	// Turns and ToolCalls are the least that must have finished in it.
	Turns, ToolCalls int
	// TurnsBetween must have finished since the last try.
	TurnsBetween int
	// Sessions is in how many a procedure must have succeeded for the rule to
	// draft it. One of only two commands needs one more.
	Sessions int
}

type progress struct {
	project string
	turns   int
}

func (g Gate) due(ctx context.Context, tx *sql.Tx, tries map[string]int) (due []progress, err error) {
	err = projector.EachRow(ctx, tx, func(rows *sql.Rows) error {
		var p progress
		if err := rows.Scan(&p.project, &p.turns); err != nil {
			return err
		}
		last, tried := tries[p.project]
		wasPurged := p.turns < last
		if tried && !wasPurged && p.turns-last < g.TurnsBetween {
			return nil
		}
		var calls int
		err := tx.QueryRowContext(ctx, `SELECT count(*) FROM (SELECT 1 FROM steps WHERE project = ? AND kind >= ? LIMIT ?)`,
			p.project, int(stepSucceeded), g.ToolCalls).Scan(&calls)
		if calls == g.ToolCalls {
			due = append(due, p)
		}
		return err
	}, `SELECT project, n FROM turns WHERE n >= ? AND project != '' ORDER BY project`, g.Turns)
	return due, err
}
