package memory

import (
	"context"
	"database/sql"

	"github.com/hookledger/hookledger/projector"
	"github.com/hookledger/hookledger/taxonomy"
)

// AgentsByUse lists the agents that have had turns in a project, the most used
// first. With no project it counts them all.
func AgentsByUse(ctx context.Context, tx *sql.Tx, project string) (agents []string, err error) {
	err = projector.EachRow(ctx, tx, func(rows *sql.Rows) error {
		var agent string
		err := rows.Scan(&agent)
		agents = append(agents, agent)
		return err
	}, `SELECT agent FROM events WHERE ?1 IN ('', project) AND kind IN (?2, ?3)
		GROUP BY agent ORDER BY max(sum(kind = ?2), sum(kind = ?3)) DESC, max(at) DESC, agent`,
		project, string(taxonomy.PromptSubmit), string(taxonomy.TurnEnd))
	return agents, err
}
