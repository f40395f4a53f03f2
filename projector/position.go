package projector

import (
	"context"
	"database/sql"

	"github.com/hookledger/hookledger/sinks"
)

// A Position says what a projection has been built by, and how far it has read.
type Position struct {
	Version int
	Cursor  sinks.Cursor
}

// PositionOf returns that of the database of a transaction that [Runner.View] gave.
func PositionOf(ctx context.Context, tx *sql.Tx) (p Position, err error) {
	err = tx.QueryRowContext(ctx, `SELECT version, cursor FROM _projection`).Scan(&p.Version, &p.Cursor)
	return p, err
}
