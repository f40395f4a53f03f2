package main

import (
	"context"
	"database/sql"
	"os"
	"path/filepath"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/projector"
	"github.com/hookledger/hookledger/taxonomy"
)

// failures is a projector that counts the failed calls of each tool.
type failures struct{}

func (failures) Name() string { return "failures" }
func (failures) Version() int { return 1 }

func (failures) Init(ctx context.Context, tx *sql.Tx) error {
	_, err := tx.ExecContext(ctx, `CREATE TABLE calls (key TEXT PRIMARY KEY, rank INTEGER, failed_tool TEXT) WITHOUT ROWID`)
	return err
}

// Apply keeps the best copy of each event, and no running total, which a duplicate
// would spoil. Every event gets a row, since it may be the revision of a failure.
func (failures) Apply(ctx context.Context, tx *sql.Tx, batch []envelope.HookEventEnvelope) error {
	for i := range batch {
		e := &batch[i]
		tool := sql.NullString{String: e.Data.Tool.Name, Valid: e.Kind == taxonomy.ToolAfter && e.Data.Tool.Outcome == envelope.Failed}
		_, err := tx.ExecContext(ctx, `INSERT INTO calls VALUES (?, ?, ?) ON CONFLICT DO UPDATE
			SET rank = excluded.rank, failed_tool = excluded.failed_tool WHERE excluded.rank > rank`, e.IdempotencyKey, projector.Rank(e), tool)
		if err != nil {
			return err
		}
	}
	return nil
}

// Publish makes failures a projector.Publisher, whose answer any script can read.
func (failures) Publish(ctx context.Context, tx *sql.Tx, dir string) error {
	counts, err := countFailures(ctx, tx)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "failures.json"), []byte(counts), 0o600)
}

func countFailures(ctx context.Context, tx *sql.Tx) (counts string, err error) {
	err = tx.QueryRowContext(ctx, `SELECT json_group_object(failed_tool, n ORDER BY failed_tool)
		FROM (SELECT failed_tool, count(*) n FROM calls WHERE failed_tool NOT NULL GROUP BY failed_tool)`).Scan(&counts)
	return counts, err
}
