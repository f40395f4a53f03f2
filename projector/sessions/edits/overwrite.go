package edits

import (
	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/envelope"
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
	adapters.NoteOverwriteFromPayload(&call, payload)
	return &call
}
