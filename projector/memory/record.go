package memory

import (
	"cmp"
	"context"
	"database/sql"
	"slices"
	"strings"
	"time"

	"github.com/hookledger/hookledger/projector"
	"github.com/hookledger/hookledger/taxonomy"
)

// A record is a row of the notes table: one thing that one event says about memory.
// One with text is a mention of a memory. The others clear, forget, accept or rule on memories.
type record struct {
	key  string
	kind taxonomy.Kind
	at   time.Time
	// captured is when the event was recorded, and order its place among all records.
	captured time.Time
	order    int

	scope       string // empty for all of them
	storedScope string // under the project's name in its event
	id, other   string
	typ         Type
	text        string
	by          Author
	fingerprint string
	targets     []string
	reason      string

	// kept marks a mention that stands in for one that a purge by age has erased.
	kept bool
	// project is the one that it was said in, also for a global mention.
	project string
}

func (rec *record) isMention() bool { return rec.text != "" }

// sources returns the keys of the events in which a mention was said.
func (rec *record) sources() []string {
	if rec.by != ByUser && len(rec.targets) > 0 {
		return rec.targets
	}
	return []string{rec.key}
}

func byOrder(a, b *record) int { return cmp.Compare(a.order, b.order) }

// loadRecords returns the records that count, oldest first.
func loadRecords(ctx context.Context, tx *sql.Tx) (records []*record, err error) {
	err = projector.EachRow(ctx, tx, func(rows *sql.Rows) error {
		rec := &record{order: len(records)}
		var targets string
		err := rows.Scan(&rec.key, &rec.kind, Millis{To: &rec.at}, Millis{To: &rec.captured}, &rec.reason,
			&rec.scope, &rec.id, &rec.other, &rec.typ, &rec.text, &rec.by, &rec.fingerprint, &targets, &rec.kept, &rec.project)
		if rec.kept {
			rec.captured = rec.at // when it was kept has no bearing
		}
		rec.targets = strings.Fields(targets)
		records = append(records, rec)
		return err
	}, `SELECT key, kind, at, captured, iif(text = '', detail, ''), scope, id, other, type, text, author, fingerprint, targets, kept,
			iif(project != '', project, coalesce((SELECT project FROM events WHERE key = substr(targets, 1, 32)), ''))
		FROM notes CROSS JOIN events e USING (key) WHERE `+OwnSession+` ORDER BY at, captured, seq, key, n`)
	return slices.Clip(records), err
}
