// Package store is the append path of the JSONL ledger, and the layout of its files.
// It is apart from package jsonl so that the hook links no decompressor, whose
// start-up cost every tool call would pay.
//
// Under a home, it keeps:
//
//	sessions/AGENT/ID/events.jsonl   the live file, to which writers append under a lock
//	sessions/AGENT/ID/events.*-*     parts: earlier lines, closed and compressed
//	sessions/AGENT/ID/blobs/         payloads that are too large for a line
//	data/spool/                      events that could not get their session's lock
//	data/session_index.jsonl         a line for each session that has started
//	data/origin.json                 the home's identity
//	state/keys/                      each session's key index, which finds duplicates
//	state/changed/                   marks on the sessions that have new lines
//
// All of state/ can be rebuilt from the rest.
package store

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"time"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/sinks"
	"github.com/hookledger/hookledger/taxonomy"
)

const (
	// hookWait is how long a hook waits for a session's lock. Claude Code kills
	// a SessionEnd hook after about a second.
	hookWait = 700 * time.Millisecond
	// LongWait is for commands, which have nowhere else to put their work.
	LongWait = 30 * time.Second
	// hookIndexTimeout is how long one hook works on a lost key index.
	hookIndexTimeout = time.Second
)

// Options are a ledger's settings. The zero value is the default.
type Options struct {
	// SyncAlways makes Record sync the file after every event. Without it that is
	// done at the ends of turns and sessions, so a power cut, though not a killed
	// process, can lose the turn in progress.
	SyncAlways bool
	// NoSessionIndex turns off data/session_index.jsonl.
	NoSessionIndex bool
	// Damaged, which may be nil, is told of each line or file that a reader has to
	// pass over. The error is a jsonl.Problem.
	Damaged func(error)
}

// A Store writes to the ledger in one home. It is safe for concurrent use.
type Store struct {
	home    string
	options Options
	// now is the clock for hookIndexTimeout.
	now func() time.Time

	mu     sync.Mutex
	origin string
}

// New returns the store for a home. It touches no file.
func New(home string, options Options) *Store {
	return &Store{home: home, options: options, now: time.Now}
}

// Record appends an event that a hook has just fired, unless it is a duplicate.
// e comes with the key of a first occurrence, and gets its origin, its seq and,
// if it is repeatable, the key of the repeat that it is (see envelope.Repeats).
// One that names another origin keeps it, and its seq is its line in the session.
//
// It waits less than a second for the session's lock. An event that cannot go
// into the session goes into a spool, from which the next writer or reader
// takes it: that gives sinks.Stored together with an error that says why.
func (s *Store) Record(ctx context.Context, e *envelope.HookEventEnvelope, repeatable bool) (sinks.Outcome, error) {
	ref := RefOf(e.Agent, e.SessionID)
	entry := entry{event: e, final: new(envelope.HookEventEnvelope), fromHook: true, repeatable: repeatable}
	if _, err := s.Origin(ctx); err != nil {
		return "", err
	}
	spooled, wait := s.HasSpool(ref), hookWait
	if spooled {
		wait /= 8 // it was stuck before; do not make every hook wait it out
	}
	var syncErr error
	err := s.withSession(ctx, ref, wait, func(session *session) error {
		if spooled {
			if err := session.drainSpool(); err != nil {
				return err
			}
		}
		if err := session.append(&entry); err != nil || entry.result.Outcome != sinks.Stored {
			return err
		}
		if s.options.SyncAlways || e.Kind == taxonomy.TurnEnd || e.Kind == taxonomy.SessionEnd {
			syncErr = session.sync() // it is stored, so it must not be spooled as well
		}
		return nil
	})
	if err != nil {
		if spoolErr := s.spool(ref, e, repeatable); spoolErr != nil {
			return "", fmt.Errorf("%w; nor could it be spooled: %w", err, spoolErr)
		}
		return sinks.Stored, fmt.Errorf("the event waits in the spool: %w", err)
	}
	*e = *entry.final
	return entry.result.Outcome, errors.Join(entry.result.Reason, syncErr)
}

// Append implements sinks.Sink. An envelope with no origin becomes this home's,
// and one with no seq gets the session's next.
func (s *Store) Append(ctx context.Context, batch []envelope.HookEventEnvelope) ([]sinks.Result, error) {
	return s.appendBatch(ctx, batch, false)
}

// AppendNew is Append, but stores no further version of any event.
func (s *Store) AppendNew(ctx context.Context, batch []envelope.HookEventEnvelope) ([]sinks.Result, error) {
	return s.appendBatch(ctx, batch, true)
}

func (s *Store) appendBatch(ctx context.Context, batch []envelope.HookEventEnvelope, onlyNew bool) ([]sinks.Result, error) {
	if _, err := s.Origin(ctx); err != nil {
		return nil, err
	}
	if err := s.CheckFormat(); err != nil {
		return nil, err
	}
	type name struct{ agent, session string }
	var (
		entries  = make([]entry, len(batch))
		sessions = map[name][]*entry{}
		order    []name
	)
	for i := range batch {
		entries[i].event, entries[i].onlyNew = &batch[i], onlyNew
		n := name{batch[i].Agent, batch[i].SessionID}
		if sessions[n] == nil {
			order = append(order, n)
		}
		sessions[n] = append(sessions[n], &entries[i])
	}
	var written []Ref
	for _, n := range order {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		ref := RefOf(n.agent, n.session)
		err := s.withSession(ctx, ref, LongWait, func(session *session) error {
			if err := session.drainSpool(); err != nil {
				return err
			}
			return session.append(sessions[n]...)
		})
		if err != nil {
			return nil, err
		}
		// Duplicates are synced too: whoever wrote them may not have got that far.
		written = append(written, ref)
	}
	if err := s.syncSessions(written); err != nil {
		return nil, err
	}
	results := make([]sinks.Result, len(entries))
	for i := range entries {
		results[i] = entries[i].result
	}
	return results, nil
}

func (s *Store) syncSessions(refs []Ref) error {
	const many = 8
	if len(refs) >= many && fsx.SyncAll(s.Path("sessions")) {
		return nil
	}
	for _, ref := range refs {
		// Compression may have moved the file since, and has synced it if so.
		if err := fsx.SyncFile(s.SessionPath(ref, LiveFile)); err != nil && !isMissing(err) {
			return err
		}
		if err := s.syncNames(ref); err != nil {
			return err
		}
	}
	return nil
}

// syncNames makes the path to a session's files durable.
func (s *Store) syncNames(ref Ref) error {
	dir := s.SessionPath(ref)
	return errors.Join(fsx.SyncDir(dir), fsx.SyncDir(filepath.Dir(dir)), fsx.SyncDir(s.Path("sessions")), fsx.SyncDir(s.home))
}

// Lock takes a session's lock.
func (s *Store) Lock(ctx context.Context, ref Ref, wait time.Duration) (unlock func(), err error) {
	return fsx.Lock(ctx, s.SessionPath(ref, lockFile), wait)
}
