package sessions

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/hookledger/hookledger/projector"
	"github.com/hookledger/hookledger/projector/sessions/internal/search"
	"github.com/hookledger/hookledger/projector/sessions/internal/sqlrows"
)

var errMissingBlock = fmt.Errorf("%w: a block is missing", projector.ErrCorrupt)

// A writer applies one batch. It prepares each statement once, and after an
// error does nothing more.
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
		w.statements[query], w.err = w.tx.PrepareContext(w.ctx, query) //nolint:sqlclosecheck // close does
	}
	return w.statements[query]
}

// exec returns the id of the row that it inserted, if any.
func (w *writer) exec(query string, args ...any) (id int64) {
	if stmt := w.prepared(query); w.err == nil { //nolint:sqlclosecheck // close does
		var result sql.Result
		if result, w.err = stmt.ExecContext(w.ctx, args...); w.err == nil {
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
	if stmt := w.prepared(query); w.err == nil { //nolint:sqlclosecheck // close does
		return stmt.QueryRowContext(w.ctx, args...)
	}
	return failedRow{w.err}
}

func (w *writer) each(visit func(*sql.Rows) error, query string, args ...any) error {
	stmt := w.prepared(query) //nolint:sqlclosecheck // close does
	if w.err != nil {
		return w.err
	}
	rows, err := stmt.QueryContext(w.ctx, args...)
	if err != nil {
		return err
	}
	return sqlrows.Visit(rows, visit)
}

func (w *writer) close() error {
	err := w.search.Close(w.ctx)
	for _, stmt := range w.statements {
		if stmt != nil {
			err = errors.Join(err, stmt.Close())
		}
	}
	return err
}
