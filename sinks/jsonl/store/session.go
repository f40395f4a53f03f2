package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/internal/textio"
	"github.com/hookledger/hookledger/taxonomy"
)

// What the key index remembers besides keys: indexes into its meta.
const (
	metaOrigin     = iota // a hash of the origin that metaSeq is for
	metaSize              // the bytes of the live file that are indexed
	metaModTime           // the live file's time when they were
	metaLastOffset        // the start of the last of those lines
	metaLastAnchor
	metaLines    // lines indexed, over all the session's files
	metaSeq      // this origin's highest seq
	metaRunKind  // the kind of the latest event from a hook
	metaRunStart // the first line since which all events from hooks had that kind
	metaStarted  // 1 once there is a session.start
	metaSynced   // 1 once the live file's name is durable
)

// A session is one session's ledger, open under its lock.
type session struct {
	store *Store
	ref   Ref
	file  *os.File
	index *keyIndex
	// indexDeadline, unless zero, is when indexing stops and leaves the rest to the next writer.
	indexDeadline time.Time
	// reindexed says that the index was just made from the file, and so lists no lost line.
	reindexed        bool
	firstLineIsWhole bool
}

var errIndexing = errors.New("the session's key index is still being rebuilt")

func isMissing(err error) bool { return errors.Is(err, fs.ErrNotExist) }

// withSession calls use with the session locked, repaired and fully indexed. The store's
// origin must be known. With a wait below LongWait, indexing is limited to hookIndexTimeout.
func (s *Store) withSession(ctx context.Context, ref Ref, wait time.Duration, use func(*session) error) error {
	unlock, err := s.Lock(ctx, ref, wait)
	if err != nil {
		return err
	}
	defer unlock()
	return s.withLocked(ref, wait, use)
}

// withLocked is withSession for a caller that holds the lock.
func (s *Store) withLocked(ref Ref, wait time.Duration, use func(*session) error) error {
	file, err := fsx.Open(s.SessionPath(ref, LiveFile), os.O_RDWR|os.O_CREATE)
	if err != nil {
		return err
	}
	defer file.Close()
	// Without its file the index works in memory: slowly, but nothing is lost.
	indexFile, _ := fsx.Open(s.IndexPath(ref), os.O_RDWR|os.O_CREATE)
	defer indexFile.Close()

	session := &session{store: s, ref: ref, file: file, index: openKeyIndex(indexFile)}
	if wait < LongWait {
		session.indexDeadline = s.now().Add(hookIndexTimeout)
	}
	if err := session.recover(); err != nil {
		return err
	}
	return use(session)
}

// recover brings the index up to date with the session's files.
func (s *session) recover() error {
	info, err := s.file.Stat()
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return fmt.Errorf("%s: not a regular file", s.file.Name())
	}
	meta := &s.index.meta
	ours := meta[metaOrigin] == xxhash.Sum64String(s.store.origin)
	indexed := int64(meta[metaSize])
	unchanged := ours && indexed == info.Size() && meta[metaModTime] == uint64(info.ModTime().UnixNano())
	if unchanged && !fsx.EndsInZero(s.file, indexed) {
		return nil
	}
	if indexed > info.Size() {
		if err := s.store.noteLostTail(s.ref, info.Size()); err != nil {
			return err
		}
	}
	size, err := s.store.SetFragmentAside(s.ref, s.file, info.Size())
	if err != nil {
		return err
	}
	if size > 0 {
		_ = s.store.FinishListing(s.ref) // a failure is retried later, and must not stop recording
	}
	// A file that only grew needs only its new lines read.
	last := Position{Offset: int64(meta[metaLastOffset]), Anchor: meta[metaLastAnchor]}
	grew := indexed > 0 && indexed < info.Size() && indexed <= size
	if ours && grew && last.ValidIn(s.file) {
		if err := s.indexLive(size); !errors.Is(err, errIndexCorrupt) {
			return err
		}
	}
	return s.reindex(size)
}

