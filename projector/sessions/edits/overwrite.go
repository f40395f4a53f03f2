package edits

import (
	"encoding/json"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/builtin"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/taxonomy"
)

// Blobs gives the payloads that were too large for their events. The ledger is one.
type Blobs interface {
	Blob(*envelope.HookEventEnvelope) ([]byte, error)
}

// WithOverwrite returns a call that, if it writes a whole file, also says what
// it replaced, as far as its result tells. The result may be nil.
func WithOverwrite(call envelope.Tool, result *envelope.HookEventEnvelope, blobs Blobs) *envelope.Tool {
	if result == nil || call.Class != taxonomy.ClassWrite {
		return &call
	}
	if reported := &result.Data.Tool; adapters.HasOverwrite(reported) {
		call.Edits, call.Patch = reported.Edits, reported.Patch
		return &call
	}
	payload := result.Raw
	if result.Blob.SHA256 != "" {
		payload, _ = blobs.Blob(result) // another machine's event comes without its blob
	}
	builtin.TraitsOf(result.Agent).NoteOverwriteFromPayload(&call, payload)
	return &call
}

// Whole returns a call as it was before its events were made to fit a line of the
// ledger, as far as their blobs tell. The result may be nil.
func Whole(call, result *envelope.HookEventEnvelope, blobs Blobs) *envelope.Tool {
	if result != nil {
		unclipped := *result
		unclipped.Data.Tool = unclip(result, blobs)
		result = &unclipped
	}
	return WithOverwrite(unclip(call, blobs), result, blobs)
}

// unclip reads an event's call from its blob, which holds the envelope itself or the host's payload.
func unclip(e *envelope.HookEventEnvelope, blobs Blobs) envelope.Tool {
	t := e.Data.Tool
	if e.Blob.SHA256 == "" {
		return t
	}
	blob, _ := blobs.Blob(e) // another machine's event comes without it
	var whole envelope.HookEventEnvelope
	if json.Unmarshal(blob, &whole) == nil && whole.IdempotencyKey == e.IdempotencyKey {
		return whole.Data.Tool
	}
	payload, err := normalize.Decode(blob)
	adapter := builtin.Registered().Get(e.Agent)
	if err != nil || adapter == nil {
		return t
	}
	read := adapter.Translate(e.NativeEvent, payload, nil).Data.Tool
	if read.Command != "" || read.Patch != "" || len(read.Edits) > 0 {
		t.Command, t.Patch, t.Edits = read.Command, read.Patch, read.Edits
	}
	return t
}
