package jsonl

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"runtime"
	"sync"

	"github.com/cespare/xxhash/v2"
	"github.com/klauspost/compress/zstd"
)

// A compressed part's lines are cut into zstd frames, so that one can be read
// without all those before it. A part with several ends in a frame that zstd skips:
//
//	magic, size                              uint32 each
//	each later frame: first line, offset     uint64 each, from the part's start
//	size again                               uint64
//	xxHash64 of all that follows the magic   uint64
//
// Integers are little-endian.
const (
	tableMagic = 0x184D2A59
	tableEntry = 16 // the size of its last two fields, too
)

// frameBytes of lines end a frame. It weighs the size of a part against the time to find a line.
var frameBytes = 1 << 20

var le = binary.LittleEndian

var encoder = sync.OnceValue(func() *zstd.Encoder {
	const maxEncoders = 4 // each holds some megabytes
	concurrency := zstd.WithEncoderConcurrency(min(runtime.GOMAXPROCS(0), maxEncoders))
	level := zstd.WithEncoderLevel(zstd.SpeedFastest)
	z, _ := zstd.NewWriter(nil, concurrency, level, zstd.WithWindowSize(2<<20)) // valid options
	return z
})

// A frameStart is where a frame begins in its part. The zero one will do for the first.
type frameStart struct{ line, offset int64 }

// A frameWriter compresses lines. Only close writes the last of them.
type frameWriter struct {
	out          io.Writer
	next         frameStart
	plain, frame []byte
	table        []byte
}

// frameWriters keeps their buffers, which are larger than most sessions.
var frameWriters = sync.Pool{New: func() any { return new(frameWriter) }}

// writeFrames compresses what write writes into out, where the first frame is at offset.
func writeFrames(out io.Writer, offset int64, write func(io.Writer) error) error {
	w := frameWriters.Get().(*frameWriter)
	defer frameWriters.Put(w)
	*w = frameWriter{out: out, next: frameStart{offset: offset}, plain: w.plain[:0], frame: w.frame}
	return errors.Join(write(w), w.close())
}

func (w *frameWriter) Write(text []byte) (n int, err error) {
	for {
		end := w.frameEnd(text[n:])
		if end == 0 {
			w.plain = append(w.plain, text[n:]...)
			return len(text), nil
		}
		w.plain = append(w.plain, text[n:n+end]...)
		if err := w.flush(); err != nil {
			return n, err
		}
		n += end
	}
}

// frameEnd returns how much of text completes the frame, or 0 if all of it does not.
func (w *frameWriter) frameEnd(text []byte) int {
	from := min(max(frameBytes-len(w.plain)-1, 0), len(text))
	newline := bytes.IndexByte(text[from:], '\n')
	if newline < 0 {
		return 0
	}
	return from + newline + 1
}

func (w *frameWriter) flush() error {
	if w.next.line > 0 {
		w.table = le.AppendUint64(w.table, uint64(w.next.line))
		w.table = le.AppendUint64(w.table, uint64(w.next.offset))
	}
	w.frame = encoder().EncodeAll(w.plain, w.frame[:0])
	w.next.line += int64(bytes.Count(w.plain, []byte{'\n'}))
	w.next.offset += int64(len(w.frame))
	w.plain = w.plain[:0]
	_, err := w.out.Write(w.frame)
	return err
}

func (w *frameWriter) close() (err error) {
	if len(w.plain) > 0 {
		err = w.flush()
	}
	if err != nil || len(w.table) == 0 {
		return err
	}
	size := len(w.table) + tableEntry
	b := le.AppendUint32(nil, tableMagic)
	b = le.AppendUint32(b, uint32(size))
	b = append(b, w.table...)
	b = le.AppendUint64(b, uint64(size))
	b = le.AppendUint64(b, xxhash.Sum64(b[4:]))
	_, err = w.out.Write(b)
	return err
}

// frames returns the starts of a compressed part's frames: only the first, if
// it has no valid table.
func (g *segment) frames() []frameStart {
	starts := []frameStart{{}}
	var tail [tableEntry]byte
	if _, err := g.file.ReadAt(tail[:], g.size-tableEntry); err != nil {
		return starts
	}
	size := le.Uint64(tail[:])
	if size < tableEntry || size > uint64(g.size) {
		return starts
	}
	b := make([]byte, 4+size-8)
	if _, err := g.file.ReadAt(b, g.size-int64(size)-4); err != nil || xxhash.Sum64(b) != le.Uint64(tail[8:]) {
		return starts
	}
	for b = b[4:]; len(b) >= tableEntry; b = b[tableEntry:] {
		starts = append(starts, frameStart{int64(le.Uint64(b)), int64(le.Uint64(b[8:]))})
	}
	return starts
}
