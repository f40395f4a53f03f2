package store

import (
	"io"
	"time"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/textio"
)

// doubleFiringWindow is how long after an event a host may still deliver it a second time.
const doubleFiringWindow = 30 * time.Second

// isNewRepeat applies the rule of envelope.Repeats to an event whose first
// occurrence is stored, and gives it its key. Unlike an import, a hook knows
// when it fired, so time also tells a repeat from a double firing.
func (s *session) isNewRepeat(e *envelope.HookEventEnvelope, first indexEntry) (bool, error) {
	count, latest, err := s.latestRepeat(e.IdempotencyKey, first)
	if err != nil {
		return false, err
	}
	meta := &s.index.meta
	latestKey := envelope.RepeatKey(e.IdempotencyKey, count)
	noOtherKindSince := meta[metaRunKind] == uint64(kindHash(e.Kind)) && uint64(latest.Line) >= meta[metaRunStart]
	if noOtherKindSince && !s.firedApart(e, parseKey(latestKey), latest) {
		e.IdempotencyKey = latestKey
		return false, nil
	}
	e.IdempotencyKey = envelope.RepeatKey(e.IdempotencyKey, count+1)
	return true, nil
}

// latestRepeat returns the highest stored repeat count of a key, and its entry.
// Repeats are numbered without gaps, so doubling and halving find it.
func (s *session) latestRepeat(firstKey string, first indexEntry) (stored int, latest indexEntry, err error) {
	latest = first
	free := 0 // the lowest count that is known not to be stored
	for free != stored+1 {
		n := 2*stored + 1
		if free != 0 {
			n = (stored + free) / 2
		}
		found, err := s.find(parseKey(envelope.RepeatKey(firstKey, n)))
		if err != nil {
			return 0, latest, err
		}
		if len(found) > 0 {
			stored, latest = n, found[0]
		} else {
			free = n
		}
	}
	return stored, latest, nil
}

// firedApart reports whether only time tells e from a stored event, and does.
func (s *session) firedApart(e *envelope.HookEventEnvelope, key IndexKey, stored indexEntry) bool {
	hasOwnID := e.TurnID != "" || e.Data.Tool.CallID != ""
	if hasOwnID {
		return false
	}
	at, known := s.timeOf(key, stored)
	return known && e.OccurredAt.Sub(at).Abs() > doubleFiringWindow
}

// timeOf returns when a stored event occurred. For one that has been compressed
// it returns the end of the latest part, since a hook links no decompressor.
func (s *session) timeOf(key IndexKey, stored indexEntry) (at time.Time, known bool) {
	var heads HeadReader
	line, err := textio.NewLines(io.NewSectionReader(s.file, stored.Offset, envelope.MaxLine), envelope.MaxLine).Next()
	if err == nil {
		head, err := heads.Read(line.Text)
		if err == nil && head.Key == key {
			return head.Time, true
		}
	}
	parts, err := s.store.Parts(s.ref)
	if err != nil || len(parts) == 0 {
		return at, false
	}
	summary, err := parts[len(parts)-1].Summary()
	return summary.Last, err == nil
}
