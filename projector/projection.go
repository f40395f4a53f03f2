package projector

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"sync"

	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/sinks"
)

// errUnusable says that a projector has no database of its version.
var errUnusable = errors.New("the projection is not built")

// mustRebuild reports whether err goes away when the database is built again.
func mustRebuild(err error) bool {
	return errors.Is(err, errUnusable) || errors.Is(err, ErrCorrupt) || isDamaged(err)
}

// A projection is one projector's database, open.
type projection struct {
	Projector
	version int // the projector's, with the source's
	folder  folder
	path    string
	db      *sql.DB

	cursor    sinks.Cursor // as committed
	published bool         // at that cursor
	err       error        // what stopped it
}

// open opens the current database.
func (f folder) open(ctx context.Context, of Projector, version int) (*projection, error) {
	path, err := f.current()
	for err == nil && path != "" {
		p := &projection{Projector: of, version: version, folder: f, path: path}
		openErr := p.load(ctx)
		// A rebuild may have replaced it meanwhile.
		path, err = f.current()
		if err == nil && path == p.path {
			if openErr == nil {
				return p, nil
			}
			err = openErr
		}
		_ = p.close()
	}
	if err == nil {
		err = errUnusable
	}
	return nil, err
}

func (p *projection) load(ctx context.Context) (err error) {
	if isTruncated(p.path) {
		return ErrCorrupt
	}
	p.db = poolOf(ctx).take(p.path)
	if p.db == nil {
		defer restrictShm(p.path)
		p.db, err = openDatabase(p.path, sharedMode, p.Projector)
		if err != nil {
			return err
		}
	}
	var version int
	err = p.db.QueryRowContext(ctx, `SELECT version, cursor, published FROM _projection`).Scan(&version, &p.cursor, &p.published)
	otherVersion := err == nil && version != p.version
	if otherVersion || errors.Is(err, sql.ErrNoRows) || isMismatched(err) {
		return errUnusable
	}
	return err
}

// draft starts a database from nothing, where no reader will find it.
func (f folder) draft(ctx context.Context, of Projector, version int) (p *projection, err error) {
	p = &projection{Projector: of, version: version, folder: f}
	p.path, err = f.newDraft()
	if err != nil {
		return nil, err
	}
	p.db, err = openDatabase(p.path, draftMode, of)
	if err == nil {
		err = p.inTx(ctx, nil, func(tx *sql.Tx) error { return p.init(ctx, tx) })
	}
	if err != nil {
		p.abandon()
		return nil, err
	}
	return p, nil
}

func (p *projection) init(ctx context.Context, tx *sql.Tx) error {
	_, err := tx.ExecContext(ctx, fmt.Sprintf(`
		CREATE TABLE _projection (version INTEGER, cursor TEXT, published INTEGER);
		INSERT INTO _projection VALUES (%d, '', 0)`, p.version))
	if err != nil {
		return err
	}
	return catchPanic(func() error { return p.Init(ctx, tx) })
}

// seal closes a draft, and puts it on disk.
func (p *projection) seal(ctx context.Context) error {
	_, err := p.db.ExecContext(ctx, `PRAGMA journal_mode=wal`)
	if err := errors.Join(err, p.close()); err != nil {
		return err
	}
	return fsx.SyncFile(p.path)
}

// sealAll seals the drafts that have not failed, and leaves in each what stopped it.
func sealAll(ctx context.Context, drafts []*projection) {
	var sealing sync.WaitGroup
	for _, p := range drafts {
		if p.err == nil {
			sealing.Go(func() { p.err = p.seal(ctx) })
		}
	}
	sealing.Wait()
}

// abandon removes a draft, unless it has been installed.
func (p *projection) abandon() {
	_ = p.close()
	_ = os.Remove(p.path)
}

func (p *projection) close() error {
	if p.db == nil {
		return nil
	}
	return p.db.Close()
}

// release gives up an open database. One that has failed is closed even under KeepOpen.
func (p *projection) release(ctx context.Context) error {
	if p.err != nil {
		return p.close()
	}
	return poolOf(ctx).put(p.path, p.db)
}

var readOnly = &sql.TxOptions{ReadOnly: true}

func (p *projection) inTx(ctx context.Context, options *sql.TxOptions, use func(*sql.Tx) error) error {
	tx, err := p.db.BeginTx(ctx, options)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // does nothing after a commit
	if err := use(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// publish lets a Publisher write its files, unless they are up to date.
func (p *projection) publish(ctx context.Context) error {
	publisher, ok := p.Projector.(Publisher)
	if !ok || p.published {
		return nil
	}
	err := p.inTx(ctx, readOnly, func(tx *sql.Tx) error {
		return catchPanic(func() error { return publisher.Publish(ctx, tx, string(p.folder)) })
	})
	if err == nil {
		_, err = p.db.ExecContext(ctx, `UPDATE _projection SET published = 1`)
	}
	return err
}

// catchPanic keeps one projector's panic from the others.
func catchPanic(call func() error) (err error) {
	defer func() {
		if panicked := recover(); panicked != nil {
			err = fmt.Errorf("panic: %v", panicked)
		}
	}()
	return call()
}
