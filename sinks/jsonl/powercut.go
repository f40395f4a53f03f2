package jsonl

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/sinks/jsonl/store"
	"github.com/hookledger/hookledger/taxonomy"
)

// Recover clears away the zeros that writers and readers have met since a power
// cut. If lines were lost it calls discardDerived, since what was made from the
// ledger may still hold them. With nothing to do it costs a few system calls.
func (l *Ledger) Recover(ctx context.Context, discardDerived func() error) error {
	refs, err := l.store.Losses()
	if err != nil {
		return err
	}
	for _, ref := range refs {
		if err := l.recoverSession(ctx, ref); err != nil {
			return err
		}
	}
	wasEmpty := l.store.DropEmptySessionIndex(ctx)
	if len(refs) > 0 || wasEmpty || l.store.SessionIndexIsZeroed() {
		if err := l.relistSessions(ctx); err != nil {
			return err
		}
	}
	if len(refs) == 0 {
		return nil
	}
	if err := discardDerived(); err != nil {
		return err
	}
	for _, ref := range refs {
		err = errors.Join(err, l.store.DismissLoss(ref))
	}
	return err
}

func (l *Ledger) recoverSession(ctx context.Context, ref store.Ref) error {
	if _, err := os.Stat(l.store.SessionPath(ref)); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	unlock, err := l.lockAndRecover(ctx, ref)
	if err != nil {
		return err
	}
	defer unlock()
	return l.clearZeros(ctx, ref, (*segment).Compressed)
}

// relistSessions gives each session that has started its line in the session index again.
func (l *Ledger) relistSessions(ctx context.Context) error {
	c := checker{Ledger: l.quiet(), repair: true}
	started := map[store.Ref]bool{}
	err := c.Events(ctx, Query{Kinds: []taxonomy.Kind{taxonomy.SessionStart}}, func(e *envelope.HookEventEnvelope) error {
		if ref := store.RefOf(e.Agent, e.SessionID); !started[ref] {
			started[ref] = true
			c.starts = append(c.starts, e.MetadataOnly())
		}
		return nil
	})
	if err != nil {
		return err
	}
	return c.checkSessionIndex(ctx, nil)
}

// hasZeros reports whether some of the line's bytes are lost.
func (l *line) hasZeros() bool {
	if l.TooLong && !l.segment.Compressed() {
		return store.HasZeros(l.segment.file, l.offset)
	}
	return bytes.IndexByte(l.Text, 0) >= 0
}

// clearZeros sets aside the lines with zeros in the picked segments, after it has
// stored again the whole events among them. The caller holds the session's lock,
// and has set any fragment aside.
func (l *Ledger) clearZeros(ctx context.Context, ref store.Ref, pick func(*segment) bool) error {
	zeroed, err := l.zeroedLines(ref, pick)
	if err != nil || len(zeroed) == 0 {
		return err
	}
	if err := l.store.NoteLostLines(ref); err != nil {
		return err
	}
	for path, lines := range zeroed {
		for _, text := range lines {
			if err := l.store.AppendLocked(ctx, ref, l.intactEvents(ref, text)); err != nil {
				return err
			}
			if err := l.store.SetAside(ref, bytes.NewReader(text)); err != nil {
				return err
			}
		}
		if err := l.dropZeroedLines(ref, path); err != nil {
			return err
		}
	}
	return nil
}

// zeroedLines returns the lines with zeros, by the path of their file.
func (l *Ledger) zeroedLines(ref store.Ref, pick func(*segment) bool) (map[string][][]byte, error) {
	s, err := l.snapshot(ref)
	if err != nil {
		return nil, err
	}
	defer s.close()
	zeroed := map[string][][]byte{}
	for i := range s.segments {
		g := &s.segments[i]
		if !pick(g) || g.breakage() != nil { // a broken part is for salvage
			continue
		}
		err := g.scanAll(func(ln *line) error {
			if !ln.hasZeros() {
				return nil
			}
			text, err := io.ReadAll(ln.reader())
			zeroed[g.Path] = append(zeroed[g.Path], text)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return zeroed, nil
}

// intactEvents returns the whole events between the zeros of a line. It leaves out
// those from before a purge of the session, which could not see them.
func (l *Ledger) intactEvents(ref store.Ref, text []byte) (events []envelope.HookEventEnvelope) {
	for piece := range bytes.FieldsFuncSeq(text, func(r rune) bool { return r == 0 }) {
		e, err := envelope.Decode(piece)
		if err != nil || store.RefOf(e.Agent, e.SessionID) != ref {
			continue
		}
		purgedAt, err := l.PurgedAt(e.Agent, e.SessionID)
		if e.Purged || err == nil && e.CapturedAt.After(purgedAt) {
			events = append(events, e)
		}
	}
	return events
}

func (l *Ledger) dropZeroedLines(ref store.Ref, path string) error {
	s, err := l.snapshot(ref)
	if err != nil {
		return err
	}
	defer s.close()
	i := slices.IndexFunc(s.segments, func(g segment) bool { return g.Path == path })
	if i < 0 {
		return nil
	}
	return l.rewrite(ref, &s.segments[i], func(ln *line, w io.Writer) error {
		if ln.hasZeros() {
			return nil
		}
		return copyLine(ln, w)
	})
}

// repairJournal ends the journal with a newline, no earlier than it once did, so
// that the offsets in cursors keep their meaning though its tail is lost.
func (l *Ledger) repairJournal(j *journal, syncedSize int64) error {
	size, err := j.file.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	if j.size >= syncedSize && (j.size == size || !store.HasZeros(j.file, j.size)) {
		return nil // at most a killed writer's fragment, which no cursor has passed
	}
	f, err := fsx.Open(l.journalPath(), os.O_WRONLY)
	if err != nil {
		return err
	}
	// The zero keeps what is left of a span from being read as a whole one.
	_, err = f.WriteAt([]byte("\x00\n"), max(size, syncedSize))
	return errors.Join(err, f.Close())
}
