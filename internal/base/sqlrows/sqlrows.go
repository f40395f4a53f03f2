// Package sqlrows visits the rows of a query.
package sqlrows

import (
	"context"
	"database/sql"
	"errors"
)

// Stop is what a visitor returns to end the visits without an error.
var Stop = errors.New("stop") //nolint:revive,staticcheck,errname // like fs.SkipAll, it is no failure

// Each runs a query, and calls visit for each row.
func Each(ctx context.Context, tx *sql.Tx, visit func(*sql.Rows) error, query string, args ...any) error {
	rows, err := tx.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	return Visit(rows, visit)
}

// Visit calls visit for each row, and closes them.
func Visit(rows *sql.Rows, visit func(*sql.Rows) error) error {
	defer rows.Close()
	for rows.Next() {
		if err := visit(rows); errors.Is(err, Stop) {
			break
		} else if err != nil {
			return err
		}
	}
	return rows.Err()
}
