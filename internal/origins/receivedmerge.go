package origins

import (
	"errors"
	"io/fs"
	"os"
)

// Merge adds all that another log has noted.
func (l *ReceivedLog) Merge(other *ReceivedLog) error {
	err := other.open(os.O_RDWR)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	err = l.open(os.O_RDWR | os.O_CREATE)
	if err != nil {
		return err
	}
	return l.merge(other)
}

func (l *ReceivedLog) merge(other *ReceivedLog) (err error) {
	tx, err := l.conn.BeginImmediate()
	if err != nil {
		return l.explain(err)
	}
	defer tx.End(&err)
	copies := [...]struct{ read, write string }{
		{`SELECT id, address FROM streams`, `INSERT OR IGNORE INTO streams (id, address) VALUES (?, ?)`},
		{
			`SELECT at, hash, id, address FROM records JOIN streams ON n = stream`,
			`INSERT OR IGNORE INTO records SELECT ?, ?, n FROM streams WHERE (id, address) = (?, ?)`,
		},
	}
	for _, c := range copies {
		err = l.copyRows(other, c.read, c.write)
		if err != nil {
			return err
		}
	}
	return nil
}

// copyRows runs write with each row that read gives in the other log.
func (l *ReceivedLog) copyRows(other *ReceivedLog, read, write string) error {
	rows, _, err := other.conn.Prepare(read)
	if err != nil {
		return other.explain(err)
	}
	defer rows.Close()
	insert, _, err := l.conn.Prepare(write)
	if err != nil {
		return l.explain(err)
	}
	defer insert.Close()
	for rows.Step() {
		for i := range rows.ColumnCount() {
			// The columns' affinity makes numbers of them again.
			err = errors.Join(err, insert.BindText(i+1, rows.ColumnText(i)))
		}
		err = errors.Join(err, insert.Exec())
		if err != nil {
			return l.explain(err)
		}
	}
	return other.explain(rows.Err())
}
