package history

import (
	"context"
	"encoding/hex"
	"errors"
	"iter"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/klauspost/compress/zstd"
	"github.com/ncruces/go-sqlite3"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/transcript"
	"github.com/hookledger/hookledger/internal/rawjson"
	"github.com/hookledger/hookledger/normalize"
)

// A database is a SQLite file, which its host may be writing.
type database struct {
	path  string
	wal   bool
	hosts adapters.Registry // one of which may have written it
}

// asDatabase reports whether a file is a database.
func asDatabase(f *os.File, hosts adapters.Registry) (database, bool) {
	var b [20]byte
	_, err := f.ReadAt(b[:], 0)
	return database{path: f.Name(), wal: b[18] == 2, hosts: hosts}, err == nil && string(b[:16]) == "SQLite format 3\x00"
}

// openDatabase lists the sessions, or only the one that is named.
func openDatabase(ctx context.Context, d database, info os.FileInfo, only string) (found []*Transcript, err error) {
	db, err := d.connect(ctx)
	if err != nil {
		return nil, err
	}
	defer db.Close()
	agent, s := db.host.Name, db.host.History.Format().Database
	query, arguments := s.List, []any(nil)
	if only != "" {
		query, arguments = query+" WHERE "+s.IDColumn+" = ?", []any{only}
	}
	for row, err := range db.Rows(query, arguments...) {
		if err != nil {
			return nil, err
		}
		id := row.Get(s.IDColumn).String()
		found = append(found, &Transcript{
			Agent: agent, Name: d.path + "#" + id, Session: id, Modified: info.ModTime(),
			Version: strconv.FormatUint(xxhash.Sum64String(row.JSON()), 16),
			format:  db.host.History.Format(),
			read: func(ctx context.Context, from Position, r *adapters.Reading) error {
				db, err := d.connect(ctx)
				if err != nil {
					return err
				}
				defer db.Close()
				return s.Read(ctx, db, id, from, r)
			},
		})
	}
	for _, t := range found {
		t.Size = info.Size() / int64(len(found))
	}
	return found, nil
}

// withDatabase calls use with a connection to the database at a path.
func withDatabase(ctx context.Context, path string, host *adapters.Adapter, use func(adapters.DB) error) error {
	f, _, err := transcript.OpenRegular(path)
	if err != nil {
		return err
	}
	d, isDatabase := asDatabase(f, adapters.Registry{host})
	_ = f.Close() // closing it later would release SQLite's locks
	if !isDatabase {
		return ErrFormat
	}
	db, err := d.connect(ctx)
	if err != nil {
		return err
	}
	defer db.Close()
	return use(db)
}

// A connection sees one state of a database, and only its conversations.
type connection struct {
	*sqlite3.Conn
	host *adapters.Adapter
}

func (d database) connect(ctx context.Context) (_ *connection, err error) {
	path, err := filepath.Abs(d.path)
	if err == nil {
		path, err = filepath.EvalSymlinks(path) // the log lies beside the real file
	}
	if err != nil {
		return nil, err
	}
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: "mode=ro"}
	// With no log, nobody has it open, and SQLite would make one even to read.
	if _, err := os.Stat(path + "-wal"); d.wal && err != nil {
		uri.RawQuery += "&immutable=1"
	}
	conn, err := sqlite3.OpenFlags(uri.String(), sqlite3.OPEN_READONLY|sqlite3.OPEN_URI)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			_ = conn.Close()
		}
	}()
	conn.SetInterrupt(ctx)
	if err := errors.Join(conn.BusyTimeout(5*time.Second), conn.Exec("BEGIN")); err != nil {
		return nil, err
	}
	db := &connection{Conn: conn}
	var tables []string
	for row, err := range db.Rows(`SELECT name FROM sqlite_schema WHERE type = 'table'`) {
		if err != nil {
			return nil, err
		}
		tables = append(tables, row.Get("name").String())
	}
	isMissing := func(name string) bool { return !slices.Contains(tables, name) }
	for _, host := range d.hosts {
		if s := host.History.Format().Database; s != nil && !slices.ContainsFunc(s.Tables, isMissing) {
			db.host = host
			return db, conn.SetAuthorizer(db.authorize)
		}
	}
	return nil, ErrFormat
}

func (db *connection) authorize(action sqlite3.AuthorizerActionCode, table, _, _, _ string) sqlite3.AuthorizerReturnCode {
	s := db.host.History.Format().Database
	readable := slices.Contains(s.Tables, table) || slices.Contains(s.OptionalTables, table)
	if action == sqlite3.AUTH_READ && !readable {
		return sqlite3.AUTH_DENY
	}
	return sqlite3.AUTH_OK
}

// Rows implements adapters.DB.
func (db *connection) Rows(query string, arguments ...any) iter.Seq2[normalize.Value, error] {
	return func(yield func(normalize.Value, error) bool) {
		stmt, _, err := db.Prepare(query)
		if err != nil {
			yield(normalize.Value{}, err)
			return
		}
		defer stmt.Close()
		for i, argument := range arguments {
			switch argument := argument.(type) {
			case string:
				err = errors.Join(err, stmt.BindText(i+1, argument))
			case int64:
				err = errors.Join(err, stmt.BindInt64(i+1, argument))
			}
		}
		for err == nil && stmt.Step() {
			if !yield(normalize.Decode(rowJSON(stmt))) {
				return
			}
		}
		err = errors.Join(err, stmt.Err())
		if err != nil {
			yield(normalize.Value{}, err)
		}
	}
}

func rowJSON(stmt *sqlite3.Stmt) []byte {
	row := []byte{'{'}
	for i := range stmt.ColumnCount() {
		row = rawjson.AppendName(row, stmt.ColumnName(i))
		switch stmt.ColumnType(i) {
		case sqlite3.NULL:
			row = append(row, "null"...)
		case sqlite3.BLOB:
			row = append(hex.AppendEncode(append(row, '"'), stmt.ColumnRawBlob(i)), '"')
		default:
			row = rawjson.AppendQuote(row, stmt.ColumnText(i))
		}
	}
	return append(row, '}')
}

var errNoRow = errors.New("the session is no longer there")

// One returns the first row.
func (db *connection) One(query string, arguments ...any) (normalize.Value, error) {
	for row, err := range db.Rows(query, arguments...) {
		return row, err
	}
	return normalize.Value{}, errNoRow
}

var zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(normalize.MaxPayload))
})

// Unzstd implements adapters.DB.
func (*connection) Unzstd(blob normalize.Value) ([]byte, error) {
	packed, err := hex.DecodeString(blob.String())
	if err != nil {
		return nil, err
	}
	decoder, err := zstdDecoder()
	if err != nil {
		return nil, err
	}
	return decoder.DecodeAll(packed, nil)
}
