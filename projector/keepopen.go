package projector

import (
	"context"
	"database/sql"
	"errors"
	"sync"
)

// KeepOpen returns a context under which Runners leave their databases open until
// release is called. Opening one costs more than most queries. Release soon: an
// open file keeps what a purge has erased, and on Windows cannot be removed.
func KeepOpen(ctx context.Context) (keeping context.Context, release func() error) {
	if poolOf(ctx) != nil {
		return ctx, func() error { return nil } // the outer call releases them
	}
	p := &pool{idle: map[string]*sql.DB{}}
	return context.WithValue(ctx, poolKey{}, p), p.release
}

type poolKey struct{}

// A pool holds the open databases that nobody is using, by path. A nil pool holds none.
type pool struct {
	mutex sync.Mutex
	idle  map[string]*sql.DB // nil once released
}

func poolOf(ctx context.Context) *pool {
	p, _ := ctx.Value(poolKey{}).(*pool)
	return p
}

// take returns nil if the database is not in the pool.
func (p *pool) take(path string) *sql.DB {
	if p == nil {
		return nil
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	db := p.idle[path]
	delete(p.idle, path)
	return db
}

// put keeps a database, or else closes it.
func (p *pool) put(path string, db *sql.DB) error {
	if p == nil {
		return db.Close()
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.idle == nil || p.idle[path] != nil {
		return db.Close()
	}
	p.idle[path] = db
	return nil
}

// closeIdle empties the pool.
func (p *pool) closeIdle() (err error) {
	if p == nil {
		return nil
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for path, db := range p.idle {
		err = errors.Join(err, db.Close())
		delete(p.idle, path)
	}
	return err
}

func (p *pool) release() error {
	p.mutex.Lock()
	last := pool{idle: p.idle}
	p.idle = nil
	p.mutex.Unlock()
	return last.closeIdle()
}
