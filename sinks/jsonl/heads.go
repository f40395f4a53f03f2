package jsonl

import (
	"bytes"
	"context"
	"slices"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/sinks"
	"github.com/hookledger/hookledger/sinks/jsonl/store"
)

// ReadHeads is Read, with the same cursors, for a reader that has no use for most
// events' content. An event may have only the fields that sinks.Encoded promises,
// unless needsWhole, which may be nil, picks it by those. Damage past a head goes unnoticed.
func (l *Ledger) ReadHeads(
	ctx context.Context, from sinks.Cursor,
	needsWhole func(*envelope.HookEventEnvelope) bool, deliver func([]envelope.HookEventEnvelope, sinks.Cursor) error,
) error {
	return readAs(ctx, l, from, deliver, func(text []byte, e *envelope.HookEventEnvelope) (bool, error) {
		if !decodeHead(text, e) || needsWhole != nil && needsWhole(e) {
			return decodeUnpurged(text, e)
		}
		return !e.Purged, nil
	})
}

// decodeHead reads the part of a line before its data, where this package writes
// all of a head. It reports whether that gave a valid one.
func decodeHead(text []byte, e *envelope.HookEventEnvelope) bool {
	head, _, hasData := bytes.Cut(text, []byte(`,"data":`))
	if !hasData {
		return false
	}
	typed, err := store.ReadHead(slices.Concat(head, []byte("}")), e, false)
	return err == nil && typed && e.Validate() == nil
}
