package rescue

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/taxonomy"
)

// An Action is what a restore does with one file.
type Action string

// The actions.
const (
	Create    Action = "create"
	Overwrite Action = "overwrite"
	Unchanged Action = "unchanged"
	Refuse    Action = "refuse"
)

// ErrNotInGit says that a committed file cannot be taken from git as it was: its repository has gone, or converts it.
var ErrNotInGit = errors.New("it was as committed, so it was not copied; get it from git")

// Why else a file is not restored.
var (
	errDamaged     = errors.New("its copy is damaged or missing")
	errExcluded    = errors.New("exclude_paths covers it, so what is there now cannot be kept; move that away first")
	errInsideOfGit = errors.New("it is part of a repository that is there now, which a restore only adds to")
)

// A Step is the restoring of one file.
type Step struct {
	Version
	Action Action
	// Err says why the action is Refuse.
	Err error

	committed string // the content, if it is git's
}

// Writes reports whether the step changes its file.
func (step *Step) Writes() bool { return step.Action == Create || step.Action == Overwrite }

// Plan says what restoring the versions would do, and changes nothing.
func (k *Keeper) Plan(ctx context.Context, versions History) []Step {
	steps := make([]Step, len(versions))
	committed := k.readCommitted(ctx, versions)
	for i, v := range versions {
		step := &steps[i]
		step.Version = v
		step.Action, step.Err = k.plan(ctx, step, committed)
		step.settle(step.Err)
	}
	return steps
}

func (k *Keeper) plan(ctx context.Context, step *Step, committed map[string]string) (Action, error) {
	if err := checkFolder(filepath.Dir(step.Path)); err != nil {
		return "", err
	}
	if step.InGit {
		if err := step.takeFromGit(ctx, committed); err != nil {
			return "", err
		}
	}
	if step.isCurrent() {
		return Unchanged, nil
	}
	if err := step.WriteContent(ctx, io.Discard); err != nil {
		return "", err
	}
	info, err := os.Lstat(step.Path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return Create, nil
	case err != nil:
		return "", err
	case !isFileOrLink(info.Mode()) || step.Mode.IsDir():
		return "", errors.New("something of another kind is in its place; move that away first")
	case k.excludes(step.Path):
		return "", errExcluded
	case isInGitDir(step.Path) && step.Deleted:
		return "", errInsideOfGit
	}
	return Overwrite, nil
}

// checkFolder refuses a folder that a link now leads away from, or in whose place a file now is.
func checkFolder(dir string) error {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		info, err := os.Lstat(dir)
		switch {
		case err != nil:
		case info.Mode().Type() == fs.ModeSymlink:
			return fmt.Errorf("%s is now a symbolic link; move it away first", dir)
		case info.Mode().IsRegular():
			return fmt.Errorf("%s is now a file; move it away first", dir)
		}
	}
	return nil
}

// readCommitted returns the content of the versions that git has, by blob. It starts git once for each checkout.
func (k *Keeper) readCommitted(ctx context.Context, versions History) map[string]string {
	tops := map[string]string{}  // by folder
	ids := map[string][]string{} // by top
	for _, v := range versions.Where(func(v Version) bool { return v.InGit }) {
		dir := filepath.Dir(v.Path)
		if _, known := tops[dir]; !known {
			tops[dir] = normalize.Locate(normalize.LocalFiles{}, dir).Worktree
		}
		ids[tops[dir]] = append(ids[tops[dir]], v.Hash)
	}
	delete(ids, "") // their repository has gone
	committed := map[string]string{}
	for top := range ids {
		maps.Copy(committed, newGit(&checkout{top: top}, k.Getenv, "").blobs(ctx, ids[top]...))
	}
	return committed
}

// takeFromGit gives a step its content, and makes its hash that of a copy.
func (step *Step) takeFromGit(ctx context.Context, committed map[string]string) (err error) {
	content, found := committed[step.Hash]
	isConverted := int64(len(content)) != step.Size // by a filter, or in its line endings
	if !found || isConverted {
		return ErrNotInGit
	}
	step.committed = content
	step.Hash, _, err = copyHashed(ctx, io.Discard, inMemory(content))
	return err
}

