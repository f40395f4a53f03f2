package sessions

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"github.com/hookledger/hookledger/projector"
)

// A Choice is a name that a Filter can pick sessions by.
type Choice struct {
	Name string
	// ActiveAt is the latest time of those sessions.
	ActiveAt time.Time
}

// FilterChoices are the names that the sessions have, the most recently active first.
type FilterChoices struct{ Agents, Projects, Platforms, Users []Choice }

// Choices returns what there is to filter by. No name is empty.
func Choices(ctx context.Context, tx *sql.Tx) (choices FilterChoices, err error) {
	lists := map[string]*[]Choice{
		"agent": &choices.Agents, "project": &choices.Projects, "platform": &choices.Platforms, "user": &choices.Users,
	}
	for field, list := range lists {
		err := projector.EachRow(ctx, tx, func(rows *sql.Rows) error {
			var c Choice
			err := scan(rows, []column{{"name", &c.Name}, {"active_at", &c.ActiveAt}})
			*list = append(*list, c)
			return err
		}, `SELECT name, (SELECT max(active_at) FROM sessions WHERE listed AND `+field+` = name) AS active_at
			FROM (`+distinct(field)+`) ORDER BY active_at DESC, name`)
		if err != nil {
			return FilterChoices{}, err
		}
	}
	return choices, nil
}

// distinct selects, as name, each value of an indexed column of sessions. It seeks
// from one value to the next, where SELECT DISTINCT would read every session.
func distinct(field string) string {
	return fmt.Sprintf(`WITH RECURSIVE found (name) AS (
		SELECT min(%[1]s) FROM sessions WHERE listed
		UNION ALL SELECT (SELECT min(%[1]s) FROM sessions WHERE listed AND %[1]s > name) FROM found WHERE name NOT NULL
	) SELECT name FROM found WHERE name NOT NULL`, field)
}
