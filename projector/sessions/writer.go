package sessions

import (
	"context"
	"database/sql"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/projector"
)

// A writer changes the index in one transaction.
type writer struct {
	*projector.Writer
	ctx    context.Context
	search searchChanges
	daily  dailyChanges

	inserts map[string]string // by table
	lastIDs map[string]int64  // by table
	args    []any             // reused from row to row
}

func newWriter(ctx context.Context, tx *sql.Tx) *writer {
	return &writer{
		Writer: projector.NewWriter(ctx, tx), ctx: ctx, search: newSearchChanges(), daily: dailyChanges{},
		inserts: map[string]string{}, lastIDs: map[string]int64{},
	}
}

// newID returns an id that no row of a table has.
func (w *writer) newID(table string) int64 {
	id, known := w.lastIDs[table]
	if !known {
		w.Get(&id, `SELECT coalesce(max(id), 0) FROM `+table)
	}
	w.lastIDs[table] = id + 1
	return id + 1
}

// replace writes a row, in place of any with the same key. All calls for one table must give the same columns.
func (w *writer) replace(table string, columns ...[]column) {
	if w.inserts[table] == "" {
		w.inserts[table] = "REPLACE " + into(table, slices.Concat(columns...))
	}
	w.Insert(w.inserts[table], w.values(columns...)...)
}

// values returns the columns' values, in a slice that the next call reuses.
func (w *writer) values(lists ...[]column) []any {
	w.args = w.args[:0]
	for _, columns := range lists {
		for i := range columns {
			w.args = append(w.args, columns[i].value())
		}
	}
	return w.args
}

func into(table string, columns []column) string {
	return "INTO " + table + " (" + names(columns) + ") VALUES (?" + strings.Repeat(", ?", len(columns)-1) + ")"
}
