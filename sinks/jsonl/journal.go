package jsonl

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/sinks/jsonl/store"
)

// The journal, data/journal, gives the lines of all sessions one order, so that
// a cursor is a single offset and catching up costs only what is new. Its first
// line is a random id. Each later line is a span:
//
//	first end offset anchor agent/folder
//
// Writers only mark their session. Readers turn the marks into spans.

// A span is a run of one session's lines.
type span struct {
	ref  store.Ref
	from store.Position
	end  int64
}

func (s span) line() []byte {
	return fmt.Appendf(nil, "%d %d %d %d %s\n", s.from.Line, s.end, s.from.Offset, s.from.Anchor, s.ref)
}

func parseSpan(text string) (s span, ok bool) {
	f := strings.SplitN(strings.TrimSuffix(text, "\n"), " ", 5)
	if len(f) != 5 || strings.Contains(text, "\x00") {
		return s, false
	}
	var errs [4]error
	s.from.Line, errs[0] = strconv.ParseInt(f[0], 10, 64)
	s.end, errs[1] = strconv.ParseInt(f[1], 10, 64)
	s.from.Offset, errs[2] = strconv.ParseInt(f[2], 10, 64)
	s.from.Anchor, errs[3] = strconv.ParseUint(f[3], 10, 64)
	s.ref.Agent, s.ref.Folder, ok = strings.Cut(f[4], "/")
	return s, ok && errors.Join(errs[:]...) == nil
}

// A journal is the journal open for reading, as far as it went at that moment.
type journal struct {
	file        *os.File
	id          string
	start, size int64
	// gapped says that the method each has met a line that is not a span, as after a power cut.
	gapped bool
}

func (l *Ledger) journalPath() string { return l.store.Path("data", "journal") }

// openJournal fails with fs.ErrNotExist if there is no usable journal.
func (l *Ledger) openJournal() (*journal, error) {
	f, err := fsx.Open(l.journalPath(), os.O_RDONLY)
	if err != nil {
		return nil, err
	}
	j := &journal{file: f, start: 33}
	header := make([]byte, j.start)
	if _, err := io.ReadFull(f, header); err != nil || header[32] != '\n' {
		return nil, errors.Join(fs.ErrNotExist, f.Close())
	}
	j.id = string(header[:32])
	j.size, err = f.Seek(0, io.SeekEnd)
	if err == nil {
		j.size, err = fsx.WholeLines(f, j.size)
	}
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return j, nil
}

// each visits the spans from an offset on, each with its own offset.
func (j *journal) each(offset int64, visit func(s span, at int64) error) error {
	for in := bufio.NewReader(io.NewSectionReader(j.file, offset, j.size-offset)); offset < j.size; {
		text, err := in.ReadString('\n')
		if err != nil {
			return err
		}
		at := offset
		offset += int64(len(text))
		s, ok := parseSpan(text)
		if !ok {
			j.gapped = true
			continue
		}
		if err := visit(s, at); err != nil {
			return err
		}
	}
	return nil
}

// Rescan makes Read deliver any lines that it does not know of because they
// were put into sessions/ by hand, as when a backup is restored. It reads every session.
func (l *Ledger) Rescan(ctx context.Context) error {
	if err := fsx.Remove(l.store.TrustPath()); err != nil {
		return err
	}
	return l.updateJournal(ctx)
}

// updateJournal lists in the journal every line that has been written.
func (l *Ledger) updateJournal(ctx context.Context) error {
	if _, err := os.Stat(l.store.Path()); errors.Is(err, fs.ErrNotExist) {
		return nil // reading creates no home
	}
	if err := l.store.DrainSpool(ctx); err != nil {
		return err
	}
	unlock, err := fsx.Lock(ctx, l.store.Path("data", "journal.lock"), 10*store.LongWait)
	if err != nil {
		return err
	}
	defer unlock()

	refs, listed, err := l.sessionsToList()
	if err != nil || len(refs) == 0 && listed == nil {
		return err
	}
	// Marks are removed before the journal is synced, so a crash from here on
	// must lead to a look at every session.
	if err := fsx.Remove(l.store.TrustPath()); err != nil {
		return err
	}
	complete, err := l.listSessions(ctx, refs, listed)
	if err != nil {
		return err
	}
	if err := fsx.SyncFile(l.journalPath()); err != nil || !complete {
		return err
	}
	return l.trustJournal()
}

// trustJournal notes that the journal is complete, and at what size.
func (l *Ledger) trustJournal() error {
	info, err := os.Stat(l.journalPath())
	if err != nil {
		return err
	}
	f, err := fsx.Open(l.store.TrustPath(), os.O_WRONLY|os.O_CREATE)
	if err != nil {
		return err
	}
	_, _ = fmt.Fprint(f, info.Size()) // without it, the next reader looks at every session
	return f.Close()
}

// trustedSize returns the size that trustJournal noted, or 0.
func (l *Ledger) trustedSize() int64 {
	content, _ := os.ReadFile(l.store.TrustPath()) // it is missing while the journal is not trusted
	size, _ := strconv.ParseInt(string(content), 10, 64)
	return size
}

