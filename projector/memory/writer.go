package memory

import (
	"context"
	"database/sql"
	"errors"
	"strings"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/projector"
	"github.com/hookledger/hookledger/projector/memory/statement"
	"github.com/hookledger/hookledger/taxonomy"
)

// A writer applies one transaction's events. After an error it does nothing.
type writer struct {
	ctx        context.Context
	tx         *sql.Tx
	prepared   map[string]*sql.Stmt // which end with the transaction
	comparer   statement.Comparer
	fullTopics map[[2]string]bool // by scope and topic: those known to have reached maxTopicSize
	err        error
}

func (w *writer) prepare(query string) *sql.Stmt {
	if w.prepared[query] == nil && w.err == nil {
		w.prepared[query], w.err = w.tx.PrepareContext(w.ctx, query) //nolint:sqlclosecheck // the transaction does
	}
	return w.prepared[query]
}

// exec reports whether the statement changed a row.
func (w *writer) exec(query string, args ...any) bool {
	stmt := w.prepare(query) //nolint:sqlclosecheck // the transaction closes it
	if w.err != nil {
		return false
	}
	result, err := stmt.ExecContext(w.ctx, args...)
	if err != nil {
		w.err = err
		return false
	}
	rows, err := result.RowsAffected()
	w.err = err
	return rows > 0
}

// get reads one value, and reports whether there was one.
func (w *writer) get(value any, query string, args ...any) bool {
	stmt := w.prepare(query) //nolint:sqlclosecheck // the transaction closes it
	if w.err != nil {
		return false
	}
	err := stmt.QueryRowContext(w.ctx, args...).Scan(value)
	if !errors.Is(err, sql.ErrNoRows) {
		w.err = err
	}
	return err == nil
}

func (w *writer) apply(e *envelope.HookEventEnvelope) {
	const intoEvents = ` INTO events VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`
	key, rank := e.IdempotencyKey, projector.Rank(e)
	kind, prompt, detail, records := extract(e)
	row := []any{
		key, rank, string(kind), e.Project, e.Agent, e.SessionID, e.TurnID,
		e.OccurredAt.UnixMilli(), e.CapturedAt.UnixMilli(), e.Seq, prompt, detail,
	}
	if !w.exec(`INSERT OR IGNORE`+intoEvents, row...) {
		var earlier int64
		w.get(&earlier, `SELECT rank FROM events WHERE key = ?`, key)
		if earlier >= rank {
			return
		}
		w.withdraw(key, earlier)
		w.exec(`REPLACE`+intoEvents, row...)
	}
	if kind == taxonomy.MemoryInject {
		w.exec(`INSERT INTO injections VALUES (?, ?, ?)`, key, strings.Join(e.Data.Targets, " "), detail)
		w.use(detail, 1)
	} else if e.Agent != taxonomy.Product && childOf(e) != "" {
		w.exec(`INSERT INTO children VALUES (?, ?, ?, ?)`, e.Agent, childOf(e), key, parentOf(e))
		w.stamp(rank, 1)
	}
	if len(records) > 0 {
		w.stamp(rank, 1)
	}
	for i, rec := range records {
		w.exec(`INSERT INTO notes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
			key, i, rec.scope, rec.id, rec.other, string(rec.typ), rec.text,
			string(rec.by), rec.fingerprint, strings.Join(rec.targets, " "), rec.kept)
		w.insertFormerNames(e, i, &rec)
		if rec.isMention() {
			w.relate(rec.scope, rec.text)
		}
	}
}

// stamp counts an event in, or with a sign of -1 out again. The low half of a
// rank is a hash of the record.
func (w *writer) stamp(rank, sign int64) {
	w.exec(`UPDATE stamp SET sum = sum + ?`, sign*(rank&0xffffffff+1))
}

// use counts an injection of some memories in, or with a sign of -1 out again.
func (w *writer) use(ids string, sign int) {
	for id := range strings.FieldsSeq(ids) {
		w.exec(`INSERT INTO uses VALUES (?1, ?2) ON CONFLICT DO UPDATE SET n = n + ?2`, id, sign)
	}
}

// withdraw removes what a lower-ranked copy of an event had said.
func (w *writer) withdraw(key string, rank int64) {
	var hadMentions, counted bool
	w.get(&counted, `SELECT EXISTS (SELECT 1 FROM notes WHERE key = ?1) OR EXISTS (SELECT 1 FROM children WHERE key = ?1)`, key)
	if counted {
		w.stamp(rank, -1)
	}
	w.get(&hadMentions, `SELECT EXISTS (SELECT 1 FROM notes WHERE key = ? AND text != '')`, key)
	w.exec(`DELETE FROM notes WHERE key = ?`, key)
	w.exec(`DELETE FROM former WHERE key = ?`, key)
	w.exec(`DELETE FROM children WHERE key = ?`, key)
	var ids string
	if w.get(&ids, `DELETE FROM injections WHERE key = ? RETURNING ids`, key) {
		w.use(ids, -1)
		w.exec(`DELETE FROM uses WHERE n = 0`)
	}
	if hadMentions {
		w.exec(`DELETE FROM topics WHERE (scope, text) NOT IN (SELECT scope, text FROM notes)`)
		clear(w.fullTopics)
	}
}
