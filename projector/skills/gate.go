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
		if !tried || wasPurged || p.turns-last >= g.TurnsBetween {
			due = append(due, p)
		}
		return nil
	}, `SELECT project, n FROM turns t WHERE n >= ?1 AND project != '' AND
		?2 = (SELECT count(*) FROM (SELECT 1 FROM steps WHERE project = t.project AND kind >= ?3 LIMIT ?2)) ORDER BY project`,
		g.Turns, g.ToolCalls, int(stepSucceeded))
	return due, err
}
