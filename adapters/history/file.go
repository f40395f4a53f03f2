package history

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/internal/rawjson"
	"github.com/hookledger/hookledger/internal/records"
	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/normalize"
)

// A format is one way in which a host writes JSON records.
type format struct {
	agent     string
	recognize func(record normalize.Value) bool
	parser    func(*reading) parser
}

var formats = []format{
	{AHP, isAHP, newAHP},
	{"codex", isCodex, newCodex},
	{"copilot", isCopilot, newCopilot},
	{"gemini", isGemini, newGemini},
	{"pi", isPi, newPi},
	{"opencode", isOpenCodeExport, newOpenCodeExport},
	{"hermes", isHermesExport, newHermesExport},
	{"cursor", isCursor, newCursor},
	{"claude", isClaude, newClaude},
}

// detectRecords is how many records are tried before an input counts as unknown.
const detectRecords = 64

// detect goes by the first record that only one format can hold.
func detect(in io.Reader, name, agent string) (format, error) {
	var found format
	tried := 0
	for record, err := range records.All(in) {
		var v normalize.Value
		if err == nil {
			v, _ = normalize.Decode(record.Text) // a bad one says nothing
		}
		if found.agent == "pi" {
			if v.Has("message.__openclaw") {
				found.agent = "openclaw"
			}
			if v.Has("message") {
				break
			}
		}
		for i := 0; i < len(formats) && found.agent == ""; i++ {
			if formats[i].recognize(v) {
				found = formats[i]
			}
		}
		if found.agent == "pi" && (agent == "openclaw" || agent != "pi" && strings.Contains(name, ".openclaw")) {
			found.agent = "openclaw"
		}
		// Only Pi's format needs a second look, and only if nobody has said whose it is.
		decided := found.agent != "" && (found.agent != "pi" || agent == "pi")
		ours := v.Has("idempotency_key") || v.Has("event") && v.Has("payload") && !v.Has("payload.jsonrpc")
		tried++
		if decided || ours || tried == detectRecords {
			break
		}
	}
	if found.agent == "" {
		return found, ErrFormat
	}
	return found, nil
}

func openFile(ctx context.Context, f *os.File, info os.FileInfo, agent string) (*Transcript, error) {
	path, err := filepath.Abs(f.Name())
	if err != nil {
		return nil, err
	}
	format, err := detect(f, path, agent)
	if err != nil {
		return nil, err
	}
	t := &Transcript{Agent: format.agent, Name: f.Name(), Size: info.Size(), Modified: info.ModTime(), Version: fsx.Version(info)}
	t.read = func(ctx context.Context, from Position, r *reading) error {
		f, _, err := openRegular(path)
		if err != nil {
			return err
		}
		defer f.Close()
		r.path = path
		p := format.parser(r)
		return r.parse(ctx, p, readerAt(f, r.seek(f, p, from)))
	}
	for e, err := range t.Events(ctx, Position{}) {
		if err == nil {
			t.Session, t.Start = e.SessionID, e.Time
			break
		}
	}
	return t, nil
}

// OpenStream returns the transcript in a stream, which can be read only once.
// After ErrFormat, whole still gives everything that was in the stream.
func OpenStream(name string, in io.Reader, agent string) (t *Transcript, whole io.Reader, err error) {
	var head bytes.Buffer
	format, err := detect(io.TeeReader(in, &head), name, agent)
	whole = io.MultiReader(&head, in)
	if err != nil {
		return nil, whole, err
	}
	return &Transcript{Agent: format.agent, Name: name, read: func(ctx context.Context, _ Position, r *reading) error {
		return r.parse(ctx, format.parser(r), whole)
	}}, whole, nil
}

// seek prepares the parser to go on at a position. It returns the offset to
// read from, which is 0 if the file is no longer the one that was read.
func (r *reading) seek(f io.ReaderAt, p parser, from Position) int64 {
	recordAt := func(offset int64) []byte {
		for record, err := range records.All(readerAt(f, offset)) {
			if err != nil {
				break
			}
			return record.Text
		}
		return nil
	}
	if from.Offset <= 0 || xxhash.Sum64(recordAt(from.Offset)) != from.Anchor {
		return 0
	}
	r.muted = true
	for _, r.offset = range from.Context {
		if v, err := normalize.Decode(recordAt(r.offset)); err == nil {
			p.record(v)
		}
	}
	r.muted, r.resume = false, from
	return from.Offset
}

// parse reads records, the first of which is at the position to resume at.
func (r *reading) parse(ctx context.Context, p parser, in io.Reader) error {
	linesBefore, start := max(r.resume.Line-1, 0), r.resume.Offset
	for record, err := range records.All(in) {
		r.line, r.offset, r.text = linesBefore+record.Line, start+record.Offset, record.Text
		var v normalize.Value
		if err == nil {
			v, err = normalize.Decode(record.Text)
		}
		if err == nil {
			p.record(v)
		} else if !record.Last || !errors.Is(err, rawjson.ErrCutOff) {
			r.fail(fmt.Errorf("%w%s", lineError(err), textx.Slip(string(record.Text))))
		}
		if r.stopped || ctx.Err() != nil {
			return ctx.Err()
		}
	}
	p.finish()
	return nil
}

// lineError rewords what speaks of a payload.
func lineError(err error) error {
	if errors.Is(err, normalize.ErrNotObject) || errors.Is(err, normalize.ErrEmpty) {
		return errors.New("not a JSON object")
	}
	return err
}

// stem returns a file's name without its folder and extensions.
func stem(path string) string {
	name, _, _ := strings.Cut(filepath.Base(path), ".")
	return name
}
