package jsonl

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"strings"

	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/sinks/jsonl/store"
)

// rewrite replaces a segment, whole or not at all, by what edit writes for each
// of its lines. edit may be called twice for a line. The caller holds the
// session's lock, and has set any fragment aside.
func (l *Ledger) rewrite(ref store.Ref, g *segment, edit func(ln *line, w io.Writer) error) error {
	write := func(w io.Writer) error {
		buffered := bufio.NewWriterSize(w, 64<<10)
		err := g.scanAll(func(ln *line) error { return edit(ln, buffered) })
		return errors.Join(err, buffered.Flush())
	}
	if err := fsx.Remove(l.store.IndexPath(ref)); err != nil {
		return err
	}
	// Windows cannot replace a file that is open, so it is closed once it has been read.
	if !g.Compressed() {
		return fsx.Replace(g.Path, fsx.FileMode, func(w io.Writer) error { return errors.Join(write(w), g.file.Close()) })
	}
	if err := fsx.Remove(strings.TrimSuffix(g.Path, store.CompressedSuffix)); err != nil { // left by a kill
		return err
	}
	return writeCompressed(g.Path, write, g.file)
}

// writeCompressed makes path a compressed part with the lines that write
// writes. It calls write twice, the summary having to come first, and then
// closes the file that they come from.
func writeCompressed(path string, write func(io.Writer) error, source *os.File) error {
	r, w := io.Pipe()
	go func() { w.CloseWithError(write(w)) }()
	summary, err := store.Summarize(r)
	if err != nil {
		return err
	}
	if earlier, err := (store.Part{Path: path}).Summary(); err == nil {
		summary.InheritSeqs(earlier)
	}
	return writePart(path, summary, func(w io.Writer) error { return errors.Join(write(w), source.Close()) })
}

// writePart is writeCompressed for lines whose summary is known.
func writePart(path string, summary store.Summary, write func(io.Writer) error) error {
	return fsx.Replace(path, fsx.FileMode, func(w io.Writer) error {
		opening := summary.Frame()
		if _, err := w.Write(opening); err != nil {
			return err
		}
		return writeFrames(w, int64(len(opening)), write)
	})
}

// copyLine writes a line as it is.
func copyLine(ln *line, w io.Writer) error {
	_, err := io.Copy(w, io.MultiReader(ln.reader(), strings.NewReader("\n")))
	return err
}

// reader returns a line's text, even one that was too long to hold. Such a line
// is never compressed.
func (l *line) reader() io.Reader {
	if l.TooLong && !l.segment.Compressed() {
		return io.NewSectionReader(l.segment.file, l.offset, l.Size-1)
	}
	return strings.NewReader(string(l.Text))
}

// lockAndRecover takes a session's lock and tidies up after any killed writer or power
// cut, for a caller that is going to move or rewrite its files.
func (l *Ledger) lockAndRecover(ctx context.Context, ref store.Ref) (unlock func(), err error) {
	unlock, err = l.store.Lock(ctx, ref, store.LongWait)
	if err != nil {
		return nil, err
	}
	err = l.cleanUpAfterKill(ref)
	if err == nil {
		err = l.clearZeros(ctx, ref, func(g *segment) bool { return !g.Compressed() })
	}
	if err != nil {
		unlock()
		return nil, err
	}
	return unlock, nil
}

// cleanUpAfterKill deals with what a killed writer left. The caller holds the session's lock.
func (l *Ledger) cleanUpAfterKill(ref store.Ref) error {
	f, err := fsx.Open(l.store.SessionPath(ref, store.LiveFile), os.O_RDWR)
	if errors.Is(err, os.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer f.Close()
	size, err := f.Seek(0, io.SeekEnd)
	if err == nil {
		_, err = l.store.SetFragmentAside(ref, f, size)
	}
	return errors.Join(err, l.store.FinishListing(ref))
}
