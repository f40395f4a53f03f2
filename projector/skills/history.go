package skills

import (
	"context"
	"database/sql"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/projector"
	"github.com/hookledger/hookledger/taxonomy"
)

// A draftRecord is one skill event, with the shapes of its commands.
type draftRecord struct {
	kind   taxonomy.Kind
	shapes []string
}

// A projectHistory is one project's skill events.
type projectHistory []draftRecord

func readProjectHistory(ctx context.Context, tx *sql.Tx, project string) (past projectHistory, err error) {
	err = projector.EachRow(ctx, tx, func(rows *sql.Rows) error {
		var kind, fingerprint string
		err := rows.Scan(&kind, &fingerprint)
		past = append(past, draftRecord{taxonomy.Kind(kind), strings.Fields(fingerprint)})
		return err
	}, `SELECT kind, fingerprint FROM records WHERE project = ?`, project)
	return past, err
}

// covers reports whether an event of one of the kinds is about much the same commands.
func (past projectHistory) covers(p *procedure, kinds ...taxonomy.Kind) bool {
	return slices.ContainsFunc(past, func(r draftRecord) bool { return slices.Contains(kinds, r.kind) && overlap(r.shapes, p.shapes) })
}

// overlap reports whether two procedures share most of the shorter one's commands.
func overlap(a, b []string) bool {
	shared := 0
	for _, shape := range a {
		if slices.Contains(b, shape) {
			shared++
		}
	}
	return 2*shared > min(len(a), len(b))
}
