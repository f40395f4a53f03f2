// Package sinks holds the contracts for whatever takes envelopes in or gives
// them out. Each backend is a subpackage, and package sinktest holds every one
// of them to these contracts. It also has what backends share: [Encoded], for
// forwarding events undecoded, and [DeliverInRequests], for splitting a batch.
package sinks

import (
	"context"

	"github.com/hookledger/hookledger/envelope"
)

// A Sink takes envelopes in order, and says what became of each.
//
// A store drops repeats: envelopes with the key, revision and partial mark of
// one it has. A transport delivers at least once.
type Sink interface {
	// Append returns one result for each envelope, once the accepted ones are
	// safe. After an error, any of them may have been accepted: send the batch again.
	Append(ctx context.Context, batch []envelope.HookEventEnvelope) ([]Result, error)
}

// A Result says what became of one envelope.
type Result struct {
	Outcome Outcome
	Reason  error // why it was refused
}

// An Outcome is a sink's answer to one envelope.
type Outcome string

// The outcomes.
const (
	Stored    Outcome = "stored"    // it is safe
	Duplicate Outcome = "duplicate" // the sink had it already
	Refused   Outcome = "refused"   // sending it again will not help
)

// A Cursor is a place in a Source. Only that source can read it. The empty
// cursor is the start. It is text, and may be stored between runs.
type Cursor string

// A Source gives out the envelopes that it holds, each at least once, and those
// of one session in the order in which they arrived. Revisions and partial
// copies come as envelopes of their own.
type Source interface {
	// Read passes batches to deliver, each with the cursor that comes after it,
	// until it has caught up or deliver returns an error. A batch may be empty,
	// and is deliver's to keep.
	Read(ctx context.Context, from Cursor, deliver func(batch []envelope.HookEventEnvelope, next Cursor) error) error
}
