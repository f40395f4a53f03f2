package jsonl

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"sync"
	"unicode/utf8"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/internal/textio"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/sinks"
	"github.com/hookledger/hookledger/sinks/jsonl/store"
)

// A File is envelopes of any sessions in one file of JSON Lines, for handing to
// other tools. It is a sinks.Sink that drops repeats, and a sinks.Source. It
// keeps no blobs, and holds the file's keys in memory while it appends.
type File struct {
	path    string
	damaged func(error)

	mu      sync.Mutex
	known   map[variant]bool
	indexed int64 // bytes of the file that known covers
}

// A variant is what a store holds once: a key, revision and partial mark.
type variant struct {
	key  [16]byte
	bits uint32
}

func variantOf(h store.Head) variant { return variant{h.Key, h.Variant()} }

// FileOptions are a File's settings. The zero value is the default.
type FileOptions struct {
	// Damaged is told of each line that Read has to pass over.
	Damaged func(error)
}

// NewFile returns the file at path, which the first Append creates.
func NewFile(path string, options FileOptions) *File {
	if options.Damaged == nil {
		options.Damaged = func(error) {}
	}
	return &File{path: path, damaged: options.Damaged, known: map[variant]bool{}}
}

// Append implements sinks.Sink. Writers take turns by a lock on a file beside it.
func (f *File) Append(ctx context.Context, batch []envelope.HookEventEnvelope) ([]sinks.Result, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	unlock, err := fsx.Lock(ctx, f.path+".lock", store.LongWait)
	if err != nil {
		return nil, err
	}
	defer unlock()
	file, err := f.openToAppend()
	if err != nil {
		return nil, err
	}
	defer file.Close()
	lines, err := f.catchUp(file)
	if err != nil {
		return nil, err
	}
	results := make([]sinks.Result, len(batch))
	for i, e := range batch {
		line, _, err := normalize.Fit(&e)
		err = errors.Join(e.Validate(), err)
		if err != nil {
			results[i] = sinks.Result{Outcome: sinks.Refused, Reason: err}
			continue
		}
		v := variantOf(store.HeadOf(&e))
		results[i].Outcome = sinks.Duplicate
		if !f.known[v] {
			f.known[v] = true
			results[i].Outcome = sinks.Stored
			lines = append(lines, line...)
		}
	}
	_, err = file.Write(lines)
	err = errors.Join(err, file.Sync())
	if err != nil {
		f.known, f.indexed = map[variant]bool{}, 0
		return nil, err
	}
	f.indexed += int64(len(lines))
	return results, nil
}

// openToAppend first puts a file back into plain UTF-8, if an editor has saved it otherwise.
func (f *File) openToAppend() (*os.File, error) {
	const flags = os.O_RDWR | os.O_CREATE | os.O_APPEND
	file, err := fsx.Open(f.path, flags)
	if err != nil {
		return nil, err
	}
	start := make([]byte, utf8.UTFMax)
	n, _ := file.ReadAt(start, 0) // it may be shorter
	if !textio.HasMark(string(start[:n])) {
		return file, nil
	}
	_ = file.Close() // only read
	err = f.rewrite(func(out io.Writer, in io.Reader) error {
		_, err := io.Copy(out, in)
		return err
	})
	if err != nil {
		return nil, err
	}
	return fsx.Open(f.path, flags)
}

// catchUp learns the keys that others have written. If the file does not end
// in a newline, it returns one to write first: nothing of the user's is cut off.
func (f *File) catchUp(file *os.File) (first []byte, err error) {
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return nil, err
	}
	if size < f.indexed {
		f.known, f.indexed = map[variant]bool{}, 0
	}
	err = store.EachHead(io.NewSectionReader(file, f.indexed, size-f.indexed), func(l textio.Line, h *store.Head) error {
		if h != nil {
			f.known[variantOf(*h)] = true
		}
		f.indexed += l.Size
		if !l.Whole {
			first = []byte{'\n'}
		}
		return nil
	})
	return first, err
}

// Read implements sinks.Source, and holds each line to the schema. Its cursor
// is a line number.
func (f *File) Read(ctx context.Context, from sinks.Cursor, deliver func([]envelope.HookEventEnvelope, sinks.Cursor) error) error {
	file, err := os.Open(f.path)
	if err != nil {
		return err
	}
	defer file.Close()
	var (
		batch        []envelope.HookEventEnvelope
		number, size int64
	)
	delivered, _ := strconv.ParseInt(string(from), 10, 64) // any other cursor is the start
	flush := func() error {
		full := batch
		batch, size, delivered = nil, 0, number
		return errors.Join(ctx.Err(), deliver(full, sinks.Cursor(strconv.FormatInt(number, 10))))
	}
	for lines := textio.NewLines(textio.NewReader(file), envelope.MaxLine); ; {
		l, err := lines.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return fmt.Errorf("%s: %w", f.path, err)
		}
		number++
		isBlank := !l.TooLong && len(bytes.TrimSpace(l.Text)) == 0
		if number <= delivered || isBlank {
			continue
		}
		e, err := envelope.Decode(l.Text)
		if err != nil {
			f.reportDamage(l, number, err)
			if !l.Whole {
				number-- // its writer may yet finish it
			}
		} else if !e.Purged {
			batch = append(batch, e)
			size += l.Size
		}
		if len(batch) >= batchEvents || size >= batchBytes {
			if err := flush(); err != nil {
				return err
			}
		}
	}
	if number <= delivered {
		return nil
	}
	return flush()
}

// reportDamage reports a line, whose number counts from 1.
func (f *File) reportDamage(l textio.Line, number int64, err error) {
	damaged := line{Line: l, number: number - 1, segment: &segment{Part: store.Part{Path: f.path}}}
	p := damaged.damage(err)
	p.Repairable = false
	f.damaged(p)
}
