package history

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strconv"

	"github.com/cespare/xxhash/v2"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/transcript"
	"github.com/hookledger/hookledger/internal/fsx"
)

func (m Machine) openFile(ctx context.Context, f *os.File, info os.FileInfo, agent string) (*Transcript, error) {
	path, err := filepath.Abs(f.Name())
	if err != nil {
		return nil, err
	}
	host, err := m.detect(f, path, agent)
	isText := errors.Is(err, ErrFormat)
	if isText {
		host, err = m.textHost(f)
	}
	if err != nil {
		return nil, err
	}
	t := &Transcript{Agent: host.Name, Name: f.Name(), Size: info.Size(), Modified: info.ModTime(), Version: fsx.Version(info)}
	t.format = host.History.Format()
	if companions := t.format.Companions; companions != nil {
		t.include(companions(path))
	}
	t.read = func(ctx context.Context, from Position, r *adapters.Reading) error {
		r.Path = path
		if isText {
			return parseText(ctx, r, t.format)
		}
		f, _, err := transcript.OpenRegular(path)
		if err != nil {
			return err
		}
		defer f.Close()
		r.WithDatabase = func(path string, use func(adapters.DB) error) error { return withDatabase(ctx, path, host, use) }
		p := t.format.NewParser(r)
		return parse(ctx, r, p, readerAt(f, seek(r, f, p, from)))
	}
	for e, err := range t.Events(ctx, Position{}) {
		if err == nil {
			t.Session, t.Subagent, t.Start = e.SessionID, e.SubagentID, e.Time
			break
		}
	}
	return t, nil
}

// include makes a transcript's size, time and version cover further files.
func (t *Transcript) include(paths []string) {
	if len(paths) == 0 {
		return
	}
	versions := xxhash.New()
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			continue // the parser reports it
		}
		_, _ = versions.WriteString(fsx.Version(info))
		t.Size += info.Size()
		if info.ModTime().After(t.Modified) {
			t.Modified = info.ModTime()
		}
	}
	t.Version += "/" + strconv.FormatUint(versions.Sum64(), 16)
}

// OpenStream returns the transcript in a stream, which can be read only once.
// After ErrFormat, whole still gives everything that was in the stream.
func (m Machine) OpenStream(name string, in io.Reader, agent string) (t *Transcript, whole io.Reader, err error) {
	var head bytes.Buffer
	host, err := m.detect(io.TeeReader(in, &head), name, agent)
	whole = io.MultiReader(&head, in)
	if err != nil {
		return nil, whole, err
	}
	t = &Transcript{Agent: host.Name, Name: name, format: host.History.Format()}
	t.read = func(ctx context.Context, _ Position, r *adapters.Reading) error {
		return parse(ctx, r, t.format.NewParser(r), whole)
	}
	return t, whole, nil
}

// seek prepares the parser to go on at a position. It returns the offset to
// read from, which is 0 if the file is no longer the one that was read.
func seek(r *adapters.Reading, f io.ReaderAt, p adapters.Parser, from Position) int64 {
	recordAt := func(offset int64) record {
		for record := range decodeAll(readerAt(f, offset)) {
			return record
		}
		return record{}
	}
	if from.Offset <= 0 || xxhash.Sum64(recordAt(from.Offset).Text) != from.Anchor {
		return 0
	}
	r.Muted = true
	for _, r.Offset = range from.Context {
		if v := recordAt(r.Offset).value; v.Exists() {
			p.Record(v)
		}
	}
	r.Muted, r.Resume = false, from
	return from.Offset
}

// parse reads records, the first of which is at the position to resume at.
func parse(ctx context.Context, r *adapters.Reading, p adapters.Parser, in io.Reader) error {
	linesBefore, start := max(r.Resume.Line-1, 0), r.Resume.Offset
	for record, err := range decodeAll(in) {
		r.Line, r.Offset, r.Text = linesBefore+record.Line, start+record.Offset, record.Text
		if err == nil {
			p.Record(record.value)
		} else if !record.unfinished(err) {
			r.Fail(transcript.RecordError(err))
		}
		if r.Stopped || ctx.Err() != nil {
			return ctx.Err()
		}
	}
	p.Finish()
	return nil
}
