package jsonl

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/internal/textio"
	"github.com/hookledger/hookledger/sinks/jsonl/store"
)

// A snapshot is a session's whole lines at one moment. It needs no lock:
// appends do not change them, and rewrites replace files that it holds open.
type snapshot struct {
	ref      store.Ref
	segments []segment // the parts, then the live file if there is one
}

// A segment is one open file of a session.
type segment struct {
	store.Part // End is 0 for the live file
	file       *os.File
	size       int64 // of the file; of a plain one, up to its last newline
	fragment   int64 // the bytes after that
}

func (g *segment) live() bool { return g.End == 0 }

// A line is one line of a session. Its text is valid until the next.
type line struct {
	textio.Line
	number  int64 // in the session, from 0
	offset  int64 // in its segment, if that is plain
	segment *segment
}

func (l *line) problem(message string) Problem {
	return Problem{Path: l.segment.Path, Line: l.number - l.segment.First + 1, Message: message, Repairable: true}
}

func (l *line) damage(err error) Problem {
	if l.TooLong {
		return l.problem(fmt.Sprintf("the line is longer than %d KiB", envelope.MaxLine>>10))
	}
	return l.problem(err.Error())
}

func (l *Ledger) snapshot(ref store.Ref) (*snapshot, error) {
	var parts []store.Part // a first guess, which is right for most sessions that are read often
	for {
		s := &snapshot{ref: ref}
		openErr := s.open(parts, l.store.SessionPath(ref, store.LiveFile))
		// Compression may have moved lines from one file to another meanwhile.
		partsNow, err := l.store.Parts(ref)
		unchanged := err == nil && slices.Equal(parts, partsNow)
		if unchanged && openErr == nil {
			return s, nil
		}
		s.close()
		if err != nil {
			return nil, err
		}
		if unchanged {
			return nil, openErr
		}
		parts = partsNow
	}
}

// withFragment returns the last segment if it ends in an incomplete line, and else nil.
func (s *snapshot) withFragment() *segment {
	if n := len(s.segments); n > 0 && s.segments[n-1].fragment > 0 {
		return &s.segments[n-1]
	}
	return nil
}

func (s *snapshot) open(parts []store.Part, livePath string) error {
	live := store.Part{Path: livePath}
	if len(parts) > 0 {
		live.First = parts[len(parts)-1].End
	}
	for _, part := range append(slices.Clip(parts), live) {
		f, err := fsx.Open(part.Path, os.O_RDONLY)
		if part == live && errors.Is(err, fs.ErrNotExist) {
			break
		} else if err != nil {
			return err
		}
		s.segments = append(s.segments, segment{Part: part, file: f})
		g := &s.segments[len(s.segments)-1]
		info, err := f.Stat()
		if err != nil {
			return err
		}
		g.size = info.Size()
		if !part.Compressed() {
			g.size, err = fsx.WholeLines(f, info.Size())
			if err != nil {
				return err
			}
			g.fragment = info.Size() - g.size
		}
	}
	return nil
}

func (s *snapshot) close() {
	for i := range s.segments {
		_ = s.segments[i].file.Close() // only read
	}
}

// errStop ends a scan early, without an error.
var errStop = errors.New("stop")

// scan visits the lines from a position on. It goes on past a file that cannot
// be read to its end, and then returns an unreadableError.
func (s *snapshot) scan(from store.Position, visit func(*line) error) (unreadableErr error) {
	for i := range s.segments {
		g := &s.segments[i]
		if !g.live() && g.End <= from.Line {
			continue
		}
		start := line{number: g.First, segment: g}
		startsInside := g.live() && from.Line > g.First && from.Offset < g.size
		if startsInside && from.ValidIn(g.file) {
			start.number, start.offset = from.Line, from.Offset
		}
		switch err := g.scan(start, from.Line, visit); {
		case errors.Is(err, errStop):
			return unreadableErr
		case errors.As(err, new(unreadableError)):
			unreadableErr = err
		case err != nil:
			return err
		}
	}
	return unreadableErr
}

// An unreadableError says that a segment could not be read to its end.
type unreadableError struct{ Problem }

func (g *segment) scanAll(visit func(*line) error) error {
	return g.scan(line{number: g.First, segment: g}, 0, visit)
}

// scan reads from a line whose number and offset are given, and visits those numbered from or higher.
func (g *segment) scan(l line, from int64, visit func(*line) error) error {
	r, done := g.reader(l.offset)
	defer done()
	lines := lineReaders.Get().(*textio.Lines)
	defer lineReaders.Put(lines)
	lines.Reset(r)
	for {
		var err error
		l.Line, err = lines.Next()
		if errors.Is(err, io.EOF) && g.mayEndAt(l.offset) {
			return nil
		}
		if err != nil {
			return unreadableError{Problem{
				Path:       g.Path,
				Line:       l.number - g.First + 1,
				Message:    "cannot be read from here on: " + err.Error(),
				Repairable: g.Compressed(),
			}}
		}
		if l.number >= from {
			if err := visit(&l); err != nil {
				return err
			}
		}
		l.number++
		l.offset += l.Size
	}
}

// mayEndAt reports whether the segment's lines may end at an offset. A compressed
// part with no lines is broken, unless a repair took them all out.
func (g *segment) mayEndAt(offset int64) bool {
	if offset > 0 || !g.Compressed() {
		return true
	}
	summary, err := g.Summary()
	return err == nil && summary.Lines() == 0
}

// reader returns the segment's lines. In a compressed one, offset must be that of a frame.
func (g *segment) reader(offset int64) (r io.Reader, done func()) {
	r = io.NewSectionReader(g.file, offset, g.size-offset)
	if !g.Compressed() {
		return r, func() {}
	}
	d := decoders.Get().(*zstd.Decoder)
	_ = d.Reset(r) // fails only once closed
	return d, func() { decoders.Put(d) }
}

// count returns the number of lines in the session, reading those from a position on.
func (s *snapshot) count(from store.Position) (n int64, err error) {
	if len(s.segments) == 0 {
		return 0, nil
	}
	last := &s.segments[len(s.segments)-1]
	if !last.live() {
		return last.End, nil
	}
	n = last.First
	if from.Line <= n || !from.ValidIn(last.file) {
		from = store.Position{Line: n}
	}
	err = s.scan(from, func(l *line) error {
		n = l.number + 1
		return nil
	})
	return n, err
}

// Readers are costly to set up, and most sessions are small.
var (
	lineReaders = sync.Pool{New: func() any { return textio.NewLines(nil, envelope.MaxLine) }}
	decoders    = sync.Pool{New: func() any {
		d, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(64<<20)) // valid options
		return d
	}}
)
