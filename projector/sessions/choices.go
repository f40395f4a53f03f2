package sessions

import (
	"cmp"
	"context"
	"database/sql"
	"slices"
	"strings"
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
func Choices(ctx context.Context, tx *sql.Tx) (FilterChoices, error) {
	latest := [...]map[string]int64{{}, {}, {}, {}}
	err := projector.EachRow(ctx, tx, func(rows *sql.Rows) error {
		var names [len(latest)]string
		var active int64
		err := rows.Scan(&names[0], &names[1], &names[2], &names[3], &active)
		for i, name := range names {
			if before, ok := latest[i][name]; name != "" && (!ok || active > before) {
				latest[i][name] = active
			}
		}
		return err
	}, `SELECT agent, project, platform, user, max((SELECT max(active) FROM sessions WHERE scope = k.id))
		FROM scopes k GROUP BY 1, 2, 3, 4`)
	var lists [len(latest)][]Choice
	for i := range latest {
		for name, active := range latest[i] {
			lists[i] = append(lists[i], Choice{name, time.UnixMilli(active).UTC()})
		}
		slices.SortFunc(lists[i], func(a, b Choice) int { return cmp.Or(b.ActiveAt.Compare(a.ActiveAt), strings.Compare(a.Name, b.Name)) })
	}
	return FilterChoices{lists[0], lists[1], lists[2], lists[3]}, err
}
