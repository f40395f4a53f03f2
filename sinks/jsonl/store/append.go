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

// An entry is an envelope on its way into a session.
type entry struct {
	event      *envelope.HookEventEnvelope // which stays as it is
	fired      bool                        // it comes from a hook, with the key of a first occurrence
	repeatable bool                        // so it may be a later occurrence, with a key of its own
	onlyNew    bool                        // it must not be another version of an event that is here

	final  *envelope.HookEventEnvelope // if not nil, gets the event as it is stored
	result sinks.Result
}

// append stores the entries that are new, with one write. After an error the
// session must not be used again.
func (s *session) append(entries ...*entry) error {
	meta := &s.index.Meta
	start := Position{Line: int64(meta[metaLines]), Offset: int64(meta[metaSize])}
	lines, opener, err := s.prepare(entries)
	if errors.Is(err, errIndexCorrupt) {
		if err = s.reindex(start.Offset); err == nil {
			start.Line = int64(meta[metaLines])
			lines, opener, err = s.prepare(entries)
		}
	}
	if err != nil || len(lines) == 0 {
		return err
	}
	if opener != nil && s.store.isListedFromLostLine(s.ref) {
		opener = nil
	}
	start.Anchor = Anchor(lines)
	s.store.mark(s.ref, start)
	if opener != nil {
		s.store.promiseListing(s.ref)
	}
	if n, err := s.file.WriteAt(lines, start.Offset); err != nil {
		// A reader may have seen the whole lines, so only the rest goes.
		_ = s.file.Truncate(start.Offset + int64(bytes.LastIndexByte(lines[:n], '\n')+1))
		return err
	}
	// The key index goes last, so that after a kill the next writer looks twice.
	if opener != nil && s.store.IndexSession(opener) == nil {
		_ = s.store.dropPromise(s.ref) // one that stays is kept by finding the line there
	}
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

// prepare decides on each entry and indexes the new ones. It returns their
// lines, and the session's first session.start if it is among them.
func (s *session) prepare(entries []*entry) (lines []byte, opener *envelope.HookEventEnvelope, err error) {
	meta := &s.index.Meta
	fitted := make([][]byte, 0, len(entries))
	var scratch *envelope.HookEventEnvelope // one for the batch, since an envelope is large
	for _, en := range entries {
		e := cmp.Or(en.final, scratch)
		if e == nil {
			scratch = new(envelope.HookEventEnvelope)
			e = scratch
		}
		*e, en.result = *en.event, sinks.Result{Outcome: sinks.Duplicate}
		if e.Origin == "" {
			e.Origin = s.store.origin
		}
		if e.Seq == 0 && e.Origin == s.store.origin {
			e.Seq = int64(meta[metaSeq]) + 1
		} else if e.Seq == 0 && en.fired { // at a gateway, on another's behalf
			e.Seq = int64(meta[metaLines]) + 1
		}
		if invalid := e.Validate(); invalid != nil {
			en.result = sinks.Result{Outcome: sinks.Refused, Reason: invalid}
			continue
		}
		if isNew, err := s.isNew(en, e); err != nil {
			return nil, nil, err
		} else if !isNew {
			e.Seq = en.event.Seq
			continue
		}
		line, blob, unfit := normalize.Fit(e)
		if unfit != nil {
			en.result = sinks.Result{Outcome: sinks.Refused, Reason: unfit}
			continue
		}
		if blob != nil {
			if err := s.store.writeBlob(s.ref, e.Blob.SHA256, blob); err != nil {
				return nil, nil, err
			}
		}
		if e.Kind == taxonomy.SessionStart && meta[metaStarted] == 0 {
			opener = new(*e)
		}
		h := HeadOf(e)
		if err := s.noteLine(line, int64(len(line)), &h); err != nil {
			return nil, nil, err
		}
		en.result.Outcome, fitted = sinks.Stored, append(fitted, line)
	}
	if len(fitted) == 1 {
		return fitted[0], opener, nil
	}
	return slices.Concat(fitted...), opener, nil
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
	case en.fired, e.Purged: // a copy of a ledger's tombstone must not erase the event here
		return false, nil
	}
	isVersion := !slices.ContainsFunc(earlier, func(x indexEntry) bool {
		return x.Variant == h.Variant() || x.Variant&purgedFlag != 0
	})
	if isVersion && en.onlyNew {
		en.result = sinks.Result{Outcome: sinks.Refused, Reason: ErrOtherVersion}
		return false, nil
	}
	return isVersion, nil
}
