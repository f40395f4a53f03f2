package sessions

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/hookledger/hookledger/projector"
	"github.com/hookledger/hookledger/projector/sessions/internal/search"
)

var errMissingBlock = fmt.Errorf("%w: a block is missing", projector.ErrCorrupt)

// A writer works within one transaction, whose end closes its statements. It
// prepares each once, and after an error does nothing more.
type writer struct {
	ctx        context.Context
	tx         *sql.Tx
	search     *search.Writer
	statements map[string]*sql.Stmt
	err        error

	findings *blockFindings
	changes  cells // to the rollups
	buffer   []byte
}

func newWriter(ctx context.Context, tx *sql.Tx) *writer {
	return &writer{
		// The transaction ends with ctx, so its statements need not watch it too.
		ctx: context.WithoutCancel(ctx), tx: tx, search: search.NewWriter(tx),
		statements: map[string]*sql.Stmt{}, findings: newBlockFindings(), changes: cells{},
	}
}

func (w *writer) prepared(query string) *sql.Stmt {
	if w.statements[query] == nil && w.err == nil {
		w.statements[query], w.err = w.tx.PrepareContext(w.ctx, query) //nolint:sqlclosecheck // see writer
	}
	return w.statements[query]
}

// exec returns the id of the row that it inserted, if any.
func (w *writer) exec(query string, args ...any) (id int64) {
	if stmt := w.prepared(query); w.err == nil { //nolint:sqlclosecheck // see writer
		var result sql.Result
		result, w.err = stmt.ExecContext(w.ctx, args...)
		if w.err == nil {
			id, w.err = result.LastInsertId()
		}
	}
	return id
}

// A scanner is a row, or the error that kept it from being read.
type scanner interface{ Scan(...any) error }

type failedRow struct{ err error }

func (r failedRow) Scan(...any) error { return r.err }

func (w *writer) queryRow(query string, args ...any) scanner {
	if stmt := w.prepared(query); w.err == nil { //nolint:sqlclosecheck // see writer
		return stmt.QueryRowContext(w.ctx, args...)
	}
	return failedRow{w.err}
}

func (w *writer) each(visit func(*sql.Rows) error, query string, args ...any) error {
	stmt := w.prepared(query) //nolint:sqlclosecheck // see writer
	if w.err != nil {
		return w.err
	}
	rows, err := stmt.QueryContext(w.ctx, args...) //nolint:rowserrcheck // VisitRows does
	if err != nil {
		return err
	}
	return projector.VisitRows(rows, visit)
}
