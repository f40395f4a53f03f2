package rescue

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/veto"
)

// What one call may have kept.
const (
	MaxCall = 256_000_000
	MaxTime = 2 * time.Second
	// MaxIgnored is the size of the largest ignored file that is kept when a call names it.
	MaxIgnored = 1 << 20
	// A folder outside any repository that a call only may overwrite is kept up to these.
	MaxPrecautionEntries = 1000
	MaxPrecautionSize    = 32_000_000
)

// grace is the time to write the record once copying has been stopped.
const grace = 200 * time.Millisecond

// A Keeper copies what one firing's call would destroy.
type Keeper struct {
	Store Store
	// Home is the hookledger home, and UserHome the user's own folder.
	Home, UserHome string
	Getenv         func(string) string
	// Ledger is the folder of the recorded events, without links. It is never copied, so a call that destroys it is denied.
	Ledger string
	// Excluded, which may be nil, reports whether a file or folder must not be copied.
	Excluded func(path string) bool
	// Deadline, if set, is when the host must have its answer, even if MaxTime has not passed.
	Deadline time.Time
	// Report, which may be nil, is told why files were not kept although the call goes ahead.
	Report func(error)

	kept *Call
}

func (k *Keeper) excludes(path string) bool { return k.Excluded != nil && k.Excluded(path) }

// Keep implements hookledger.Options.Keep.
func (k *Keeper) Keep(call *adapters.Occurrence, place normalize.Place, losses []veto.Loss, permitted bool) error {
	deadline := time.Now().Add(MaxTime)
	if !k.Deadline.IsZero() && k.Deadline.Add(-grace).Before(deadline) {
		deadline = k.Deadline.Add(-grace)
	}
	ctx, cancel := context.WithDeadline(context.Background(), deadline)
	defer cancel()

	// A disk that hangs does not heed ctx, and the host must be answered all the same.
	done := make(chan attempt, 1)
	go func() {
		defer func() {
			if panicked := recover(); panicked != nil {
				done <- attempt{err: fmt.Errorf("panic: %v", panicked)}
			}
		}()
		done <- k.try(ctx, call, place, losses, permitted)
	}()
	var result attempt
	select {
	case result = <-done:
	case <-time.After(time.Until(deadline) + grace):
		result = attempt{err: errTooSlow, denies: !permitted && slices.ContainsFunc(losses, mustBeKept)}
	}

	k.kept = result.kept
	if result.denies && slices.ContainsFunc(losses, isUnknownDelete) {
		return fmt.Errorf("%w. %s", result.err, nameTheTargets)
	}
	if result.denies {
		return result.err
	}
	if result.err != nil && k.Report != nil {
		k.Report(fmt.Errorf("a call went ahead although not all was kept: %w", result.err))
	}
	return nil
}

// mustBeKept is false where a command only may overwrite something, which is too common to deny.
func mustBeKept(loss veto.Loss) bool { return loss.Deleted || !loss.Unknown }

func isUnknownDelete(loss veto.Loss) bool { return loss.Deleted && loss.Unknown }

// Describe adds to the record what the call's event says of it. The command is stored
// in no other way, so that it is redacted, and withheld wherever the event's is.
func (k *Keeper) Describe(e *envelope.HookEventEnvelope) error {
	if k.kept == nil || e == nil {
		return nil
	}
	more := Call{Key: e.IdempotencyKey, Command: textx.Clip(e.Data.Tool.Command, 4<<10), Project: e.Project}
	err := appendTo(k.kept.recordPath(), 0, more.encode())
	if errors.Is(err, fs.ErrNotExist) {
		return nil // it has just been purged
	}
	return err
}

// An attempt is how keeping went.
type attempt struct {
	kept   *Call
	err    error // why something was not kept
	denies bool  // the call must not run because of it
}

func (k *Keeper) try(ctx context.Context, call *adapters.Occurrence, place normalize.Place, losses []veto.Loss, permitted bool) attempt {
	s := newSurvey(k, call.Cwd, place, losses)
	s.stopsAtLimit = !permitted
	surveyErr := s.run(ctx)
	if surveyErr != nil && !permitted && slices.ContainsFunc(losses, mustBeKept) {
		return attempt{err: explain(surveyErr), denies: true}
	}
	files, sizeErr := withinLimit(s.files)
	if len(files)+len(s.committed) == 0 {
		return attempt{err: explain(cmp.Or(surveyErr, sizeErr))}
	}

	record := &Call{
		KeptAt: time.Now(), Home: k.Home, Project: place.Project, Committed: s.committed,
		Agent: call.Agent, SessionID: cmp.Or(call.SessionID, envelope.UnknownSession), TurnID: call.TurnID,
		CallID: call.Data.Tool.CallID, Tool: call.Data.Tool.Name,
	}
	var result attempt
	result.err = k.Store.Outside(place.Worktree).save(ctx, record, files, func(f *file, err error) bool {
		tooSlow := errors.Is(err, context.DeadlineExceeded)
		if f.required && !permitted {
			result.denies = result.denies || f.Deleted || tooSlow
		}
		return result.denies
	})
	if record.name != "" {
		result.kept = record
	}
	result.err = explain(cmp.Or(result.err, surveyErr, sizeErr))
	return result
}

