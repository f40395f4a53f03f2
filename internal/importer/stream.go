package importer

import (
	"context"
	"errors"
	"iter"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/taxonomy"
)

// A stream is a session's events that came from transcripts. Readers order them
// by seq, which the ledger gives out as they are stored. So where an event
// belongs before some that are stored already, those are moved behind it: each
// gets a revision with a new seq.
type stream struct {
	session *session
	origin  string
	stored  map[uint64]stored // by shortKey
	latest  time.Time         // among this origin's
	newest  time.Time         // among them all

	// priors are loaded by rekey, from priorsSince on.
	priors      *readPriors
	priorsSince time.Time

	// passed is the seq of the latest stored event that the transcript has come by.
	passed int64
	added  bool

	// While events are being moved, next is the first that has not been yet.
	next *envelope.HookEventEnvelope
	pull func() (*envelope.HookEventEnvelope, error, bool)
	stop func()
}

// stored is what must be known of an event in the stream.
type stored struct {
	seq, revision int64
	at            int64 // in milliseconds
	size          int64
	has           parts
	counts        uint32
	final         bool // nothing may replace it
	unseen        bool // the transcript has not given it yet
}

// shortKey saves memory, as a session may have a million events.
func shortKey(e *envelope.HookEventEnvelope) uint64 { return shortKeyOf(e.IdempotencyKey) }

func shortKeyOf(key string) uint64 { return xxhash.Sum64String(key) }

func storedOf(e *envelope.HookEventEnvelope) stored {
	return stored{
		seq: e.Seq, revision: e.Revision, at: e.OccurredAt.UnixMilli(), has: partsOf(e), final: e.Partial || e.Blob.SHA256 != "",
		size: int64(len(e.Data.Response)) + e.Data.Usage.Tokens(), counts: countsOf(e),
	}
}

// isSupersededBy reports whether the transcript now has a longer message or a higher
// count, or shows that a turn went on after what had looked like its end.
func (old stored) isSupersededBy(it *item) bool {
	now := storedOf(it.e)
	if it.e.Kind == taxonomy.TurnUsage && old.final == now.final {
		return now.size > old.size || old.isCorrectedBy(it) // counts are no content
	}
	if old.final || now.final {
		return false
	}
	if endsAgentTurn(it.e.Kind) && it.timed && now.at != old.at {
		return now.at > old.at
	}
	return now.size > old.size
}

// isCorrectedBy reports whether the record that gave a stored count now gives another,
// as it does to a better reader. A whole session's count may only be an older one.
func (old stored) isCorrectedBy(it *item) bool {
	sameRecord := it.timed && it.e.TurnID != "" && it.e.OccurredAt.UnixMilli() == old.at
	return sameRecord && old.unseen && countsOf(it.e) != old.counts
}

// countsOf returns a hash of an event's token counts.
func countsOf(e *envelope.HookEventEnvelope) uint32 {
	if e.Kind != taxonomy.TurnUsage {
		return 0
	}
	return uint32(xxhash.Sum64String(tokenText(&e.Data.Usage)))
}

func (st *stream) observe(e *envelope.HookEventEnvelope) {
	s := storedOf(e)
	s.unseen = true
	// A marker may be longer than its secret, which must not pass for growth.
	s.size += int64(len(st.session.im.Options.Redactor.Text(e.Data.Response)) - len(e.Data.Response))
	if e.OccurredAt.After(st.newest) {
		st.newest = e.OccurredAt
	}
	if e.Origin != st.origin {
		s.seq = 0
	} else if e.OccurredAt.After(st.latest) {
		st.latest = e.OccurredAt
	}
	st.stored[shortKey(e)] = s
}

// put stores an event, or what it says beyond the stored one of its key.
func (st *stream) put(ctx context.Context, it *item) error {
	if err := st.rekey(ctx, it); err != nil {
		return err
	}
	e, why := it.e, adding
	old, known := st.stored[shortKey(e)]
	st.see(e)
	if known && !old.isSupersededBy(it) {
		st.passed = max(st.passed, old.seq)
		st.session.supplement(e.IdempotencyKey, old.has, it)
		return st.moveWhile(ctx, func(next *envelope.HookEventEnvelope) bool { return next.Seq <= st.passed })
	} else if known {
		e.Revision, why = old.revision+1, revising
	}
	if e.Kind != taxonomy.ToolBefore && e.Kind != taxonomy.ToolAfter { // which do not grow
		st.stored[shortKey(e)] = storedOf(e)
	}
	if !st.added && st.latest.After(it.clock) && e.Kind != taxonomy.SessionEnd {
		if err := st.startMoving(ctx, it.clock); err != nil {
			return err
		}
	}
	st.added = true
	err := st.moveWhile(ctx, func(next *envelope.HookEventEnvelope) bool { return next.OccurredAt.Before(it.clock) })
	st.session.im.queue(e, it.provenance(why))
	return err
}

// startMoving finds the first stored event that belongs after a time.
func (st *stream) startMoving(ctx context.Context, after time.Time) (err error) {
	errStop, found := errors.New("enough"), false
	st.pull, st.stop = iter.Pull2(func(yield func(*envelope.HookEventEnvelope, error) bool) {
		err := st.session.recorded(ctx, func(e *envelope.HookEventEnvelope) error {
			if e.Via != envelope.ViaHistory || e.Origin != st.origin {
				return nil
			}
			found = found || e.Seq > st.passed && e.OccurredAt.After(after)
			if found && !yield(e, nil) {
				return errStop
			}
			return nil
		})
		if err != nil && !errors.Is(err, errStop) {
			yield(nil, err)
		}
	})
	st.next, err, _ = st.pull()
	return err
}

func (st *stream) moveWhile(ctx context.Context, due func(next *envelope.HookEventEnvelope) bool) (err error) {
	for im := st.session.im; err == nil && st.next != nil && due(st.next); {
		e := st.next
		if s := st.stored[shortKey(e)]; s.revision == e.Revision { // else it has been replaced
			e.ID, e.Seq = envelope.NewID(im.now()), 0
			e.Revision++
			s.revision = e.Revision
			st.stored[shortKey(e)] = s
			im.queue(e, provenance{purpose: moving})
		}
		err = im.flushIfFull(ctx)
		if err == nil {
			st.next, err, _ = st.pull()
		}
	}
	return err
}

// finish moves the rest.
func (st *stream) finish(ctx context.Context) error {
	return st.moveWhile(ctx, func(*envelope.HookEventEnvelope) bool { return true })
}

func (st *stream) close() {
	if st.stop != nil {
		st.stop()
	}
}
