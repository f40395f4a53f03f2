package purge

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/sinks/jsonl"
	"github.com/hookledger/hookledger/taxonomy"
)

// A Source is a home or a file that the user has asked to copy. A stream or a
// gateway is never one: its purges count only where their origin is trusted.
type Source interface {
	// Records visits at least the records, tombstones too, whose lines pass a test.
	Records(ctx context.Context, wanted func(line []byte) bool, visit func(*envelope.HookEventEnvelope) error) error
}

// A Survey is what has been purged in a source.
//
// A purge counts if it was carried out there, which its tombstones show. Its
// ledger.purge event alone may have come from anyone, and counts only if the
// destination trusts it. Tombstones that no purge names are those of a purge by
// age alone: they keep events out, and erase none.
type Survey struct {
	// requested and aged hold the keys to erase, by the sort of their purge.
	requested, aged map[string]bool
	whose           Whose       // events those keys stand for
	tombstones      []tombstone // of those keys
	latest          time.Time   // of their purges
	// horizons holds the time up to which each session with a tombstone was purged.
	horizons map[sessionName]time.Time

	// What the source still has. It is known only if there are tombstones.
	held         map[uint64]bool // hashes of keys
	heldSessions map[sessionName]bool
}

// A naming is what a ledger.purge event says of a key.
type naming struct {
	at             time.Time
	byAge, trusted bool
}

func anyLine([]byte) bool { return true }

func mayBeRecord(line []byte) bool { return bytes.Contains(line, []byte(taxonomy.LedgerPurge)) }

func isRecord(e *event) bool { return !e.Purged && purgeRecords.Matches(e) }

func survey(ctx context.Context, from Source, trusted []string) (*Survey, error) {
	s := &Survey{requested: map[string]bool{}, aged: map[string]bool{}, horizons: map[sessionName]time.Time{}}
	namings, anyTombstone := map[string]naming{}, false
	var trustedRecords []event
	concerned := func(line []byte) bool { return mayBeRecord(line) || jsonl.MayBeTombstone(line) }
	err := from.Records(ctx, concerned, func(e *event) error {
		anyTombstone = anyTombstone || jsonl.WasPurged(e)
		if !isRecord(e) {
			return nil
		}
		n := naming{at: e.OccurredAt, byAge: e.Data.Reason == ReasonAge, trusted: slices.Contains(trusted, e.Author())}
		if n.trusted {
			trustedRecords = append(trustedRecords, *e)
		}
		for _, key := range e.Data.Targets {
			namings[strings.Clone(key)] = n
			if n.trusted {
				s.order(key, n)
			}
		}
		return nil
	})
	defer s.noteRecords(trustedRecords)
	if err != nil || !anyTombstone {
		return s, err
	}
	s.held, s.heldSessions = map[uint64]bool{}, map[sessionName]bool{}
	kept := prompts{}
	err = from.Records(ctx, anyLine, func(e *event) error {
		if jsonl.WasPurged(e) {
			s.noteTombstone(e, namings)
		}
		if e.Purged {
			return nil
		}
		kept.see(e)
		s.held[xxhash.Sum64String(e.IdempotencyKey)] = true
		if !s.heldSessions[sessionOf(e)] {
			s.heldSessions[sessionOf(e).detached()] = true
		}
		return nil
	})
	kept.complete(s.tombstones)
	return s, err
}

// noteRecords comes last, since a tombstone says best whose event a key stands for.
func (s *Survey) noteRecords(records []event) {
	buried := maps.Clone(s.whose.namers)
	for i := range records {
		for _, target := range records[i].Data.Targets {
			if buried[target] == nil {
				s.whose.addCopied(target, &records[i])
			}
		}
	}
}

func (s *Survey) order(key string, n naming) {
	if n.byAge {
		s.aged[strings.Clone(key)] = true
	} else {
		s.requested[strings.Clone(key)] = true
	}
	if n.at.After(s.latest) {
		s.latest = n.at
	}
}

func (s *Survey) noteTombstone(e *event, namings map[string]naming) {
	n, named := namings[e.IdempotencyKey]
	if !named || n.byAge || n.at.Before(e.OccurredAt) {
		n.at = e.OccurredAt.Add(nearby)
	}
	if named || e.Outline != "" {
		s.order(e.IdempotencyKey, n)
		s.whose.addCopied(e.IdempotencyKey, e)
		if e.Agent != taxonomy.Product {
			s.tombstones = append(s.tombstones, tombstoneOf(e))
		}
	}
	if n.at.After(s.horizons[sessionOf(e)]) {
		s.horizons[sessionOf(e).detached()] = n.at
	}
}

func (s *Survey) erasesAny() bool { return len(s.requested)+len(s.aged) > 0 }

// erases reports whether a purge erased e by its key, or an event that e is about.
func (s *Survey) erases(e *event) bool {
	named := s.requested[e.IdempotencyKey] || s.aged[e.IdempotencyKey]
	return named && !s.whose.Spares(e) || IsAbout(e, s.requested)
}

// copyTest returns the test for a destination's copies, under other keys, of what was purged.
func (s *Survey) copyTest() func(*event) bool {
	copies := newCopies(s.tombstones)
	return func(e *event) bool {
		session := sessionOf(e)
		purgedWhole := len(copies.bySession[session]) > 0 && !s.heldSessions[session]
		inPurgedSession := purgedWhole && e.Via == envelope.ViaHistory && !e.OccurredAt.After(s.horizons[session])
		isCopy := copies.Covers(e) || inPurgedSession
		return isCopy && !s.held[xxhash.Sum64String(e.IdempotencyKey)] && !s.erases(e)
	}
}

// Requests returns what a home has to erase to follow the survey's purges.
func (h *Home) Requests(ctx context.Context, s *Survey) ([]Request, error) {
	id, _, err := h.Ledger.Identity()
	if err != nil {
		return nil, err
	}
	whose := s.whose
	whose.Own = id.Origins()
	copies, err := h.planCopies(ctx, s.tombstones, s.copyTest())
	if err != nil {
		return nil, err
	}
	var requests []Request
	add := func(keys map[string]bool, f followed) {
		if len(keys) > 0 {
			f.at, f.copiesKnown, f.whose = s.latest, true, whose
			requests = append(requests, Request{Events: slices.Collect(maps.Keys(keys)), followed: &f})
		}
	}
	if len(s.requested) == 0 {
		add(s.aged, followed{byAge: true, copies: copies})
	} else {
		add(s.requested, followed{copies: copies})
		add(s.aged, followed{byAge: true})
	}
	return requests, nil
}
