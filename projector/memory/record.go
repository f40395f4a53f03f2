package memory

import (
	"cmp"
	"context"
	"database/sql"
	"slices"
	"strings"
	"time"

	"github.com/hookledger/hookledger/projector"
	"github.com/hookledger/hookledger/projector/memory/statement"
	"github.com/hookledger/hookledger/taxonomy"
)

// confirmation is the tier of a bare "remember that", which puts the previous prompt's suggestions in force.
const confirmation statement.Tier = "confirmation"

// A record is a row of the notes table: one thing that one event says about memory.
// A mention states a memory. The other records retract, accept, forget, clear or change memories.
type record struct {
	key  string
	kind taxonomy.Kind
	at   time.Time
	// captured is when the event was recorded, and order its place among all records.
	captured time.Time
	order    int
	session  session
	// saidIn and seq are of its event, or of the prompt in which a model found it.
	saidIn session
	seq    int64

	scope       string // empty for all of them
	storedScope string // under the project's name in its event
	id, other   string
	typ         Type
	text        string
	by          Author
	tier        statement.Tier // of a memory.add, and of what was found in a prompt
	score       int
	fingerprint string
	targets     []string
	reason      string // the event's data.reason
	message     string // why a change was made

	// followed says that the agent did what a correction asked, or what a lesson says.
	followed bool
	// previous are the keys of the session's previous prompt, for a retraction or confirmation.
	previous []string
	// project is the one that it was said in, also for a global mention.
	project string
}

func (rec *record) isMention() bool { return rec.text != "" && rec.tier != statement.Retraction }

// isKept reports whether a mention stands in for one that a purge by age has erased.
func (rec *record) isKept() bool { return rec.reason == keptReason || rec.reason == keptInForce }

// sources returns the keys of the events in which a mention was said. An edit has
// those of the memory that was edited, and its own.
func (rec *record) sources() []string {
	if rec.by == ByUser {
		return append(slices.Clip(rec.targets), rec.key)
	}
	if len(rec.targets) > 0 {
		return rec.targets
	}
	return []string{rec.key}
}

func byOrder(a, b *record) int { return cmp.Compare(a.order, b.order) }

// A forget or a clear comes last in its millisecond, as it takes back all that was said until then.
const selectRecords = `
SELECT e.key, e.kind, e.at, e.captured, e.agent, e.session, iif(text = '', e.detail, ''),
	scope, id, other, type, text, author, tier, score, fingerprint, targets, reason,
	coalesce(followed, 0), coalesce(previous, ''),
	iif(e.project != '', e.project, coalesce(source.project, '')),
	coalesce(source.agent, ''), coalesce(source.session, ''), coalesce(source.seq, 0), e.seq
FROM notes CROSS JOIN events e USING (key) LEFT JOIN links USING (key, n)
	LEFT JOIN events source ON source.key = substr(targets, 1, 32)
WHERE ` + OwnSession + `
ORDER BY e.at, e.kind IN (?, ?), e.captured, e.seq, e.key, n`

// loadRecords returns the records that count, oldest first.
func loadRecords(ctx context.Context, tx *sql.Tx) (records []*record, err error) {
	err = projector.EachRow(ctx, tx, func(rows *sql.Rows) error {
		rec := &record{order: len(records)}
		var targets, previous string
		var ownSeq int64
		err := rows.Scan(&rec.key, &rec.kind, Millis{To: &rec.at}, Millis{To: &rec.captured},
			&rec.session.agent, &rec.session.id, &rec.message,
			&rec.scope, &rec.id, &rec.other, &rec.typ, &rec.text, &rec.by, &rec.tier, &rec.score, &rec.fingerprint, &targets, &rec.reason,
			&rec.followed, &previous, &rec.project, &rec.saidIn.agent, &rec.saidIn.id, &rec.seq, &ownSeq)
		if rec.by != ByModel {
			rec.saidIn, rec.seq = rec.session, ownSeq
		}
		if rec.isKept() {
			rec.captured = rec.at // when it was kept has no bearing
		}
		rec.targets, rec.previous = strings.Fields(targets), strings.Fields(previous)
		rec.followed = rec.followed || rec.isObservation()
		records = append(records, rec)
		return err
	}, selectRecords, string(taxonomy.MemoryForget), string(taxonomy.MemoryClear))
	return slices.Clip(records), err
}
