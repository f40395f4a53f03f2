package store

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/sinks"
	"github.com/hookledger/hookledger/taxonomy"
)

// ErrOtherVersion is why AppendNew refuses an envelope.
var ErrOtherVersion = errors.New("the ledger has another version of that event")

// An entry is an envelope that is to be appended to a session.
type entry struct {
	event      *envelope.HookEventEnvelope // is never changed
	fromHook   bool                        // it has the key of a first occurrence, as a hook makes it
	repeatable bool                        // it may be a later occurrence, which gets a key of its own
	onlyNew    bool                        // refuse it if it is another version of a stored event

	final  *envelope.HookEventEnvelope // if not nil, gets the event as it is stored
	head   Head                        // of its line, if it is stored
	result sinks.Result
}

// append stores the entries that are new, with one write. After an error the
// session must not be used again.
func (s *session) append(entries ...*entry) error {
	meta := &s.index.meta
	start := Position{Line: int64(meta[metaLines]), Offset: int64(meta[metaSize])}
	lines, firstStart, err := s.prepare(nil, entries)
	if errors.Is(err, errIndexCorrupt) {
		if err := s.reindex(start.Offset); err != nil {
			return err
		}
		start.Line = int64(meta[metaLines])
		lines, firstStart, err = s.prepare(nil, entries)
	}
	if err != nil || len(lines) == 0 {
		return err
	}
	if firstStart != nil && s.store.isListedFromLostLine(s.ref) {
		firstStart = nil
	}
	start.Anchor = Anchor(lines)
	s.store.mark(s.ref, start)
	if firstStart != nil {
		s.store.markListingPending(s.ref)
	}
	if n, err := s.file.WriteAt(lines, start.Offset); err != nil {
		// A reader may have seen the complete lines, so remove only the rest.
		_ = s.file.Truncate(start.Offset + int64(bytes.LastIndexByte(lines[:n], '\n')+1))
		return err
	}
	s.store.listPending(s.ref, firstStart)
	// The key index is saved last, so that after a kill the next writer checks the session.
	s.saveIndex()
	return nil
}

// AppendLocked stores events in a session whose lock the caller holds.
func (s *Store) AppendLocked(ctx context.Context, ref Ref, events []envelope.HookEventEnvelope) error {
	if _, err := s.Origin(ctx); err != nil {
		return err
	}
	entries := make([]*entry, len(events))
	for i := range events {
		entries[i] = &entry{event: &events[i]}
	}
	return s.withLocked(ref, LongWait, func(session *session) error { return session.append(entries...) })
}

// prepare decides on each entry and indexes the new ones. It returns their lines,
// which it makes in an empty buffer, and the session's first session.start if it is among them.
func (s *session) prepare(buffer []byte, entries []*entry) (lines []byte, firstStart *envelope.HookEventEnvelope, err error) {
	lines = buffer
	var scratch *envelope.HookEventEnvelope // one for the batch, since an envelope is large
	for _, en := range entries {
		e := cmp.Or(en.final, scratch)
		if e == nil {
			scratch = new(envelope.HookEventEnvelope)
			e = scratch
		}
		*e = *en.event
		s.assignOriginAndSeq(e, en.fromHook)
		start := len(lines)
		lines, err = s.encodeIfNew(lines, en, e)
		if err != nil {
			return nil, nil, err
		}
		line := lines[start:]
		if len(line) == 0 {
			continue
		}
		if e.Kind == taxonomy.SessionStart && s.index.meta[metaStarted] == 0 {
			firstStart = new(*e)
		}
		en.head = HeadOf(e)
		if err := s.indexLine(line, int64(len(line)), &en.head); err != nil {
			return nil, nil, err
		}
		en.result.Outcome = sinks.Stored
	}
	return lines, firstStart, nil
}

// assignOriginAndSeq fills in whichever of the two e lacks.
func (s *session) assignOriginAndSeq(e *envelope.HookEventEnvelope, fromHook bool) {
	if e.Origin == "" {
		e.Origin = s.store.origin
	}
	if e.Seq != 0 {
		return
	}
	if e.Origin == s.store.origin {
		e.Seq = int64(s.index.meta[metaSeq]) + 1
	} else if fromHook { // at a gateway, on another's behalf
		e.Seq = int64(s.index.meta[metaLines]) + 1
	}
}

// encodeIfNew appends the line for e, the entry's copy of its event, and writes its
// blob. There is no line for a duplicate or a refusal, and the entry's result says which.
func (s *session) encodeIfNew(lines []byte, en *entry, e *envelope.HookEventEnvelope) ([]byte, error) {
	en.result = sinks.Result{Outcome: sinks.Duplicate}
	if err := e.Validate(); err != nil {
		en.refuse(err)
		return lines, nil
	}
	isNew, err := s.isNew(en, e)
	if err != nil {
		return nil, err
	}
	if !isNew {
		e.Seq = en.event.Seq
		return lines, nil
	}
	longer, blob, err := normalize.AppendFit(lines, e)
	if err != nil {
		en.refuse(err)
		return lines, nil
	}
	if blob != nil {
		if err := s.store.writeBlob(s.ref, e.Blob.SHA256, blob); err != nil {
			return nil, err
		}
	}
	return longer, nil
}

func (en *entry) refuse(reason error) {
	en.result = sinks.Result{Outcome: sinks.Refused, Reason: reason}
}

// isNew reports whether an entry must be stored as e, and gives a repeat its key.
func (s *session) isNew(en *entry, e *envelope.HookEventEnvelope) (bool, error) {
	h := HeadOf(e)
	earlier, err := s.find(h.Key)
	switch {
	case err != nil || len(earlier) == 0:
		return true, err
	case en.repeatable:
		return s.isNewRepeat(e, earlier[0])
	case en.fromHook, e.Purged: // a copy of a ledger's tombstone must not erase the event here
		return false, nil
	}
	isVersion := !slices.ContainsFunc(earlier, func(x indexEntry) bool {
		return x.Variant == h.Variant() || x.Variant&purgedFlag != 0
	})
	if isVersion && en.onlyNew {
		en.refuse(ErrOtherVersion)
		return false, nil
	}
	return isVersion, nil
}
