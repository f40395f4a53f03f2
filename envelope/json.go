package envelope

import (
	"sync"

	"github.com/hookledger/hookledger/internal/rawjson"
)

const maxDepth = rawjson.EnvelopeDepth

// AppendJSON appends the envelope as compact JSON, with no newline. It fails
// only if Raw or Data.Tool.Input is not JSON.
func (e *HookEventEnvelope) AppendJSON(dst []byte) ([]byte, error) {
	c := codec{mode: encoding, out: dst}
	c.objectValue(e)
	return c.out, c.err
}

// MarshalJSON implements json.Marshaler.
func (e HookEventEnvelope) MarshalJSON() ([]byte, error) {
	return e.AppendJSON(make([]byte, 0, 1024+2*len(e.Raw)))
}

// UnmarshalJSON implements json.Unmarshaler, and can be called directly, which
// is faster. It checks the type of each field; Validate checks the values.
func (e *HookEventEnvelope) UnmarshalJSON(b []byte) error {
	*e = HookEventEnvelope{}
	text := string(b)
	if err := rawjson.Valid(text, maxDepth); err != nil {
		return err
	}
	c := decoders.Get().(*codec)
	c.mode, c.value = decoding, text
	c.objectValue(e)
	err := c.err
	if cap(c.pairs) <= 64 {
		clear(c.pairs[:cap(c.pairs)])
		*c = codec{pairs: c.pairs[:0]}
		decoders.Put(c)
	}
	return err
}

// decoders saves a third of what decoding would allocate.
var decoders = sync.Pool{New: func() any { return &codec{pairs: make([]keyValue, 0, 48)} }}

// Rewrite replaces each field of free text by what text returns for it, and
// each field of arbitrary JSON (Raw, a tool's Input, unknown fields as one
// object) by what document returns. It leaves ids and fixed words alone, and
// changes nothing that a copy of the envelope shares. document must not keep its argument.
func (e *HookEventEnvelope) Rewrite(text, document func(string) string) {
	c := codec{mode: rewriting, editText: text, editDocument: document}
	e.fields(&c)
}
