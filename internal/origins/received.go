package origins

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"
	"github.com/ncruces/go-sqlite3"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/sinks"
)

// Events arrive roughly in the order of their capture, so with that time first
// a batch touches few pages.
const receivedSchema = `PRAGMA busy_timeout=30000; PRAGMA journal_mode=truncate;
	CREATE TABLE IF NOT EXISTS streams (n INTEGER PRIMARY KEY, id TEXT NOT NULL, address TEXT NOT NULL, UNIQUE (id, address));
	CREATE TABLE IF NOT EXISTS records (at INTEGER, hash INTEGER, stream INTEGER, PRIMARY KEY (at, hash, stream)) WITHOUT ROWID`

// A ReceivedFrom is somewhere that events came from.
type ReceivedFrom struct {
	// ID is the same by any address. It is empty where it could not be asked for,
	// and then the address has to do.
	ID string
	// Address is the URL without its secrets.
	Address string
}

// A ReceivedLog remembers which stream each of a home's records came from, so that it
// is not forwarded back there. Envelopes pass through unchanged, so they cannot say.
//
// It keeps times and hashes, and no content, in data/received.db. If that is
// lost, events go back to their stream once, where readers drop them as repeats.
// It opens its file when first needed, and is for one goroutine at a time.
type ReceivedLog struct {
	path     string
	readOnly bool
	conn     *sqlite3.Conn
}

// OpenReceived returns the log of a home.
func OpenReceived(home string) *ReceivedLog {
	return &ReceivedLog{path: filepath.Join(home, "data", "received.db")}
}

// ReadReceived returns the log of a home that is only being read, and perhaps cannot be written.
func ReadReceived(home string) *ReceivedLog {
	return &ReceivedLog{path: OpenReceived(home).path, readOnly: true}
}

// ReceivedAt returns a log of the same form in another file.
func ReceivedAt(path string) *ReceivedLog { return &ReceivedLog{path: path} }

// Close closes the file.
func (l *ReceivedLog) Close() {
	_ = l.conn.Close() // every change is committed
	l.conn = nil
}

func (l *ReceivedLog) open(flag int) error {
	if l.conn != nil {
		return nil
	}
	mode, setup := sqlite3.OPEN_READWRITE, receivedSchema
	if l.readOnly {
		flag, mode, setup = os.O_RDONLY, sqlite3.OPEN_READONLY, `PRAGMA busy_timeout=30000`
	}
	f, err := fsx.Open(l.path, flag)
	if err != nil {
		return err
	}
	if err := f.Close(); err != nil {
		return err
	}
	// modeof gives the journal the file's own permissions.
	query := "modeof=" + strings.ReplaceAll(url.QueryEscape(l.path), "+", "%20")
	name := url.URL{Scheme: "file", OmitHost: true, Path: filepath.ToSlash(l.path), RawQuery: query}
	l.conn, err = sqlite3.OpenFlags(name.String(), mode|sqlite3.OPEN_URI)
	if err != nil {
		return l.explain(err)
	}
	if err := l.conn.Exec(setup); err != nil {
		l.Close()
		return l.explain(err)
	}
	return nil
}

func (l *ReceivedLog) explain(err error) error {
	if errors.Is(err, sqlite3.CORRUPT) || errors.Is(err, sqlite3.NOTADB) {
		return fmt.Errorf("%s is damaged; delete it, which at worst sends events back to their stream once", l.path)
	} else if err != nil {
		return fmt.Errorf("%s: %w", l.path, err)
	}
	return nil
}

// Add records, durably, that these records came from a stream.
func (l *ReceivedLog) Add(from ReceivedFrom, batch []envelope.HookEventEnvelope) error {
	if err := l.open(os.O_RDWR | os.O_CREATE); err != nil {
		return err
	}
	return l.explain(l.add(from, batch))
}

func (l *ReceivedLog) add(from ReceivedFrom, batch []envelope.HookEventEnvelope) (err error) {
	tx, err := l.conn.BeginImmediate()
	if err != nil {
		return err
	}
	defer tx.End(&err)
	values := sqlite3.Quote(from.ID) + ", " + sqlite3.Quote(from.Address)
	if err := l.conn.Exec(`INSERT OR IGNORE INTO streams (id, address) VALUES (` + values + `)`); err != nil {
		return err
	}
	insert, _, err := l.conn.Prepare(`INSERT OR IGNORE INTO records VALUES (?, ?,
		(SELECT n FROM streams WHERE (id, address) = (` + values + `)))`)
	if err != nil {
		return err
	}
	defer insert.Close()
	for i := 0; i < len(batch) && err == nil; i++ {
		err = bind(insert, &batch[i])
		if err == nil {
			err = insert.Exec()
		}
	}
	return err
}

// Without returns batch without the records that came from a stream, or from
// any stream if that is nil. It reuses batch.
func (l *ReceivedLog) Without(from *ReceivedFrom, batch []sinks.Encoded) ([]sinks.Encoded, error) {
	if err := l.open(os.O_RDWR); errors.Is(err, fs.ErrNotExist) {
		return batch, nil
	} else if err != nil {
		return nil, err
	}
	kept, err := l.without(from, batch)
	return kept, l.explain(err)
}

func (l *ReceivedLog) without(from *ReceivedFrom, batch []sinks.Encoded) (kept []sinks.Encoded, err error) {
	// A stream that gave the full record has no use for a partial copy either.
	query := `SELECT 1 FROM records JOIN streams ON n = stream WHERE at = ?1 AND hash BETWEEN ?2 & ~1 AND ?2`
	if from != nil && from.ID != "" {
		query += ` AND id = ` + sqlite3.Quote(from.ID)
	} else if from != nil {
		query += ` AND address = ` + sqlite3.Quote(from.Address)
	}
	defer l.conn.Begin().End(&err)
	find, _, err := l.conn.Prepare(query)
	if err != nil {
		return nil, err
	}
	defer find.Close()
	kept = batch[:0]
	for i := 0; i < len(batch) && err == nil; i++ {
		err = bind(find, &batch[i].Head)
		if err == nil {
			if !find.Step() {
				kept = append(kept, batch[i])
			}
			err = find.Reset()
		}
	}
	return kept, err
}

// bind binds a record's time and hash. The hash's lowest bit is the partial mark.
func bind(s *sqlite3.Stmt, e *envelope.HookEventEnvelope) error {
	var buffer [64]byte
	hash := int64(xxhash.Sum64(strconv.AppendInt(append(buffer[:0], e.IdempotencyKey...), e.Revision, 10))) &^ 1
	if e.Partial {
		hash++
	}
	return errors.Join(s.BindInt64(1, e.CapturedAt.UnixMilli()), s.BindInt64(2, hash))
}
