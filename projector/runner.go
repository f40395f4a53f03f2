package projector

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/sinks"
)

// A Runner keeps projectors up to date with a source. Any number of goroutines
// and processes may use one Dir at once.
//
// A projector that fails or panics stays at its last commit, and does not stop
// the others. The error names it.
type Runner struct {
	// Dir gets a folder for each projector, and must hold nothing else. Runners
	// that share it need the same Source. Where their projectors of one name differ
	// in Version, each builds the other's database again: so unless they are surely
	// those of the program that keeps a home, use a Dir outside that home. A purge
	// does not reach such a Dir; remove it after one.
	Dir string
	// Source gives the events. It is required, even by View.
	Source sinks.Source
	// Projectors must differ in name.
	Projectors []Projector
	// LockTimeout is how long CatchUp waits for another process before it gives
	// ErrBusy. With 0 it waits as long as its context lasts.
	LockTimeout time.Duration

	sourceVersion string // see pinned
}

const forever = time.Duration(math.MaxInt64)

func (r *Runner) lock(ctx context.Context, name string, wait time.Duration) (unlock func(), err error) {
	unlock, err = fsx.Lock(ctx, filepath.Join(r.Dir, name), wait)
	if errors.Is(err, fsx.ErrLocked) {
		err = ErrBusy
	}
	return unlock, err
}

func (r *Runner) folder(p Projector) folder { return folder(filepath.Join(r.Dir, p.Name())) }

// CatchUp applies what is new in the source. A database that is missing,
// corrupt or of another version is built again.
func (r *Runner) CatchUp(ctx context.Context) error {
	if err := r.checkNames(); err != nil {
		return err
	}
	wait := r.LockTimeout
	if wait <= 0 {
		wait = forever
	}
	unlock, err := r.lock(ctx, writeLock, wait)
	if err != nil {
		return err
	}
	defer unlock()
	return r.catchUp(ctx, r.Projectors)
}

// catchUp needs the write lock.
func (r *Runner) catchUp(ctx context.Context, projectors []Projector) error {
	r, err := r.pinned(ctx)
	if err != nil {
		return err
	}
	var errs []error
	var again []Projector
	for _, f := range r.advance(ctx, projectors) {
		if !mustRebuild(f.err) {
			errs = append(errs, f)
		} else if err := r.reset(ctx, f.projector); err != nil {
			errs = append(errs, failure{f.projector, err})
		} else {
			again = append(again, f.projector)
		}
	}
	for _, f := range r.advance(ctx, again) {
		errs = append(errs, f)
	}
	return errors.Join(errs...)
}

// advance feeds and publishes the current databases.
func (r *Runner) advance(ctx context.Context, projectors []Projector) (failures []failure) {
	var open []*projection
	for _, of := range projectors {
		if p, err := r.folder(of).open(ctx, of, r.version(of)); err != nil {
			failures = append(failures, failure{of, err})
		} else {
			open = append(open, p)
		}
	}
	feed(ctx, r.Source, open)
	for _, p := range open {
		if p.err == nil {
			p.err = p.publish(ctx)
		}
		if err := errors.Join(p.err, p.release(ctx)); err != nil {
			failures = append(failures, failure{p.Projector, err})
		}
		p.folder.removeStale(func() bool { return !r.rebuilding(ctx) })
	}
	return failures
}

func (r *Runner) rebuilding(ctx context.Context) bool {
	unlock, err := r.lock(ctx, draftLock, 0)
	if err == nil {
		unlock()
	}
	return err != nil
}

// reset puts an empty database in the place of one that is of no use. Filling it
// in place keeps the work done so far, if a deadline or a kill ends it.
func (r *Runner) reset(ctx context.Context, of Projector) error {
	p, err := r.folder(of).draft(ctx, of, r.version(of))
	if err != nil {
		return err
	}
	defer p.abandon()
	if err := p.seal(ctx); err != nil {
		return err
	}
	return p.folder.install(p.path)
}

