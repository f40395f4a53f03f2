package store

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/internal/textio"
	"github.com/hookledger/hookledger/taxonomy"
)

// A session's first session.start and its line in the list are two writes. A pending
// marker is made before the first and removed after the second, under the session's
// lock. Whoever finds the marker adds the line. The marker is an empty file, unless the
// event goes into a compressed part, which a hook cannot read: then it holds the line.

func (s *Store) pendingPath(ref Ref) string { return s.Path("data", "unlisted", ref.fileName()) }

// markListingPending makes the pending marker. On a full disk it gives the lock file a size
// instead, which takes no space, but is found only by whoever opens that session.
func (s *Store) markListingPending(ref Ref) {
	if !s.KeepsSessionIndex() {
		return
	}
	if f, err := fsx.Open(s.pendingPath(ref), os.O_WRONLY|os.O_CREATE); err == nil {
		_ = f.Close()
	} else {
		_ = os.Truncate(s.SessionPath(ref, lockFile), 1) // the event matters more, and check restores a line that is lost
	}
}

// markPartUnlisted makes the pending marker for a session that begins with a part.
func (s *Store) markPartUnlisted(ref Ref, firstStart *envelope.HookEventEnvelope) {
	if !s.KeepsSessionIndex() || firstStart.Purged {
		return
	}
	if f, err := fsx.Open(s.pendingPath(ref), os.O_WRONLY|os.O_CREATE|os.O_TRUNC); err == nil {
		_, _ = f.Write(listingOf(firstStart)) // check restores a line that is lost
		_ = f.Close()
	}
}

// listPending adds the line for a first session.start, if one has just been stored.
func (s *Store) listPending(ref Ref, firstStart *envelope.HookEventEnvelope) {
	if firstStart != nil && s.IndexSession(firstStart) == nil {
		_ = s.clearPending(ref) // if it stays, FinishListing finds the line and adds no second one
	}
}

func (s *Store) pendingInLock(ref Ref) bool {
	info, err := os.Stat(s.SessionPath(ref, lockFile))
	return err == nil && info.Size() > 0
}

func (s *Store) clearPending(ref Ref) (err error) {
	if s.pendingInLock(ref) {
		err = os.Truncate(s.SessionPath(ref, lockFile), 0)
	}
	return errors.Join(err, fsx.Remove(s.pendingPath(ref)))
}

// FinishListings calls FinishListing for each session that has a pending marker. It looks
// for markers in the lock files of the sessions given, too. A failure is retried next time.
func (s *Store) FinishListings(ctx context.Context, also ...Ref) {
	refs, _ := listFileRefs(s.Path("data", "unlisted"))
	for _, ref := range also {
		if s.pendingInLock(ref) {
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

// FinishListing adds the line that a killed writer left pending, unless it is there
// or the event is not. The caller holds the session's lock.
func (s *Store) FinishListing(ref Ref) error {
	if !fsx.HasEntry(s.pendingPath(ref)) && !s.pendingInLock(ref) {
		return nil // nothing is pending
	}
	line, err := s.pendingListing(ref)
	if err != nil {
		return err
	}
	if line != nil && s.KeepsSessionIndex() {
		if err := s.listOnce(ref, line); err != nil {
			return err
		}
	}
	return s.clearPending(ref)
}

// pendingListing returns the line of a session that has a marker, or nil if its start was not stored.
func (s *Store) pendingListing(ref Ref) ([]byte, error) {
	held, _ := os.ReadFile(s.pendingPath(ref)) // the marker may be in the lock file
	if _, isWhole := ListedIn(held); isWhole {
		parts, err := s.Parts(ref)
		if err != nil || len(parts) > 0 {
			return held, err
		}
	}
	// FinishListing comes before any later compression.
	firstStart, err := s.firstStartInLive(ref)
	if firstStart == nil || err != nil {
		return nil, err
	}
	return listingOf(firstStart), nil
}

func (s *Store) listOnce(ref Ref, line []byte) error {
	listed, err := s.isListed(ref)
	if err != nil || listed {
		return err
	}
	return s.addListing(ref, line)
}

// firstStartInLive returns the first session.start in the live file, or nil.
func (s *Store) firstStartInLive(ref Ref) (firstStart *envelope.HookEventEnvelope, err error) {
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
		isStart := h != nil && h.Kind == taxonomy.SessionStart && !h.Purged
		if firstStart == nil && isStart {
			if e := new(envelope.HookEventEnvelope); e.UnmarshalJSON(line.Text) == nil {
				firstStart = e
			}
		}
		return nil
	})
	return firstStart, err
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
