package database

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

// The last to close checkpoints the log, and finds that it has changed.
func TestAReaderOutlastsAWriter(t *testing.T) {
	path := filepath.Join(t.TempDir(), "test.db")
	must := func(err error) {
		if t.Helper(); err != nil {
			t.Fatal(err)
		}
	}
	write := func(mode Mode, statements string) {
		db, err := Open(path, mode, nil)
		must(err)
		_, err = db.Exec(statements)
		must(errors.Join(err, db.Close()))
	}
	must(os.WriteFile(path, nil, 0o600))
	write(Draft, `CREATE TABLE t (n); PRAGMA journal_mode=wal`)
	rows := func(meanwhile func()) (n int) {
		reader, err := Open(path, Shared, nil)
		must(err)
		must(reader.QueryRow(`SELECT count(*) FROM t`).Scan(&n))
		meanwhile()
		must(reader.Close())
		return n
	}
	before := rows(func() { write(Shared, `INSERT INTO t VALUES (1)`) })
	if after := rows(func() {}); before != 0 || after != 1 {
		t.Errorf("%d rows, and then %d", before, after)
	}
}
