package textio

import (
	"bufio"
	"errors"
	"io"
)

// Lines reads lines of any length in bounded memory.
type Lines struct {
	in     *bufio.Reader
	limit  int
	joined []byte
}

// A Line is one line without its newline. Text is valid until the next call.
type Line struct {
	Text    []byte // empty if TooLong
	Size    int64  // the bytes it took in the input, newline included
	Whole   bool   // it ended in a newline
	TooLong bool
}

// NewLines reads lines of at most limit bytes from r.
func NewLines(r io.Reader, limit int) *Lines {
	return &Lines{in: bufio.NewReaderSize(r, 64<<10), limit: limit}
}

// Next returns the next line, or io.EOF.
func (l *Lines) Next() (Line, error) {
	var line Line
	for l.joined = l.joined[:0]; ; {
		part, err := l.in.ReadSlice('\n')
		line.Size += int64(len(part))
		line.Whole = err == nil
		if line.Whole {
			part = part[:len(part)-1]
		}
		more := errors.Is(err, bufio.ErrBufferFull)
		endsLastLine := errors.Is(err, io.EOF) && line.Size > 0
		if err != nil && !more && !endsLastLine {
			return line, err
		}
		line.TooLong = line.TooLong || len(l.joined)+len(part) > l.limit
		if !line.TooLong && (more || len(l.joined) > 0) {
			l.joined = append(l.joined, part...)
			part = l.joined
		}
		if !more {
			if !line.TooLong {
				line.Text = part
			}
			return line, nil
		}
	}
}

// Reset goes on with another input, and keeps the buffers.
func (l *Lines) Reset(r io.Reader) { l.in.Reset(r) }
