package store

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/hookledger/hookledger/internal/fsx"
)

// A power cut can leave zeros in the place of what was not synced, or cut it
// off. The file may keep its size and time, and the key index may still list the
// lost lines. No line holds a zero byte, since JSON escapes it.

const (
	// lostFile is in the folder of a session that has lost lines. It holds the highest
	// seq that one may have had, a newline, and what PurgedFile held at the first loss.
	lostFile = "lost"
	// PurgedFile is in a session's folder, and changes with every purge.
	PurgedFile = "purged"
	// shortestLine is less than the required fields of an envelope take.
	shortestLine = 200
)

// HasZeros reports whether the line at an offset, or the newline before it, has lost any bytes.
func HasZeros(file io.ReaderAt, offset int64) bool {
	var buffer [4 << 10]byte
	for at := max(offset-1, 0); ; at += int64(len(buffer)) {
		n, err := file.ReadAt(buffer[:], at)
		chunk := buffer[:n]
		if at < offset {
			chunk = bytes.TrimPrefix(chunk, []byte("\n"))
		}
		text, _, ended := bytes.Cut(chunk, []byte("\n"))
		if bytes.IndexByte(text, 0) >= 0 {
			return true
		}
		if ended || err != nil {
			return false
		}
	}
}

func (s *Store) lossPath(ref Ref) string { return s.Path("state", "lost", ref.fileName()) }

// ReportLoss records that a session has lost lines, which readers may already have seen.
func (s *Store) ReportLoss(ref Ref) error { return fsx.Update(s.lossPath(ref), nil) }

// Losses lists the sessions for which a loss is reported.
func (s *Store) Losses() ([]Ref, error) { return listFileRefs(s.Path("state", "lost")) }

// DismissLoss removes the report of a loss.
func (s *Store) DismissLoss(ref Ref) error { return fsx.Remove(s.lossPath(ref)) }

// NoteLostLines records a loss and makes readers read the whole session again, since
// its line numbers change. The caller holds the lock.
func (s *Store) NoteLostLines(ref Ref) error { return s.noteLoss(ref, 0) }

func (s *Store) noteLoss(ref Ref, highestSeq int64) error {
	earlierSeq, purge, lost := s.readLost(ref)
	if !lost {
		purge = s.readPurged(ref)
	}
	err := fsx.Update(s.SessionPath(ref, lostFile), fmt.Appendf(nil, "%d\n%s", max(highestSeq, earlierSeq), purge))
	return errors.Join(err, s.MarkAll(ref), s.ReportLoss(ref))
}

// noteLostTail also keeps the lost lines' seqs from being given out again, so
// that a backup puts them back in their place. size is the live file's, with its
// zeros. The caller holds the lock.
func (s *Store) noteLostTail(ref Ref, size int64) error {
	indexFile, _ := fsx.Open(s.IndexPath(ref), os.O_RDONLY) // without it the index is empty
	defer indexFile.Close()
	meta := openKeyIndex(indexFile).meta
	highest := int64(meta[metaSeq])
	if meta[metaLines] == 0 {
		parts, err := s.Parts(ref)
		if err != nil {
			return err
		}
		highest = s.lostSeq(ref)
		if len(parts) > 0 {
			highest += parts[len(parts)-1].End
		}
	}
	unindexed := max(size-int64(meta[metaSize]), 0)
	if err := s.noteLoss(ref, highest+unindexed/shortestLine); err != nil {
		return err
	}
	_ = os.Truncate(s.IndexPath(ref), 0) // else the next writer notes the loss once more
	return nil
}

func (s *Store) readLost(ref Ref) (seq int64, purge string, lost bool) {
	content, err := fsx.ReadSmall(s.SessionPath(ref, lostFile), 1<<10)
	digits, purge, _ := strings.Cut(string(content), "\n")
	seq, _ = strconv.ParseInt(digits, 10, 64) // most sessions have lost nothing
	return seq, purge, err == nil
}

func (s *Store) readPurged(ref Ref) string {
	content, _ := fsx.ReadSmall(s.SessionPath(ref, PurgedFile), 512) // most sessions were never purged
	return string(content)
}

func (s *Store) lostSeq(ref Ref) int64 {
	seq, _, _ := s.readLost(ref)
	return seq
}

// LossHistory reports whether a session has ever lost lines, and has been purged since.
func (s *Store) LossHistory(ref Ref) (lost, purgedSince bool) {
	_, purge, lost := s.readLost(ref)
	return lost, lost && purge != s.readPurged(ref)
}

// find is the index's lookup, but fails with errIndexCorrupt if a line that it names is lost.
func (s *session) find(key IndexKey) ([]indexEntry, error) {
	found, err := s.index.lookup(key)
	if err != nil || s.reindexed {
		return found, err
	}
	for _, entry := range found {
		if entry.Offset == 0 && s.firstLineIsWhole {
			continue // which is also the offset of every line in a part
		}
		if HasZeros(s.file, entry.Offset) {
			return nil, errIndexCorrupt
		}
		s.firstLineIsWhole = s.firstLineIsWhole || entry.Offset == 0
	}
	return found, nil
}