// Rebuild projects the whole source from nothing. Until a new database is whole,
// the old one is still read and caught up; if the rebuild fails, it stays.
func (r *Runner) Rebuild(ctx context.Context) error {
	if err := r.checkNames(); err != nil {
		return err
	}
	unlockDrafts, err := r.lock(ctx, draftLock, forever)
	if err != nil {
		return err
	}
	defer unlockDrafts()
	pinned, err := r.pinned(ctx)
	if err != nil {
		return err
	}
	var errs []error
	var drafts []*projection
	for _, of := range r.Projectors {
		if p, err := r.folder(of).draft(ctx, of, pinned.version(of)); err != nil {
			errs = append(errs, failure{of, err})
		} else {
			defer p.abandon()
			drafts = append(drafts, p)
		}
	}
	feed(ctx, pinned.Source, drafts)
	sealAll(ctx, drafts)

	unlock, err := r.lock(ctx, writeLock, forever)
	if err != nil {
		return err
	}
	defer unlock()
	var installed []Projector
	for _, p := range drafts {
		if p.err == nil {
			p.err = p.folder.install(p.path)
		}
		if p.err != nil {
			errs = append(errs, failure{p.Projector, p.err})
			continue
		}
		p.folder.removeStale(func() bool { return true })
		installed = append(installed, p.Projector)
	}
	// The old databases may have got further than the drafts.
	return errors.Join(append(errs, r.catchUp(ctx, installed))...)
}

// View calls read with one unchanging state of a projector's database. It does
// not catch up, and does not wait for whoever does.
//
// If the database is missing, of another version or corrupt, View builds it
// first. As damage may come to light only in read, read can be called twice. The
// transaction ends when read returns.
func (r *Runner) View(ctx context.Context, name string, read func(*sql.Tx) error) error {
	if err := r.checkNames(); err != nil {
		return err
	}
	i := slices.IndexFunc(r.Projectors, func(p Projector) bool { return p.Name() == name })
	if i < 0 {
		return fmt.Errorf("there is no projector %q", name)
	}
	of := r.Projectors[i]
	path, err := r.view(ctx, of, read)
	if !mustRebuild(err) {
		return err
	}
	unlock, err := r.lock(ctx, writeLock, forever)
	if err != nil {
		return err
	}
	defer unlock()
	// Another process may have replaced it during the wait.
	if current, _ := r.folder(of).current(); path != "" && current == path {
		if err := r.reset(ctx, of); err != nil {
			return failure{of, err}
		}
	}
	if err := r.catchUp(ctx, []Projector{of}); err != nil {
		return err
	}
	_, err = r.view(ctx, of, read)
	return err
}

func (r *Runner) view(ctx context.Context, of Projector, read func(*sql.Tx) error) (path string, err error) {
	r, err = r.pinned(ctx)
	if err != nil {
		return "", err
	}
	p, err := r.folder(of).open(ctx, of, r.version(of))
	if err != nil {
		return "", err
	}
	defer func() { _ = p.release(ctx) }() // only read
	p.err = p.inTx(ctx, readOnly, read)
	return p.path, p.err
}

func (r *Runner) checkNames() error {
	for i, p := range r.Projectors {
		name := p.Name()
		if name == "" || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-_") != "" {
			return fmt.Errorf("projector %q: a name takes only lower-case letters, digits, - and _", name)
		}
		if slices.ContainsFunc(r.Projectors[:i], func(other Projector) bool { return other.Name() == name }) {
			return fmt.Errorf("two projectors are named %q", name)
		}
	}
	return nil
}

// A failure is what stopped one projector.
type failure struct {
	projector Projector
	err       error
}

func (f failure) Error() string { return fmt.Sprintf("projector %s: %v", f.projector.Name(), f.err) }
func (f failure) Unwrap() error { return f.err }
