package store

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"time"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/internal/rawjson"
	"github.com/hookledger/hookledger/internal/textio"
	"github.com/hookledger/hookledger/taxonomy"
)

// SessionIndexPath returns the path of the list of sessions.
func (s *Store) SessionIndexPath() string { return s.Path("data", "session_index.jsonl") }

// KeepsSessionIndex reports whether sessions are added to that list.
func (s *Store) KeepsSessionIndex() bool { return !s.options.NoSessionIndex }

// LockSessionIndex takes the lock on the list of sessions.
func (s *Store) LockSessionIndex(ctx context.Context, wait time.Duration) (unlock func(), err error) {
	return fsx.Lock(ctx, s.Path("data", "session_index.lock"), wait)
}

// IndexSession adds the line for a session, given its first session.start.
func (s *Store) IndexSession(e *envelope.HookEventEnvelope) error {
	if !s.KeepsSessionIndex() || e.Purged {
		return nil
	}
	line := []byte{'{'}
	for _, field := range [...][2]string{
		{"session_id", e.SessionID}, {"agent", e.Agent},
		{"platform", e.Routing.Platform}, {"source", e.Routing.Source}, {"model", e.Routing.Model},
		{"captured_at", e.CapturedAt.UTC().Format(envelope.TimeLayout)},
	} {
		line = rawjson.AppendName(line, field[0])
		if field[1] == "" {
			line = append(line, "null"...)
		} else {
			line = rawjson.AppendQuote(line, field[1])
		}
	}
	unlock, err := s.LockSessionIndex(context.Background(), hookWait/2)
	if err != nil {
		return err
	}
	defer unlock()
	if s.SessionIndexIsZeroed() {
		_ = s.ReportLoss(RefOf(e.Agent, e.SessionID)) // else check finds the missing lines
	}
	return fsx.AppendLines(s.SessionIndexPath(), append(line, "}\n"...))
}

// SessionIndexIsZeroed reports whether a power cut has taken the end of the list of sessions.
func (s *Store) SessionIndexIsZeroed() bool {
	f, err := fsx.Open(s.SessionIndexPath(), os.O_RDONLY)
	if err != nil {
		return false
	}
	defer f.Close()
	size, err := f.Seek(0, io.SeekEnd)
	return err == nil && s.KeepsSessionIndex() && fsx.EndsInZero(f, size)
}

// DropEmptySessionIndex removes a list that has no lines, as a power cut may
// leave it, and reports whether there was one.
func (s *Store) DropEmptySessionIndex(ctx context.Context) bool {
	isEmpty := func() bool {
		info, err := os.Stat(s.SessionIndexPath())
		return err == nil && info.Size() == 0
	}
	if !s.KeepsSessionIndex() || !isEmpty() {
		return false
	}
	unlock, err := s.LockSessionIndex(ctx, hookWait)
	if err != nil {
		return false
	}
	defer unlock()
	return isEmpty() && os.Remove(s.SessionIndexPath()) == nil
}

// ListedIn returns the session that a line of the list is for, if the line is whole.
func ListedIn(line []byte) (ref Ref, ok bool) {
	text := string(line)
	if !strings.HasSuffix(text, "\n") || rawjson.Valid(text, 64) != nil {
		return ref, false
	}
	var agent, session string
	for name, value := range rawjson.Members(text) {
		if value[0] == '"' && name == "agent" {
			agent = rawjson.Unquote(value)
		} else if value[0] == '"' && name == "session_id" {
			session = rawjson.Unquote(value)
		}
	}
	return RefOf(agent, session), session != ""
}

// A session's first session.start and its line in the list are two writes. A
// promise, an empty file, is made before the one and removed after the other,
// under the session's lock. Whoever finds it there finishes the job.
func (s *Store) promisePath(ref Ref) string { return s.Path("data", "unlisted", ref.fileName()) }

// On a disk with no room for one more file, the promise is a size on the lock's
// file, which takes none. That is found only by whoever looks at the session.
func (s *Store) promiseListing(ref Ref) {
	if !s.KeepsSessionIndex() {
		return
	}
	if f, err := fsx.Open(s.promisePath(ref), os.O_WRONLY|os.O_CREATE); err == nil {
		_ = f.Close()
	} else {
		_ = os.Truncate(s.SessionPath(ref, lockFile), 1) // the event matters more, and check restores a line that is lost
	}
}

func (s *Store) promisedInLock(ref Ref) bool {
	info, err := os.Stat(s.SessionPath(ref, lockFile))
	return err == nil && info.Size() > 0
}

func (s *Store) dropPromise(ref Ref) (err error) {
	if s.promisedInLock(ref) {
		err = os.Truncate(s.SessionPath(ref, lockFile), 0)
	}
	return errors.Join(err, fsx.Remove(s.promisePath(ref)))
}

// FinishListings keeps every promise that it can, and looks for more in the
// locks of the sessions given. The others stay for next time.
func (s *Store) FinishListings(ctx context.Context, also ...Ref) {
	refs, _ := listFileRefs(s.Path("data", "unlisted"))
	for _, ref := range also {
		if s.promisedInLock(ref) {
			refs = append(refs, ref)
		}
	}
	for _, ref := range refs {
		if unlock, err := s.Lock(ctx, ref, hookWait); err == nil {
			_ = s.FinishListing(ref)
			unlock()
		}
	}
}

// FinishListing adds the line that a killed writer promised, unless it is there
// or the event is not. The caller holds the session's lock. It comes before any
// compression, so the event is in the live file.
func (s *Store) FinishListing(ref Ref) error {
	if _, err := os.Lstat(s.promisePath(ref)); err != nil && !s.promisedInLock(ref) {
		return nil // nothing was promised
	}
	opener, err := s.liveOpener(ref)
	if err == nil && opener != nil {
		var listed bool
		listed, err = s.isListed(ref)
		if err == nil && !listed {
			err = s.IndexSession(opener)
		}
	}
	if err != nil {
		return err
	}
	return s.dropPromise(ref)
}

// liveOpener returns the first session.start in the live file, or nil.
func (s *Store) liveOpener(ref Ref) (opener *envelope.HookEventEnvelope, err error) {
	f, err := fsx.Open(s.SessionPath(ref, LiveFile), os.O_RDWR|os.O_CREATE)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	size, err := f.Seek(0, io.SeekEnd)
	if err == nil {
		size, err = fsx.WholeLines(f, size)
	}
	if err != nil {
		return nil, err
	}
	err = EachHead(io.NewSectionReader(f, 0, size), func(line textio.Line, h *Head) error {
		if opener == nil && h != nil && h.Kind == taxonomy.SessionStart && !h.Purged {
			if e := new(envelope.HookEventEnvelope); e.UnmarshalJSON(line.Text) == nil {
				opener = e
			}
		}
		return nil
	})
	return opener, err
}

// isListedFromLostLine reports whether the list has a line from a session.start that the session has lost.
func (s *Store) isListedFromLostLine(ref Ref) bool {
	if _, _, lost := s.readLost(ref); !lost {
		return false
	}
	listed, _ := s.isListed(ref) // at worst check finds the line twice
	return listed
}

func (s *Store) isListed(ref Ref) (bool, error) {
	content, err := os.ReadFile(s.SessionIndexPath())
	if err != nil && !isMissing(err) {
		return false, err
	}
	for line := range bytes.Lines(content) {
		if listed, ok := ListedIn(line); ok && listed == ref {
			return true, nil
		}
	}
	return false, nil
}
