package projector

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
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	write := func(mode openMode, statements string) {
		db, err := openDatabase(path, mode, nil)
		must(err)
		_, err = db.Exec(statements)
		must(errors.Join(err, db.Close()))
	}
	must(os.WriteFile(path, nil, 0o600))
	write(draftMode, `CREATE TABLE t (n); PRAGMA journal_mode=wal`)
	rows := func(meanwhile func()) (n int) {
		reader, err := openDatabase(path, sharedMode, nil)
		must(err)
		must(reader.QueryRow(`SELECT count(*) FROM t`).Scan(&n))
		meanwhile()
		must(reader.Close())
		return n
	}
	before := rows(func() { write(sharedMode, `INSERT INTO t VALUES (1)`) })
	if after := rows(func() {}); before != 0 || after != 1 {
		t.Errorf("%d rows, and then %d", before, after)
	}
}
