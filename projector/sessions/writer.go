package sessions

import (
	"context"
	"database/sql"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/projector"
)

// statements prepares each query once in a transaction, whose end closes them.
type statements struct {
	ctx      context.Context
	tx       *sql.Tx
	prepared map[string]*sql.Stmt
}

func newStatements(ctx context.Context, tx *sql.Tx) *statements {
	// The transaction ends with ctx, so its statements need not watch it too.
	return &statements{ctx: context.WithoutCancel(ctx), tx: tx, prepared: map[string]*sql.Stmt{}}
}

func (s *statements) prepare(query string) (*sql.Stmt, error) {
	if stmt := s.prepared[query]; stmt != nil {
		return stmt, nil
	}
	stmt, err := s.tx.PrepareContext(s.ctx, query)
	s.prepared[query] = stmt
	return stmt, err
}

func (s *statements) eachRow(visit func(*sql.Rows) error, query string, args ...any) error {
	stmt, err := s.prepare(query) //nolint:sqlclosecheck // see statements
	if err != nil {
		return err
	}
	rows, err := stmt.QueryContext(s.ctx, args...) //nolint:rowserrcheck // VisitRows does
	if err != nil {
		return err
	}
	return projector.VisitRows(rows, visit)
}

// A writer changes the tables in one transaction. Like a bufio.Writer, it keeps
// its first error and does nothing after that.
type writer struct {
	*statements
	err    error
	search searchChanges
	daily  dailyChanges

	inserts map[string]string // by table
	args    []any             // reused from row to row
}

func newWriter(ctx context.Context, tx *sql.Tx) *writer {
	return &writer{
		statements: newStatements(ctx, tx),
		search:     newSearchChanges(),
		daily:      dailyChanges{},
		inserts:    map[string]string{},
	}
}

// read runs a query, and calls visit for each row.
func (w *writer) read(visit func(*sql.Rows) error, query string, args ...any) {
	if w.err == nil {
		w.err = w.eachRow(visit, query, args...)
	}
}

// exec returns the id of the row that it inserted, if any.
func (w *writer) exec(query string, args ...any) (id int64) {
	if w.err != nil {
		return 0
	}
	stmt, err := w.prepare(query) //nolint:sqlclosecheck // see statements
	if err != nil {
		w.err = err
		return 0
	}
	result, err := stmt.ExecContext(w.ctx, args...)
	if err != nil {
		w.err = err
		return 0
	}
	id, w.err = result.LastInsertId()
	return id
}

// replace writes a row, in place of any with the same key, and returns its id.
// All calls for one table must give the same columns.
func (w *writer) replace(table string, columns ...[]column) (id int64) {
	if w.inserts[table] == "" {
		w.inserts[table] = "REPLACE " + into(table, slices.Concat(columns...))
	}
	return w.exec(w.inserts[table], w.values(columns...)...)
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
