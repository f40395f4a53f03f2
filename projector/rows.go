package projector

import (
	"context"
	"database/sql"
	"errors"
)

// ErrStop is what a visitor returns to end the visits without an error.
var ErrStop = errors.New("stop")

// EachRow runs a query, and calls visit for each row.
func EachRow(ctx context.Context, tx *sql.Tx, visit func(*sql.Rows) error, query string, args ...any) error {
	rows, err := tx.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	return VisitRows(rows, visit)
}

// VisitRows calls visit for each row, and closes them.
func VisitRows(rows *sql.Rows, visit func(*sql.Rows) error) error {
	defer rows.Close()
	for rows.Next() {
		if err := visit(rows); errors.Is(err, ErrStop) {
			break
		} else if err != nil {
			return err
		}
	}
	return rows.Err()
}
