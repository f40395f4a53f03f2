package normalize

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"slices"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/rawjson"
	"github.com/hookledger/hookledger/internal/textx"
)

// Fit returns e as a line of at most envelope.MaxLine bytes, newline included.
//
// If e is too large, its Raw moves to blob, which the caller must store under
// the name in e.Blob, and its longest strings are clipped in the middle.
// An envelope with no Raw goes into the blob itself, so nothing is lost.
func Fit(e *envelope.HookEventEnvelope) (line, blob []byte, err error) { return AppendFit(nil, e) }

// AppendFit is Fit, and appends the line to dst.
func AppendFit(dst []byte, e *envelope.HookEventEnvelope) (lines, blob []byte, err error) {
	if size := likelySize(e); cap(dst)-len(dst) < size {
		dst = slices.Grow(dst, max(size, len(dst))) // append grows a large slice by only a quarter
	}
	encode := func(e *envelope.HookEventEnvelope) (fits bool) {
		lines, err = e.AppendJSON(dst)
		lines = append(lines, '\n')
		return err != nil || len(lines)-len(dst) <= envelope.MaxLine
	}
	if len(e.Raw) < envelope.MaxLine && encode(e) {
		return lines, nil, err
	}
	blob = e.Raw
	if len(blob) == 0 {
		blob, dst = lines[len(dst):len(lines)-1], slices.Clip(dst)
	}
	sum := sha256.Sum256(blob)
	e.Raw, e.Blob = nil, envelope.Blob{SHA256: hex.EncodeToString(sum[:]), Bytes: int64(len(blob))}

	// Clipping strings is not enough for a document that is large by its number of values.
	flat := *e
	flat.Rewrite(func(s string) string { return s }, flatten)
	for limit := envelope.MaxLine; limit >= shortestClip; limit /= 2 {
		clipped := clipEnvelope(flat, limit)
		if encode(&clipped) {
			*e = clipped
			return lines, blob, err
		}
	}
	return nil, nil, errors.New("the envelope does not fit in a line")
}

func likelySize(e *envelope.HookEventEnvelope) int {
	t := &e.Data.Tool
	text := len(t.Output) + len(t.Input) + len(t.Patch) + len(t.Command) + len(e.Data.Prompt) + len(e.Data.Response)
	bulk := max(2*len(e.Raw), text*9/8) // an imported event has no Raw
	return min(1024+bulk, envelope.MaxLine)
}

const shortestClip = 256

// flatten turns a document with too many values into one string.
func flatten(doc string) string {
	if len(doc) <= envelope.MaxLine/4 || len(clipStrings(doc, shortestClip)) <= envelope.MaxLine/4 {
		return doc
	}
	return string(append(rawjson.AppendQuote([]byte(`{"clipped":`), textx.Clip(doc, envelope.MaxLine)), '}'))
}

func clipStrings(doc string, limit int) string {
	return rawjson.Rewrite(doc, func(s rawjson.Scalar) string { return textx.Clip(s.Text, limit) })
}

// clipEnvelope shortens every string to limit bytes, and once that is small, lists too.
func clipEnvelope(e envelope.HookEventEnvelope, limit int) envelope.HookEventEnvelope {
	if tool := &e.Data.Tool; limit < 16<<10 {
		tool.Paths = tool.Paths[:min(len(tool.Paths), limit/16)]
		tool.Edits = tool.Edits[:min(len(tool.Edits), limit/16)]
	}
	e.Rewrite(func(s string) string { return textx.Clip(s, limit) }, func(doc string) string { return clipStrings(doc, limit) })
	return e
}