// sessionsToList returns the marked sessions. If the marks cannot be trusted it
// returns all sessions, and how many lines of each the journal lists.
func (l *Ledger) sessionsToList() (refs []store.Ref, listed map[store.Ref]int64, err error) {
	listed = map[store.Ref]int64{}
	j, err := l.openJournal()
	if errors.Is(err, fs.ErrNotExist) {
		err = fsx.WriteFile(l.journalPath(), []byte(store.RandomID()+"\n"))
	} else if err == nil {
		defer j.file.Close()
		trustedSize := l.trustedSize()
		if trustedSize == j.size {
			refs, err = l.store.Marked()
			return refs, nil, err
		}
		if err := l.repairJournal(j, trustedSize); err != nil {
			return nil, nil, err
		}
		err = j.each(j.start, func(s span, _ int64) error {
			if s.from.Line <= listed[s.ref] { // else there is a gap, to be listed again
				listed[s.ref] = s.end
			}
			return nil
		})
	}
	if err != nil {
		return nil, nil, err
	}
	refs, err = l.store.Sessions()
	if err == nil {
		refs, err = l.withoutListed(refs, listed)
	}
	return refs, listed, err
}

// withoutListed leaves out the sessions that have no mark, and just the lines that are listed.
// It needs no lock: a writer that comes later leaves a mark.
func (l *Ledger) withoutListed(refs []store.Ref, listed map[store.Ref]int64) (rest []store.Ref, err error) {
	marked, err := l.store.Marked()
	isMarked := make(map[store.Ref]bool, len(marked))
	for _, ref := range marked {
		isMarked[ref] = true
	}
	isListed := make([]bool, len(refs))
	var counters errgroup.Group
	counters.SetLimit(sessionsAtOnce)
	for i, ref := range refs {
		if listed[ref] > 0 && !isMarked[ref] {
			counters.Go(func() error {
				isListed[i] = l.hasLines(ref, listed[ref])
				return nil
			})
		}
	}
	err = errors.Join(err, counters.Wait())
	for i, ref := range refs {
		if !isListed[i] {
			rest = append(rest, ref)
		}
	}
	return rest, err
}

// hasLines reports whether a session can be read, and has exactly so many lines.
func (l *Ledger) hasLines(ref store.Ref, lines int64) bool {
	s, err := l.snapshot(ref)
	if err != nil {
		return false
	}
	defer s.close()
	count, err := s.count(store.Position{})
	return err == nil && count == lines && s.withFragment() == nil
}

// sessionsAtOnce is how many are listed at a time. Much of that is waiting for the disk.
const sessionsAtOnce = 8

// listSessions adds sessions' new lines to the journal, in the order of refs. It reports
// whether the journal and the marks now cover every line.
func (l *Ledger) listSessions(ctx context.Context, refs []store.Ref, listed map[store.Ref]int64) (complete bool, err error) {
	listers, ctx := errgroup.WithContext(ctx)
	listers.SetLimit(sessionsAtOnce)
	complete = true
	previous := make(chan struct{}) // closed once the session before is listed
	close(previous)
	for _, ref := range refs {
		// The locks are taken in order, so that none is held during the wait for another.
		unlock, err := l.lockToList(ctx, ref)
		switch {
		case errors.Is(err, errGone):
			continue
		case errors.Is(err, fsx.ErrLocked):
			complete = complete && listed == nil // otherwise its mark stays for next time
			continue
		case err != nil:
			return false, cmp.Or(listers.Wait(), err)
		}
		turn, done := previous, make(chan struct{})
		previous = done
		listers.Go(func() error {
			defer close(done)
			defer unlock()
			lines, marked, err := l.unlisted(ref, listed)
			<-turn
			if err == nil && lines.end > lines.from.Line {
				err = fsx.AppendLines(l.journalPath(), lines.line())
			}
			if err != nil || !marked {
				return err
			}
			return l.store.Unmark(ref)
		})
	}
	return complete, listers.Wait()
}

// errGone says that a marked session has no folder.
var errGone = errors.New("the session is gone")

// lockToList takes a session's lock, which would create the folder of one that is gone.
func (l *Ledger) lockToList(ctx context.Context, ref store.Ref) (unlock func(), err error) {
	if _, err := os.Stat(l.store.SessionPath(ref)); errors.Is(err, fs.ErrNotExist) {
		return nil, cmp.Or(l.store.Unmark(ref), errGone)
	}
	return l.store.Lock(ctx, ref, time.Second)
}

// unlisted returns the lines of a locked session that the journal lacks, and syncs them.
func (l *Ledger) unlisted(ref store.Ref, listed map[store.Ref]int64) (lines span, marked bool, err error) {
	_ = l.store.FinishListing(ref) // a failure is retried later, and must not stop reading
	from, marked := l.store.Mark(ref)
	if listed != nil && (!marked || listed[ref] < from.Line) {
		from = store.Position{Line: listed[ref]}
	}
	s, err := l.snapshot(ref)
	if err != nil {
		return span{}, false, err
	}
	defer s.close()
	if last := s.withFragment(); last != nil && (marked || store.HasZeros(last.file, last.size)) {
		_ = l.cleanUpAfterKill(ref) // its writer was killed, and there may never be another
		marked = true               // as it may be now
	}
	end, err := s.count(from)
	if err != nil {
		return span{}, false, err
	}
	if end < from.Line { // it was cut by hand
		from = store.Position{}
	}
	if end > from.Line {
		// No reader may be given a line that a power cut can still take back.
		_ = fsx.SyncFile(l.store.SessionPath(ref, store.LiveFile)) // there may be only parts, which are synced
	}
	return span{ref, from, end}, marked, nil
}
