// Package search indexes turns and ranks them for a query.
//
// Results depend only on the set of turns: not on the order in which they were
// put, nor on their ids. Text that was deleted or replaced is erased, with its
// terms, by the time that its [Writer] has closed.
//
// # Storage
//
// This is an inverted index in plain tables. FTS5 would visit every match of a
// common word through SQL, and cannot score a turn by its neighbours.
//
// Each version of a turn gets the next serial number. A segment holds a range
// of serials: a catalog of their turns, and the postings of their terms, sorted
// by term and cut into pages. A Writer adds a segment, and merges small ones.
// A version that was replaced is stale: queries pass over it, and it is left out
// when its segment is next written.
package search

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/ncruces/go-sqlite3"
)

// Version changes whenever an index that was written before must be rebuilt.
const Version int = 3

const schema = `
CREATE TABLE IF NOT EXISTS search_turns (id INTEGER PRIMARY KEY, serial INTEGER NOT NULL, content BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS search_stale (
	turn INTEGER NOT NULL, serial INTEGER NOT NULL, PRIMARY KEY (turn, serial)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS search_segments (
	id INTEGER PRIMARY KEY, first INTEGER NOT NULL, span INTEGER NOT NULL,
	turns INTEGER NOT NULL, bytes INTEGER NOT NULL, catalog BLOB NOT NULL
);
CREATE TABLE IF NOT EXISTS search_pages (
	segment INTEGER NOT NULL, last_term BLOB NOT NULL, lists BLOB NOT NULL, positions BLOB NOT NULL,
	UNIQUE (segment, last_term)
)`

// errDamaged is SQLite's own error, so that the index is rebuilt as for any other damage.
var errDamaged = fmt.Errorf("search index: %w", sqlite3.CORRUPT)

// Register prepares a connection, so that the words of a deleted turn do not
// linger in the database's free pages.
func Register(conn *sqlite3.Conn) error {
	return conn.Exec(`PRAGMA secure_delete = ON`)
}

// Init creates the index's tables, unless they exist.
func Init(ctx context.Context, tx *sql.Tx) error {
	_, err := tx.ExecContext(ctx, schema)
	return err
}
