package projectortest_test

import (
	"context"
	"database/sql"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"testing"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/projector"
	"github.com/hookledger/hookledger/projector/projectortest"
	"github.com/hookledger/hookledger/sinks/jsonl"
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

func dump(ctx context.Context, tx *sql.Tx) (all string, err error) {
	err = tx.QueryRowContext(ctx, `SELECT coalesce(group_concat(key || ' ' || kind, char(10) ORDER BY key), '') FROM kinds`).Scan(&all)
	return all, err
}

// In your package this is TestKinds.
func testKinds(t *testing.T) {
	var events []envelope.HookEventEnvelope
	for n := range 100 {
		events = append(events, sinktest.Sample("s1", n+1))
	}
	projectortest.Run(t, kinds{}, events, dump)
}

func Example() {
	// The suite compares dumps like this one, after the same events have come in other orders.
	ctx := context.Background()
	must := func(err error) {
		if err != nil {
			log.Panic(err)
		}
	}
	dir, err := os.MkdirTemp("", "example")
	must(err)
	defer os.RemoveAll(dir)
	ledger, err := jsonl.Open(dir, jsonl.Options{})
	must(err)
	_, err = ledger.Append(ctx, []envelope.HookEventEnvelope{sinktest.Sample("s1", 1)})
	must(err)
	runner := projector.Runner{Dir: filepath.Join(dir, "projections"), Source: ledger, Projectors: []projector.Projector{kinds{}}}
	must(runner.View(ctx, "kinds", func(tx *sql.Tx) error {
		all, err := dump(ctx, tx)
		fmt.Println(all)
		return err
	}))
	// Output: ac6166f545a4a45a996d447ffd52501e turn.end
}
