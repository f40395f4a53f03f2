// Package recorder is the part of the JSONL ledger that a hook needs: it appends
// one event, and reads nothing back. It exists apart from package jsonl because
// it starts faster.
package recorder

import (
	"context"
	"os"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/sinks/jsonl/internal/store"
	"github.com/hookledger/hookledger/sinks"
)

// ErrNewerFormat says that a later release wrote the home. It is left untouched.
var ErrNewerFormat = store.ErrNewerFormat

// Options are a ledger's settings. The zero value is the default.
type Options struct {
	// SyncAlways syncs the file after every recorded event. Without it that is
	// done at the ends of turns and sessions, so a power cut, though not a killed
	// process, can lose the turn in progress.
	SyncAlways bool
	// NoSessionIndex turns off data/session_index.jsonl.
	NoSessionIndex bool
}

// A Recorder appends to the ledger in one home. It is safe for concurrent use.
type Recorder struct{ store *store.Store }

// New returns the recorder for a home, which is created on first use.
func New(home string, options Options) *Recorder {
	return &Recorder{store.New(home, store.Options(options))}
}

// Record appends an event that a hook has just fired, unless it is a duplicate.
// e comes with the key of a first occurrence, and gets its origin, its seq and,
// if it is repeatable, the key of the repeat that it is (see envelope.Repeats).
// One that names another origin keeps it, and its seq is its line in the session.
//
// It waits less than a second for the session's lock. An event that cannot go
// into the session goes into a spool, from which the next writer or reader
// takes it: that gives sinks.Stored together with an error that says why.
func (r *Recorder) Record(ctx context.Context, e *envelope.HookEventEnvelope, repeatable bool) (sinks.Outcome, error) {
	return r.store.Record(ctx, e, repeatable)
}

// HasSession reports whether anything of a session has been recorded.
func (r *Recorder) HasSession(agent, session string) bool {
	_, err := os.Stat(r.store.SessionPath(store.RefOf(agent, session)))
	return err == nil
}

// Origin returns the home's random id, which it creates on first use.
func (r *Recorder) Origin(ctx context.Context) (string, error) { return r.store.Origin(ctx) }