// reindex makes the index again from the session's parts and the first size
// bytes of its live file.
func (s *session) reindex(size int64) error {
	s.index.reset()
	s.index.meta[metaOrigin] = xxhash.Sum64String(s.store.origin)
	s.reindexed = true
	parts, err := s.store.Parts(s.ref)
	if err != nil {
		return err
	}
	for _, part := range parts {
		// A part that cannot be read is for check to report. Recording goes on.
		if summary, err := part.Summary(); err == nil {
			s.index.meta[metaLines] = uint64(part.First)
			for _, t := range summary.records {
				if err := s.indexRecord(t); err != nil {
					return err
				}
			}
			s.raiseSeq(s.store.origin, summary.seqs[s.store.origin])
		}
		s.index.meta[metaLines] = uint64(part.End)
	}
	return s.indexLive(size)
}

// indexLive indexes the live file from where the index ends up to size.
func (s *session) indexLive(size int64) error {
	s.raiseSeq(s.store.origin, s.store.lostSeq(s.ref))
	if from := int64(s.index.meta[metaSize]); from < size {
		err := EachHead(io.NewSectionReader(s.file, from, size-from), s.indexExistingLine)
		if err != nil {
			return err
		}
	}
	if size > 0 {
		s.saveIndex()
	}
	return nil
}

// indexExistingLine indexes a line that was read from the live file, and checks the deadline.
func (s *session) indexExistingLine(line textio.Line, h *Head) error {
	if h == nil && HasZeros(s.file, int64(s.index.meta[metaSize])) {
		if err := s.store.NoteLostLines(s.ref); err != nil {
			return err
		}
	}
	if err := s.indexLine(line.Text, line.Size, h); err != nil {
		return err
	}
	checkClock := s.index.meta[metaLines]%256 == 0 && !s.indexDeadline.IsZero()
	if checkClock && s.store.now().After(s.indexDeadline) {
		s.saveIndex()
		return errIndexing
	}
	return nil
}

// indexLine indexes the live file's next line. Its head is nil if it is damaged.
func (s *session) indexLine(text []byte, size int64, h *Head) error {
	meta := &s.index.meta
	meta[metaLastOffset], meta[metaLastAnchor] = meta[metaSize], Anchor(text)
	meta[metaSize] += uint64(size)
	if h == nil {
		return s.indexRecord(lineRecord{})
	}
	s.raiseSeq(h.Origin, h.Seq)
	return s.indexRecord(h.lineRecord())
}

func (s *session) raiseSeq(origin string, seq int64) {
	if origin == s.store.origin && seq > 0 {
		s.index.meta[metaSeq] = max(s.index.meta[metaSeq], uint64(seq))
	}
}

func (s *session) indexRecord(t lineRecord) error {
	meta := &s.index.meta
	line := meta[metaLines]
	meta[metaLines]++
	if t.kind == 0 {
		return nil
	}
	earlier, err := s.index.lookup(t.key)
	if err != nil {
		return err
	}
	if t.fromHook && len(earlier) == 0 && meta[metaRunKind] != uint64(t.kind) {
		meta[metaRunKind], meta[metaRunStart] = uint64(t.kind), line
	}
	if t.kind == kindHash(taxonomy.SessionStart) && t.variant&purgedFlag == 0 {
		meta[metaStarted] = 1
	}
	return s.index.add(t.key, indexEntry{Line: uint32(line), Variant: t.variant, Offset: int64(meta[metaLastOffset])})
}

// saveIndex ignores errors: the next writer repairs an index that is stale or torn.
func (s *session) saveIndex() {
	if info, err := s.file.Stat(); err == nil {
		s.index.meta[metaModTime] = uint64(info.ModTime().UnixNano())
		_ = s.index.save()
	}
}

func (s *session) sync() error {
	if err := s.file.Sync(); err != nil || s.index.meta[metaSynced] == 1 {
		return err
	}
	if err := s.store.syncNames(s.ref); err != nil {
		return err
	}
	if s.index.meta[metaStarted] == 1 {
		_ = fsx.SyncFile(s.store.SessionIndexPath()) // there may be none, and check restores a line that is lost
	}
	s.index.meta[metaSynced] = 1
	s.saveIndex()
	return nil
}
