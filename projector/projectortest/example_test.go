package projectortest_test

import (
	"context"
	"database/sql"
	"testing"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/projector"
	"github.com/hookledger/hookledger/projector/projectortest"
	"github.com/hookledger/hookledger/sinks/sinktest"
)

// kinds keeps the kind of each event.
type kinds struct{}

func (kinds) Name() string { return "kinds" }
func (kinds) Version() int { return 1 }

func (kinds) Init(ctx context.Context, tx *sql.Tx) error {
	_, err := tx.ExecContext(ctx, `CREATE TABLE kinds (key TEXT PRIMARY KEY, rank INTEGER, kind TEXT)`)
	return err
}

func (kinds) Apply(ctx context.Context, tx *sql.Tx, batch []envelope.HookEventEnvelope) error {
	for _, e := range batch {
		_, err := tx.ExecContext(ctx, `INSERT INTO kinds VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET rank = ?2, kind = ?3 WHERE ?2 > rank`,
			e.IdempotencyKey, projector.Rank(&e), string(e.Kind))
		if err != nil {
			return err
		}
	}
	return nil
}

// In your package this is TestKinds.
func testKinds(t *testing.T) {
	var events []envelope.HookEventEnvelope
	for n := range 100 {
		events = append(events, sinktest.Sample("s1", n+1))
	}
	projectortest.Run(t, kinds{}, events, func(ctx context.Context, tx *sql.Tx) (all string, err error) {
		err = tx.QueryRowContext(ctx, `SELECT coalesce(group_concat(key || ' ' || kind, char(10) ORDER BY key), '') FROM kinds`).Scan(&all)
		return all, err
	})
}

func Example() {
	// go test calls testKinds.
}