// withinLimit returns the files that fit in MaxCall. If not all do, those that are required come first, and then the small.
func withinLimit(files []*file) ([]*file, error) {
	if totalSize(files) <= MaxCall {
		return files, nil
	}
	tooLarge := errTooLarge(files)
	rank := func(f *file) int64 {
		if f.required {
			return f.Size
		}
		return f.Size + MaxCall
	}
	slices.SortStableFunc(files, func(a, b *file) int { return cmp.Compare(rank(a), rank(b)) })
	var fitting []*file
	var total int64
	for _, f := range files {
		if total+f.Size <= MaxCall {
			total += f.Size
			fitting = append(fitting, f)
		}
	}
	return fitting, tooLarge
}

func totalSize(files []*file) (total int64) {
	for _, f := range files {
		total += f.Size
	}
	return total
}

// save copies files and writes their record. isFatal is told of each file that was not kept,
// and if it returns true no record is written. The error is that file's, or else the first one's.
func (s Store) save(ctx context.Context, record *Call, files []*file, isFatal func(*file, error) bool) error {
	failAll := func(err error) error {
		for _, f := range files {
			isFatal(f, err)
		}
		return err
	}
	unlock, err := s.begin(ctx, record, files)
	if err != nil {
		return failAll(err)
	}
	defer unlock()

	var firstErr error
	for i, err := range copyAll(ctx, s.Dir(), files) {
		switch {
		case err == nil:
			record.Copies = append(record.Copies, files[i].Copy)
		case errors.Is(err, errGone):
		case isFatal(files[i], err):
			return err
		default:
			firstErr = cmp.Or(firstErr, err)
		}
	}
	record.Folders = deletedFolders(files)
	if err := record.create(s.Dir()); err != nil {
		record.name = ""
		return failAll(err)
	}
	return firstErr
}

// begin keeps sweeps away, and notes the space that is about to be used. That comes first,
// so that the objects of a call that is cut short lapse too.
func (s Store) begin(ctx context.Context, record *Call, files []*file) (unlock func(), err error) {
	if s.Dir() == "" {
		return nil, errNoCache
	}
	unlock, err = fsx.LockShared(ctx, lockPath(s.Dir()), time.Minute)
	if err != nil {
		return nil, err
	}
	bytes := recordSize(len(files) + len(record.Committed))
	for _, f := range files {
		bytes += onDisk(f.Size)
	}
	if err := appendTo(usagePath(s.Dir()), os.O_CREATE, usageLine(record.KeptAt, bytes)); err != nil {
		unlock()
		return nil, err
	}
	return unlock, nil
}

// copyAll stores the files' content and fills in their hashes. It returns an error, or nil, for each.
func copyAll(ctx context.Context, dir string, files []*file) []error {
	if len(files) == 1 {
		return []error{files[0].copyTo(ctx, dir)}
	}
	errs := make([]error, len(files))
	var group errgroup.Group
	group.SetLimit(4)
	for i, f := range files {
		group.Go(func() error {
			errs[i] = f.copyTo(ctx, dir)
			return nil
		})
	}
	_ = group.Wait() // errs has them
	return errs
}

var errGone = errors.New("the file is gone")

func (f *file) copyTo(ctx context.Context, dir string) (err error) {
	if f.Mode.IsDir() || ctx.Err() != nil {
		return ctx.Err()
	}
	var content io.ReadSeekCloser = inMemory(f.stagedContent)
	if !f.Staged {
		content, err = openContent(f.Path, f.Mode)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return errGone
	}
	if err != nil {
		return &unreadableError{err}
	}
	defer content.Close()
	f.Hash, f.Size, err = putObject(ctx, dir, content)
	return err
}

// deletedFolders returns the folders above the files that go with them.
func deletedFolders(files []*file) (folders []Copy) {
	seen := map[string]bool{}
	for _, f := range files {
		for dir := filepath.Dir(f.Path); isWithin(dir, f.deletedWith) && !seen[dir]; dir = filepath.Dir(dir) {
			seen[dir] = true
			if info, err := os.Lstat(dir); err == nil {
				folders = append(folders, Copy{Path: dir, Mode: info.Mode()})
			}
		}
	}
	return folders
}
