// Package jsonl reads and writes the local ledger: envelopes in append-only
// files, one to a line, in a folder for each session.
//
// Any number of processes may append and read at once. A line counts only once
// its newline is written, so a crash can leave a fragment but never half an
// event; the next writer sets the fragment aside. Each key, revision and partial
// mark is stored once. Network file systems are not supported.
//
// Nothing here redacts: hookledger.Process does, before it records. Upkeep is
// left to the commands check, compress and purge, which are safe beside a
// Ledger that is in use.
package jsonl

import (
	"context"
	"errors"
	"time"

	"github.com/hookledger/hookledger/envelope"
	impl "github.com/hookledger/hookledger/internal/sinks/jsonl"
	"github.com/hookledger/hookledger/internal/sinks/jsonl/recorder"
	"github.com/hookledger/hookledger/sinks"
	"github.com/hookledger/hookledger/taxonomy"
)

// ErrNewerFormat says that a later release wrote the home. It is left untouched.
var ErrNewerFormat = recorder.ErrNewerFormat

// Options are a ledger's settings. The zero value is the default.
type Options struct {
	// SyncAlways makes Record sync the file after every event. Without it that is
	// done at the ends of turns and sessions, so a power cut, though not a killed
	// process, can lose the turn in progress.
	SyncAlways bool
	// NoSessionIndex turns off data/session_index.jsonl.
	NoSessionIndex bool
	// Damaged, which may be nil, is told of each line or file that a reader has to
	// pass over. The error gives its place and the reason.
	Damaged func(error)
}

// A Ledger is the ledger in one home. It is a [sinks.Sink], a [sinks.Source] and
// a hookledger.Ledger. It is safe for concurrent use, and needs no closing.
type Ledger struct{ impl *impl.Ledger }

// Open returns the ledger in a home, which is created by the first write. It
// fails with [ErrNewerFormat] if a later release wrote the home.
func Open(home string, options Options) (*Ledger, error) {
	o := impl.Options{Options: recorder.Options{SyncAlways: options.SyncAlways, NoSessionIndex: options.NoSessionIndex}}
	if options.Damaged != nil {
		o.Damaged = func(p impl.Problem) { options.Damaged(errors.New(p.String())) }
	}
	l, err := impl.Open(home, o)
	if err != nil {
		return nil, err
	}
	return &Ledger{l}, nil
}

// Origin returns the home's random id, which it creates on first use.
func (l *Ledger) Origin(ctx context.Context) (string, error) { return l.impl.Origin(ctx) }

// Append implements [sinks.Sink], and returns once the batch is on disk. An
// envelope with no origin becomes this home's, and then one with no seq gets
// the session's next. One that is too large is fitted with normalize.Fit.
func (l *Ledger) Append(ctx context.Context, batch []envelope.HookEventEnvelope) ([]sinks.Result, error) {
	return l.impl.Append(ctx, batch)
}

// Record appends an event that a hook has just fired, unless it is a duplicate.
// e comes with the key of a first occurrence, and gets its origin, its seq and,
// if it is repeatable, the key of the repeat that it is (see [envelope.Repeats]).
// One that names another origin keeps it, and its seq is its line in the session.
//
// It waits less than a second for the session's lock. An event that cannot go
// into the session goes into a spool, from which the next writer or reader
// takes it: that gives [sinks.Stored] together with an error that says why.
func (l *Ledger) Record(ctx context.Context, e *envelope.HookEventEnvelope, repeatable bool) (sinks.Outcome, error) {
	return l.impl.Record(ctx, e, repeatable)
}

// Read implements [sinks.Source]. Its cost is that of what is new. A cursor
// survives compression, purging and the loss of state/.
func (l *Ledger) Read(ctx context.Context, from sinks.Cursor, deliver func([]envelope.HookEventEnvelope, sinks.Cursor) error) error {
	return l.impl.Read(ctx, from, deliver)
}

// End returns the cursor after everything that the ledger holds now.
func (l *Ledger) End(ctx context.Context) (sinks.Cursor, error) { return l.impl.End(ctx) }

// A Query picks the events that meet all of its conditions. The zero Query picks them all.
type Query struct {
	// Agent, Session and Project are whole names.
	Agent, Session, Project string
	// Kinds are kinds, or families of them such as "tool".
	Kinds []taxonomy.Kind
	// Since and Until bound occurred_at. Until itself is left out.
	Since, Until time.Time
	// Last keeps only so many events from the end. 0 keeps all.
	Last int
}

// Events visits the events that q picks: one for each key, the highest full
// revision. Sessions come one after another, the most recently active last, and
// each in its own order. An event is visit's to keep, and an error from visit
// ends the visits and is returned.
func (l *Ledger) Events(ctx context.Context, q Query, visit func(*envelope.HookEventEnvelope) error) error {
	return l.impl.Events(ctx, impl.Query{
		Agent: q.Agent, Session: q.Session, Project: q.Project, Kinds: q.Kinds, Since: q.Since, Until: q.Until, Last: q.Last,
	}, visit)
}

// Lookup returns the events of one session that have the given idempotency
// keys, as Events would give them. A key that is unknown or purged is left out.
//
// It reads the lines that it needs, and not the session. Ask for many keys at
// once: in a compressed part, neighbours share the work.
func (l *Ledger) Lookup(ctx context.Context, agent, sessionID string, keys ...string) (map[string]*envelope.HookEventEnvelope, error) {
	return l.impl.Lookup(ctx, agent, sessionID, keys...)
}

// Blob returns the content of the blob that e names. It fails with
// fs.ErrNotExist for an event that came from another machine without its blob.
func (l *Ledger) Blob(e *envelope.HookEventEnvelope) ([]byte, error) { return l.impl.Blob(e) }
