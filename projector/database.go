package projector

import (
	"context"
	"database/sql"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/driver"
	"github.com/ncruces/go-sqlite3/ext/fts5"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/sinks"
)

// An Extender is a built-in projector that sets up each connection itself, FTS5
// included. It is no part of the public contract, which names no driver.
type Extender interface {
	Extend(*sqlite3.Conn) error
}

// A Gatherer is a built-in projector that does better with all the batches of a
// transaction than with one at a time.
type Gatherer interface {
	// Gather returns what takes the place of Apply in tx, and what must succeed
	// after the last batch for tx to be committed.
	Gather(ctx context.Context, tx *sql.Tx) (apply func([]envelope.HookEventEnvelope) error, finish func() error)
}

// A SessionSource is a source that can also give one session on its own.
type SessionSource interface {
	sinks.Source
	// ReadSession delivers all that Read would of a session, up to now. Its cursors mean nothing.
	ReadSession(ctx context.Context, agent, id string, deliver func([]envelope.HookEventEnvelope, sinks.Cursor) error) error
}

// A Rereader is a built-in projector that stores less if it can read a session again.
type Rereader interface {
	// WithSource returns the projector to feed from source.
	WithSource(source SessionSource) Projector
}

// An openMode says what a file is opened for.
type openMode int

// The modes.
const (
	// sharedMode is for a complete database that others may be using.
	sharedMode openMode = iota
	// draftMode is for an empty file that is of no use until it is closed. It has no
	// journal and is never synced, which halves the writing.
	draftMode
)

const pageSize = 8192 // as draftMode sets it

// Temporary tables stay in memory, so that no event's text gets outside the home.
var pragmas = map[openMode]string{
	sharedMode: `PRAGMA busy_timeout=10000; PRAGMA temp_store=memory; PRAGMA synchronous=normal;
		PRAGMA journal_size_limit=4194304; PRAGMA cache_size=-8192`,
	draftMode: `PRAGMA page_size=8192; PRAGMA temp_store=memory; PRAGMA synchronous=off; PRAGMA journal_mode=off;
		PRAGMA locking_mode=exclusive; PRAGMA cache_size=-16384`,
}

// openDatabase opens a file that exists, for the projector that owns it.
func openDatabase(path string, mode openMode, owner any) (*sql.DB, error) {
	// modeof gives the write-ahead log the file's own permissions.
	query := "vfs=" + unmappedVFS() + "&mode=rw&modeof=" + strings.ReplaceAll(url.QueryEscape(path), "+", "%20")
	name := url.URL{Scheme: "file", OmitHost: true, Path: filepath.ToSlash(path), RawQuery: query}
	db, err := driver.Open(name.String(), func(c *sqlite3.Conn) error {
		if err := c.Exec(pragmas[mode]); err != nil {
			return err
		}
		if mode == draftMode {
			// SQLite alone would not notice a changed byte inside a value.
			if err := c.EnableChecksums("main"); err != nil {
				return err
			}
		}
		if e, ok := owner.(Extender); ok {
			return e.Extend(c)
		}
		return fts5.Register(c)
	})
	if err == nil {
		db.SetMaxOpenConns(1)
	}
	return db, err
}

// isTruncated reports whether a file ends inside a page. SQLite would fill the rest
// with zeros, and check no sum.
func isTruncated(path string) bool {
	uneven := func() bool {
		info, err := os.Stat(path)
		return err == nil && info.Size()%pageSize != 0
	}
	if !uneven() {
		return false
	}
	time.Sleep(100 * time.Millisecond) // another process may be writing that page
	return uneven()
}

// restrictShm makes private the index of the write-ahead log of a database that has
// been read. The driver creates it with no regard to modeof.
func restrictShm(path string) {
	_ = os.Chmod(path+"-shm", fsx.FileMode) // it holds no text, and its folder is private
}

// isDamaged reports whether SQLite has found that a file is not as it wrote it.
func isDamaged(err error) bool {
	damage := []error{sqlite3.CORRUPT, sqlite3.NOTADB, sqlite3.IOERR_DATA, sqlite3.IOERR_SHORT_READ}
	return slices.ContainsFunc(damage, func(code error) bool { return errors.Is(err, code) })
}

// isMismatched reports whether a statement does not fit a file's tables.
func isMismatched(err error) bool { return errors.Is(err, sqlite3.ERROR) }
