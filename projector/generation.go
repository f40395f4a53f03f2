package projector

import (
	"context"
	"database/sql"
	"os"
)

// A Generation names one build of a projection. A purge or a rebuild makes another,
// and then anything that a reader kept from the last may be wrong or erased.
type Generation string

// GenerationOf returns the one that a transaction of View reads.
func GenerationOf(ctx context.Context, tx *sql.Tx) (g Generation, err error) {
	err = tx.QueryRowContext(ctx, `SELECT file FROM pragma_database_list WHERE name = 'main'`).Scan(&g)
	return g, err
}

// Exists reports whether the generation has not been discarded. It costs one system call.
func (g Generation) Exists() bool {
	_, err := os.Stat(string(g))
	return err == nil
}
