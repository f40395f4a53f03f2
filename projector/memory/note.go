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

// A note is one thing that one event says. A note with text is a saying.
type note struct {
	key  string
	kind taxonomy.Kind
	at   time.Time
	// captured is when the event was recorded, and order its place among all notes.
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

	// kept marks a saying that stands in for one that a purge by age has erased.
	kept bool
	// project is the one that it was said in, also for a global saying.
	project string
}

// sources returns the keys of the events in which a saying was said.
func (n *note) sources() []string {
	if n.by != ByUser && len(n.targets) > 0 {
		return n.targets
	}
	return []string{n.key}
}

func byOrder(a, b *note) int { return cmp.Compare(a.order, b.order) }

// loadNotes returns the notes that count, oldest first.
func loadNotes(ctx context.Context, tx *sql.Tx) (notes []*note, err error) {
	err = projector.EachRow(ctx, tx, func(rows *sql.Rows) error {
		n := &note{order: len(notes)}
		var targets string
		err := rows.Scan(&n.key, &n.kind, Millis{To: &n.at}, Millis{To: &n.captured}, &n.reason,
			&n.scope, &n.id, &n.other, &n.typ, &n.text, &n.by, &n.fingerprint, &targets, &n.kept, &n.project)
		if n.kept {
			n.captured = n.at // when it was kept has no bearing
		}
		n.targets, notes = strings.Fields(targets), append(notes, n)
		return err
	}, `SELECT key, kind, at, captured, iif(text = '', detail, ''), scope, id, other, type, text, author, fingerprint, targets, kept,
			iif(project != '', project, coalesce((SELECT project FROM events WHERE key = substr(targets, 1, 32)), ''))
		FROM notes CROSS JOIN events e USING (key) WHERE `+OwnSession+` ORDER BY at, captured, seq, key, n`)
	return slices.Clip(notes), err
}
