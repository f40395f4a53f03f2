package projector

import (
	"database/sql"
	"errors"
	"testing"

	"github.com/ncruces/go-sqlite3/driver"
)

func newTestWriter(t *testing.T) (*Writer, *sql.Tx) {
	t.Helper()
	db, err := driver.Open(":memory:")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	tx, err := db.BeginTx(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	w := NewWriter(t.Context(), tx)
	w.Exec(`CREATE TABLE counts (id INTEGER PRIMARY KEY, n INTEGER)`)
	return w, tx
}

func TestWaitingRowsTakeEffectInOrder(t *testing.T) {
	t.Parallel()
	const add = `INSERT INTO counts VALUES (?, ?) ON CONFLICT DO UPDATE SET n = n + excluded.n`
	w, tx := newTestWriter(t)
	for i := range 2*rowsAtOnce + 6 {
		w.Insert(add, i%2, 1)
	}
	var sum int
	if w.Get(&sum, `SELECT sum(n) FROM main.counts`); sum != 2*rowsAtOnce+6 {
		t.Errorf("a query sees %d rows, want all %d", sum, 2*rowsAtOnce+6)
	}
	w.Insert(add, 0, 1)
	w.Insert(`REPLACE INTO counts VALUES (?, ?)`, 0, 100)
	w.Insert(add, 1, 1)
	w.Exec(`DELETE FROM counts WHERE id = 1`)
	w.Insert(add, 0, 7)
	err := errors.Join(w.Flush(), tx.QueryRowContext(t.Context(), `SELECT sum(n) FROM counts`).Scan(&sum))
	if err != nil || sum != 107 {
		t.Errorf("the sum is %d (%v), want 107", sum, err)
	}
}

func TestAWriterKeepsItsFirstError(t *testing.T) {
	t.Parallel()
	for _, query := range []string{
		`INSERT INTO counts VALUES (?, ?)`, // whose second row fails
		`INSERT INTO counts VALUES (?1, ?2)`,
		`INSERT INTO counts SELECT ?, ?`,
	} {
		w, _ := newTestWriter(t)
		w.Insert(query, 1, 1)
		w.Insert(query, 1, 1)
		if err := w.Flush(); err == nil || w.Exec(`INSERT INTO counts VALUES (2, 2)`) {
			t.Errorf("%s: Flush = %v, or the Writer went on", query, err)
		}
	}
}
