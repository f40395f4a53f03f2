package jsonl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/sinks"
	"github.com/hookledger/hookledger/sinks/jsonl/store"
)

// The most that one batch holds.
const (
	batchEvents = 1024
	batchBytes  = 4 << 20
)

// A cursor is a span in one journal, and the line to go on from within it.
type cursor struct {
	journal      string
	offset, line int64
}

func (c cursor) encode() sinks.Cursor {
	return sinks.Cursor(fmt.Sprintf("%s:%d:%d", c.journal, c.offset, c.line))
}

// resume reads a cursor. One from a journal that is gone starts over.
func (j *journal) resume(from sinks.Cursor) (c cursor) {
	_, err := fmt.Sscan(strings.ReplaceAll(string(from), ":", " "), &c.journal, &c.offset, &c.line)
	inJournal := c.journal == j.id && c.offset >= j.start && c.offset <= j.size
	if err != nil || !inJournal {
		return cursor{journal: j.id, offset: j.start}
	}
	return c
}

// withJournal calls use with the journal up to date, unless there is no home.
func (l *Ledger) withJournal(ctx context.Context, use func(*journal) error) error {
	if err := l.updateJournal(ctx); err != nil {
		return err
	}
	j, err := l.openJournal()
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer j.file.Close()
	return use(j)
}

// End returns the cursor after everything that the ledger holds now.
func (l *Ledger) End(ctx context.Context) (end sinks.Cursor, err error) {
	err = l.withJournal(ctx, func(j *journal) error {
		end = cursor{journal: j.id, offset: j.size}.encode()
		return nil
	})
	return end, err
}

// Read implements sinks.Source. Its cost is that of what is new. A cursor
// survives compression, purging and the loss of state/.
func (l *Ledger) Read(ctx context.Context, from sinks.Cursor, deliver func([]envelope.HookEventEnvelope, sinks.Cursor) error) error {
	r := batcher[envelope.HookEventEnvelope]{ledger: l, parse: decodeUnpurged, deliver: deliver}
	return r.read(ctx, from)
}

// Walk delivers what Read would from the start, a session at a time. It needs no
// journal, so it works on a home that cannot be written, and leaves a backup as
// it is, but for storing what waits in its spool. Its cursors mean nothing.
func (l *Ledger) Walk(ctx context.Context, deliver func([]envelope.HookEventEnvelope, sinks.Cursor) error) error {
	if err := l.store.CheckFormat(); err != nil {
		return err
	}
	drainErr := l.store.DrainSpool(ctx)
	refs, err := l.pickSessions(&Query{})
	if err != nil {
		return err
	}
	r := batcher[envelope.HookEventEnvelope]{ledger: l, parse: decodeUnpurged, deliver: deliver}
	for _, ref := range refs {
		r.at.line = 0
		if err := errors.Join(ctx.Err(), r.readSpan(span{ref: ref, end: math.MaxInt64})); err != nil {
			return err
		}
	}
	if err := r.flush(); err != nil || drainErr == nil {
		return err
	}
	spool := l.store.Path("data", "spool")
	return fmt.Errorf("the events in %s were left out: %w; read a copy of that home that can be written", spool, drainErr)
}

// ReadSession delivers what Read would of one session, from its start. It leaves
// damaged lines for Read to report. Its cursors mean nothing, and the events are
// sure to be on disk only once it returns.
func (l *Ledger) ReadSession(ctx context.Context, agent, id string, deliver func([]envelope.HookEventEnvelope, sinks.Cursor) error) error {
	skipDamaged := func(text []byte, e *envelope.HookEventEnvelope) (bool, error) {
		wanted, err := decodeUnpurged(text, e)
		return wanted && err == nil, nil
	}
	r := batcher[envelope.HookEventEnvelope]{ledger: l, parse: skipDamaged, deliver: deliver}
	ref := store.RefOf(agent, id)
	if err := errors.Join(ctx.Err(), r.readSpan(span{ref: ref, end: math.MaxInt64})); err != nil {
		return err
	}
	// The journal may not list the last lines yet, and a power cut must not take them back.
	_ = fsx.SyncFile(l.store.SessionPath(ref, store.LiveFile)) // there may be only parts, which are synced
	return r.flush()
}