// isCurrent reports whether the file is now as the copy has it.
func (c Copy) isCurrent() bool {
	info, err := os.Lstat(c.Path)
	if err != nil || c.Mode.IsDir() {
		return err == nil && info.IsDir()
	}
	content, err := openContent(c.Path, info.Mode())
	if err != nil {
		return false
	}
	defer content.Close()
	if info.Mode() != c.Mode || info.Mode().IsRegular() && info.Size() != c.Size {
		return false
	}
	hash, _, err := copyHashed(context.Background(), io.Discard, content)
	return err == nil && hash == c.Hash
}

// WriteContent writes what the step would restore, which for a link is its target. It fails if that is not exact.
func (step *Step) WriteContent(ctx context.Context, w io.Writer) error {
	if !step.InGit {
		return step.WriteCopy(ctx, w)
	}
	_, err := io.WriteString(w, step.committed)
	return err
}

// Restore carries out a plan. It first keeps all that it would overwrite, and changes nothing if it
// cannot. A step that then fails becomes a refusal, and the others go on.
func (k *Keeper) Restore(ctx context.Context, steps []Step, now time.Time) error {
	if err := k.keepOverwritten(ctx, steps, now); err != nil {
		return fmt.Errorf("keep what would be overwritten: %w; nothing was restored", err)
	}
	var files []*Step
	for i := range steps {
		step := &steps[i]
		if !step.Writes() {
			continue
		}
		step.settle(step.prepare(ctx))
		if step.Writes() && step.Mode.IsRegular() {
			files = append(files, step)
		}
	}
	// Each file waits for the disk, which takes many such requests at a time.
	var group errgroup.Group
	group.SetLimit(32)
	for _, step := range files {
		group.Go(func() error {
			step.settle(fsx.Replace(step.Path, step.Mode, func(w io.Writer) error { return step.WriteContent(ctx, w) }))
			return nil
		})
	}
	return group.Wait()
}

// settle makes a refusal of a step that has failed.
func (step *Step) settle(err error) {
	if err != nil {
		step.Action, step.Err = Refuse, err
	}
}

// keepOverwritten looks at the files again, since the user may have taken a while over the plan.
func (k *Keeper) keepOverwritten(ctx context.Context, steps []Step, now time.Time) error {
	record := &Call{KeptAt: now, Home: k.Home, Agent: taxonomy.Product, SessionID: RestoreSession, Command: "hookledger restore"}
	var files []*file
	for _, step := range steps {
		info, err := os.Lstat(step.Path)
		if err == nil && step.Writes() && !info.IsDir() {
			files = append(files, &file{Copy: Copy{Path: step.Path, Mode: info.Mode(), Size: info.Size()}})
			record.Project = step.Call.Project
		}
	}
	if len(files) == 0 {
		return nil
	}
	return k.Store.save(ctx, record, files, func(*file, error) bool { return true })
}

// RestoreSession is the session of the copies that a restore makes.
const RestoreSession = "restore"

// prepare does all of a step but write a regular file.
func (step *Step) prepare(ctx context.Context) error {
	dir := filepath.Dir(step.Path)
	if err := checkFolder(dir); err != nil { // an earlier step may have restored a link
		return err
	}
	if err := step.Call.makeFolder(dir); err != nil {
		return err
	}
	switch step.Mode.Type() {
	case fs.ModeDir:
		return step.Call.makeFolder(step.Path)
	case fs.ModeSymlink:
		return step.applyLink(ctx)
	}
	return nil
}

func (step *Step) applyLink(ctx context.Context) error {
	var target strings.Builder
	if err := step.WriteContent(ctx, &target); err != nil {
		return err
	}
	temp := filepath.Join(filepath.Dir(step.Path), strings.Replace(fsx.TempPattern, "*", randomName(), 1))
	if err := os.Symlink(target.String(), temp); err != nil {
		return err
	}
	if err := fsx.Rename(temp, step.Path); err != nil {
		return errors.Join(err, os.Remove(temp))
	}
	return nil
}

// makeFolder makes a folder and those above it, with the modes that they had if the call deleted them.
func (c *Call) makeFolder(dir string) error {
	if !fsx.IsMissing(dir) {
		return nil
	}
	if err := c.makeFolder(filepath.Dir(dir)); err != nil {
		return err
	}
	for _, folder := range c.Folders {
		if folder.Path == dir {
			mode := folder.Mode | fsx.DirMode // the owner must be able to fill it
			return errors.Join(os.Mkdir(dir, fsx.DirMode), os.Chmod(dir, mode))
		}
	}
	return os.Mkdir(dir, fs.ModePerm)
}
