// Package jsonl reads and writes the local ledger: envelopes in append-only
// files, one to a line, in a folder for each session.
//
// Any number of processes may append and read at once. A line counts only once
// its newline is written, so a crash can leave a fragment but never half an
// event; the next writer sets the fragment aside. Each key, revision and partial
// mark is stored once. Network file systems are not supported.
//
// Nothing here redacts: hookledger.Process does, before it records. The commands
// check, compress and purge are safe beside a Ledger that is in use.
package jsonl

import (
	"context"
	"fmt"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/sinks"
	"github.com/hookledger/hookledger/sinks/jsonl/store"
)

// Options are a ledger's settings. The zero value is the default.
type Options = store.Options

// ErrNewerFormat says that a later release wrote the home. It is left untouched.
var ErrNewerFormat = store.ErrNewerFormat

// A Ledger is the ledger in one home. It is a sinks.Sink and a sinks.Source,
// and is safe for concurrent use.
type Ledger struct {
	store   *store.Store
	damaged func(error)

	families families
}

// Open returns the ledger in a home, which is created by the first write. It
// fails with ErrNewerFormat if a later release wrote the home.
func Open(home string, options Options) (*Ledger, error) {
	l := &Ledger{store: store.New(home, options), damaged: options.Damaged}
	if l.damaged == nil {
		l.damaged = func(error) {}
	}
	if err := l.store.CheckFormat(); err != nil {
		return nil, err
	}
	return l, nil
}

// Append implements sinks.Sink, and returns once the batch is on disk. An
// envelope with no origin becomes this home's, and then one with no seq gets
// the session's next. One that is too large is fitted with normalize.Fit.
func (l *Ledger) Append(ctx context.Context, batch []envelope.HookEventEnvelope) ([]sinks.Result, error) {
	return l.appendUnpurged(ctx, batch, l.store.Append)
}

// ErrOtherVersion is the reason for AppendNew's own refusals.
var ErrOtherVersion = store.ErrOtherVersion

// AppendNew is Append for a sender that may not replace what is there. It refuses
// a further revision, or a full or partial copy, of a key that the session has.
func (l *Ledger) AppendNew(ctx context.Context, batch []envelope.HookEventEnvelope) ([]sinks.Result, error) {
	return l.appendUnpurged(ctx, batch, l.store.AppendNew)
}

// Has reports for each envelope whether its session holds any record with its
// key: any revision, a partial copy or a tombstone.
func (l *Ledger) Has(ctx context.Context, batch []envelope.HookEventEnvelope) ([]bool, error) {
	return l.store.Has(ctx, batch)
}

// Record is [store.Store.Record], which makes a Ledger fit for hookledger.Process.
func (l *Ledger) Record(ctx context.Context, e *envelope.HookEventEnvelope, repeatable bool) (sinks.Outcome, error) {
	if err := l.store.CheckFormat(); err != nil {
		return "", err
	}
	return l.store.Record(ctx, e, repeatable)
}

// Origin returns the home's random id, which it creates on first use.
func (l *Ledger) Origin(ctx context.Context) (string, error) { return l.store.Origin(ctx) }

// Blob returns the content of the blob that e names. It fails with
// fs.ErrNotExist for an event that came from another machine without its blob.
func (l *Ledger) Blob(e *envelope.HookEventEnvelope) ([]byte, error) {
	return store.ReadBlob(l.store.SessionPath(store.RefOf(e.Agent, e.SessionID)), e.Blob.SHA256, e.Blob.Bytes)
}

// A Problem is something wrong in one of the ledger's files.
type Problem struct {
	Path    string `json:"path"`
	Line    int64  `json:"line,omitempty"` // from 1; 0 for the whole file
	Message string `json:"message"`
	// Repairable says that Repair can fix it, and Repaired that it has.
	Repairable bool `json:"repairable"`
	Repaired   bool `json:"repaired"`
}

// Error gives the place and the message, as compilers do.
func (p Problem) Error() string {
	if p.Line == 0 {
		return p.Path + ": " + p.Message
	}
	return fmt.Sprintf("%s:%d: %s", p.Path, p.Line, p.Message)
}