func decodeUnpurged(text []byte, e *envelope.HookEventEnvelope) (bool, error) {
	err := decode(text, e)
	return !e.Purged, err
}

// eachSpan visits the spans that are listed after a cursor, each with the cursor from
// which it is to be read. It returns the cursor after the last, or "" if nothing is new.
func (l *Ledger) eachSpan(ctx context.Context, from sinks.Cursor, visit func(span, cursor) error) (end sinks.Cursor, err error) {
	gapped := false
	readJournal := func(j *journal) error {
		start := j.resume(cmp.Or(end, from))
		err := j.each(start.offset, func(s span, offset int64) error {
			if err := ctx.Err(); err != nil {
				return err
			}
			if offset == start.offset {
				return visit(s, start)
			}
			return visit(s, cursor{journal: j.id, offset: offset})
		})
		if start.offset < j.size {
			end = cursor{journal: j.id, offset: j.size}.encode()
		}
		gapped = j.gapped
		return err
	}
	err = l.withJournal(ctx, readJournal)
	if err != nil || !gapped {
		return end, err
	}
	// The lines of the lost spans are listed again, at the end.
	if err := l.Rescan(ctx); err != nil {
		return end, err
	}
	err = l.withJournal(ctx, readJournal)
	return end, err
}

// A batcher gathers lines into batches.
type batcher[T any] struct {
	ledger *Ledger
	// parse makes an item of a line, and reports whether it is wanted.
	parse   func([]byte, *T) (bool, error)
	deliver func([]T, sinks.Cursor) error
	// skips, which may be nil, reports whether a segment is known to have no wanted line.
	skips func(segment) bool

	at            cursor
	batch         []T
	bytes         int64
	reportsLosses bool // it may write to the home
}

// read delivers what the journal lists after a cursor.
func (r *batcher[T]) read(ctx context.Context, from sinks.Cursor) error {
	r.reportsLosses = true
	end, err := r.ledger.eachSpan(ctx, from, func(s span, at cursor) error {
		r.at = at
		return r.readSpan(s)
	})
	if err != nil || end == "" {
		return err
	}
	return r.deliver(r.batch, end)
}

func (r *batcher[T]) readSpan(sp span) error {
	s, err := r.ledger.snapshot(sp.ref)
	if err != nil {
		return err
	}
	defer s.close()
	wanted := *s
	if r.skips != nil {
		wanted.segments = slices.DeleteFunc(slices.Clone(s.segments), r.skips)
	}
	return r.ledger.skipUnreadable(wanted.scan(sp.from, func(ln *line) error {
		if ln.number >= sp.end {
			return errStop
		}
		if ln.number < r.at.line {
			return nil
		}
		r.at.line = ln.number + 1
		last := len(r.batch)
		r.batch = slices.Grow(r.batch, 1)[:last+1] // parsed in place, since an envelope is large
		wanted, err := r.parse(ln.Text, &r.batch[last])
		if err != nil {
			r.ledger.damaged(ln.damage(err))
			if r.reportsLosses && ln.hasZeros() {
				_ = r.ledger.store.ReportLoss(sp.ref) // else check finds it
			}
		}
		if wanted && err == nil {
			r.bytes += ln.Size
		} else {
			r.batch = slices.Delete(r.batch, last, last+1) // which clears it for the next
		}
		if len(r.batch) < batchEvents && r.bytes < batchBytes {
			return nil
		}
		return r.flush()
	}))
}

func (r *batcher[T]) flush() error {
	batch := r.batch
	r.batch, r.bytes = make([]T, 0, len(batch)), 0
	return r.deliver(batch, r.at.encode())
}

func decode(text []byte, e *envelope.HookEventEnvelope) error {
	if err := e.UnmarshalJSON(text); err != nil {
		return err
	}
	return e.Validate()
}

// skipUnreadable reports a file that cannot be read as damage, so that it does not
// keep a reader from the other sessions.
func (l *Ledger) skipUnreadable(err error) error {
	if unreadable, ok := errors.AsType[unreadableError](err); ok {
		l.damaged(unreadable.Problem)
		return nil
	}
	return err
}
