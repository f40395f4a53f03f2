package jsonl

import (
	"bytes"
	"context"

	"github.com/hookledger/hookledger/sinks"
	"github.com/hookledger/hookledger/sinks/jsonl/store"
)

// ReadEncoded is Read, with the same cursors, for a reader that passes lines on
// as they are. It checks that a line is JSON and has a valid head, and no more.
// The JSON must not be changed.
func (l *Ledger) ReadEncoded(ctx context.Context, from sinks.Cursor, deliver func([]sinks.Encoded, sinks.Cursor) error) error {
	parse := func(text []byte, e *sinks.Encoded) (bool, error) {
		e.JSON = bytes.Clone(text)
		typed, err := store.ReadHead(e.JSON, &e.Head, false)
		headIsValid := err == nil && typed && e.Head.Validate() == nil
		if !headIsValid {
			// It is damaged, or unusual enough to need the full decoder.
			e.JSON = nil
			err := decode(text, &e.Head)
			return !e.Head.Purged, err
		}
		return !e.Head.Purged, nil
	}
	r := batcher[sinks.Encoded]{ledger: l, parse: parse, deliver: deliver}
	return r.read(ctx, from)
}
