package wiring

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/internal/fsx"
)

// ErrChanged says that a file is no longer as it was when the plan was made.
var ErrChanged = errors.New("something else has changed it meanwhile")

// Apply carries the plan out, and leaves no copy of a host's file anywhere. An
// install with no changes writes nothing.
func (p *Plan) Apply() error {
	j := p.job
	cleanErr := errors.Join(RemoveCopies(j.Home), j.removeTemporaries())
	return errors.Join(p.apply(), cleanErr)
}

func (p *Plan) apply() error {
	j := p.job
	files := j.changes()
	if !p.install {
		if err := p.write(files); err != nil {
			return err
		}
		return j.cleanUp()
	}
	receipts := make([]receipt, len(files))
	for i, f := range files {
		if err := fsx.MkdirAll(filepath.Dir(j.receiptPath(f.path))); err != nil {
			return fmt.Errorf("%w; nothing was changed", err)
		}
		receipts[i] = j.nextReceipt(f)
	}
	if err := p.write(files); err != nil {
		return err
	}
	var saveErr error
	for i, f := range files {
		saveErr = errors.Join(saveErr, receipts[i].save(j.receiptPath(f.path)))
	}
	if saveErr != nil {
		return fmt.Errorf("it is wired, but: %w", saveErr)
	}
	return nil
}

// write changes all the files, or none.
func (p *Plan) write(files []*file) (err error) {
	var written []*file
	for i, f := range files {
		err = f.holds(f.before)
		if err != nil {
			break
		}
		err = write(f.path, f.after, p.job.newMode(f))
		if err != nil {
			break
		}
		written = files[:i+1]
	}
	if err == nil {
		err = p.readBack(files)
	}
	if err == nil {
		return nil
	}
	var undoErr error
	for _, f := range slices.Backward(written) {
		if f.holds(f.after) == nil {
			undoErr = errors.Join(undoErr, write(f.path, f.before, p.job.newMode(f)))
		}
	}
	if undoErr != nil {
		return fmt.Errorf("%w; then %w; that file still has hookledger's change, so fix the cause and try again", err, undoErr)
	}
	return fmt.Errorf("%w; nothing was changed, so fix the cause and try again", err)
}

// newMode is private, but for a project's hook file, which is there to be shared.
func (j *job) newMode(f *file) fs.FileMode {
	if j.Scope == ProjectScope && f.path == j.File {
		return 0o644
	}
	return fsx.FileMode
}

// readBack requires that the disk holds the plan, and that a new one would be empty.
func (p *Plan) readBack(files []*file) error {
	for _, f := range files {
		if err := f.holds(f.after); err != nil {
			return err
		}
	}
	again, err := newJob(p.job.adapter, p.job.Options)
	if err == nil {
		err = again.run(p.install)
	}
	if err == nil && len(again.changes()) > 0 {
		err = fmt.Errorf("%s: what was written does not read back as it was written", again.changes()[0].path)
	}
	return err
}

func (f *file) holds(want content) error {
	got, err := read(f.path)
	if err == nil && got != want {
		return fmt.Errorf("%s: %w", f.path, ErrChanged)
	}
	return err
}

// cleanUp follows an uninstall. It removes the receipts, and the folders that were
// made for us and are now empty.
func (j *job) cleanUp() (err error) {
	for _, f := range j.files {
		r, _ := j.receipt(f.path)
		err = errors.Join(err, fsx.Remove(j.receiptPath(f.path)))
		if !f.changed() || f.after.exists {
			continue
		}
		if f.doc == nil {
			_ = fsx.Remove(f.path) // a link to the shim that has just gone
			if dir := filepath.Dir(f.path); filepath.Base(dir) == adapters.PluginID {
				r.Folders = append(r.Folders, dir)
			}
		}
		for _, dir := range r.Folders {
			_ = syscall.Rmdir(dir) // refused unless it is an empty folder
		}
	}
	return err
}
