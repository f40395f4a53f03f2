// Package sinktest is the suite that every sink and source passes.
package sinktest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/sinks"
	"github.com/hookledger/hookledger/taxonomy"
)

// A Backend is a new, empty sink, and what it promises.
type Backend struct {
	Sink sinks.Sink
	// Source gives back what the sink took. Without one, nothing is read back.
	Source sinks.Source
	// DropsRepeats is true of a store. A transport may deliver an envelope twice.
	DropsRepeats bool
	// TurnKeys is for a sink that turns envelopes into something else, and so has
	// no Source. It lists the keys of the turn.end events whose turns arrived.
	TurnKeys func() []string
}

// Sample returns the nth event of a session. Its key depends on both.
func Sample(session string, n int) envelope.HookEventEnvelope {
	at := time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC).Add(time.Duration(n) * time.Second)
	e := envelope.HookEventEnvelope{
		SchemaVersion: envelope.SchemaVersion, ID: envelope.NewID(at), Origin: "sinktest", Seq: int64(n),
		Kind: taxonomy.TurnEnd, Agent: "generic", SessionID: session, TurnID: fmt.Sprint("t", n),
		OccurredAt: at, CapturedAt: at, Data: envelope.Data{Prompt: fmt.Sprint("prompt ", n), Response: "done"},
	}
	e.IdempotencyKey = envelope.Identity{}.Key(&e)
	e.Trace = envelope.NewTrace(&e, "")
	return e
}

// Run holds a backend to the contracts. open is called once for each case.
func Run(t *testing.T, open func(*testing.T) Backend) {
	t.Helper()
	for _, c := range []struct {
		name string
		run  func(suite)
	}{
		{"an empty batch is no error", func(s suite) { s.append() }},
		{"envelopes come back whole and in order", suite.roundTrip},
		{"a repeat is taken without harm", suite.repeats},
		{"revisions and partial copies are no repeats", suite.variants},
		{"an invalid envelope is refused, and blocks no other", suite.refusal},
		{"writers may overlap", suite.overlap},
		{"a cancelled context is an error", suite.cancelled},
		{"a cursor resumes after what was delivered", suite.cursors},
	} {
		t.Run(c.name, func(t *testing.T) { c.run(suite{t, open(t)}) })
	}
}

type suite struct {
	t *testing.T
	Backend
}

func (s suite) append(batch ...envelope.HookEventEnvelope) (outcomes []sinks.Outcome) {
	s.t.Helper()
	results, err := s.Sink.Append(s.t.Context(), batch)
	if err != nil || len(results) != len(batch) {
		s.t.Errorf("Append gave %d results for %d envelopes, and %v", len(results), len(batch), err)
	}
	for _, r := range results {
		outcomes = append(outcomes, r.Outcome)
		if (r.Outcome == sinks.Refused) != (r.Reason != nil) {
			s.t.Errorf("%s came with the reason %v", r.Outcome, r.Reason)
		}
	}
	return outcomes
}

func (s suite) wantOutcomes(got []sinks.Outcome, want ...sinks.Outcome) {
	s.t.Helper()
	same := func(got, want sinks.Outcome) bool {
		repeatWasTaken := !s.DropsRepeats && got == sinks.Stored && want == sinks.Duplicate
		return got == want || repeatWasTaken
	}
	if !slices.EqualFunc(got, want, same) {
		s.t.Errorf("outcomes = %v, want %v", got, want)
	}
}

func (s suite) read(from sinks.Cursor) (all []envelope.HookEventEnvelope, end sinks.Cursor) {
	s.t.Helper()
	end = from
	err := s.Source.Read(s.t.Context(), from, func(batch []envelope.HookEventEnvelope, next sinks.Cursor) error {
		all, end = append(all, batch...), next
		return nil
	})
	if err != nil {
		s.t.Fatal(err)
	}
	return all, end
}

// wantHeld requires the source to give exactly these, each session in this order.
func (s suite) wantHeld(want ...envelope.HookEventEnvelope) {
	s.t.Helper()
	if s.Source != nil {
		got, _ := s.read("")
		s.wantSame(got, want)
	}
	if s.TurnKeys != nil {
		var keys []string
		for _, e := range want {
			if e.Kind == taxonomy.TurnEnd {
				keys = append(keys, e.IdempotencyKey)
			}
		}
		set := func(keys []string) []string { return slices.Compact(slices.Sorted(slices.Values(keys))) }
		if got, want := set(s.TurnKeys()), set(keys); !slices.Equal(got, want) {
			s.t.Errorf("the turns that arrived are %v, want %v", got, want)
		}
	}
}

func (s suite) wantSame(got, want []envelope.HookEventEnvelope) {
	s.t.Helper()
	lines := func(events []envelope.HookEventEnvelope) (lines []string) {
		seen := map[string]bool{}
		bySession := func(a, b envelope.HookEventEnvelope) int { return strings.Compare(a.SessionID, b.SessionID) }
		for _, e := range slices.SortedStableFunc(slices.Values(events), bySession) {
			line, _ := e.MarshalJSON() // a failure shows as a difference
			if s.DropsRepeats || !seen[string(line)] {
				lines = append(lines, string(line))
				seen[string(line)] = true
			}
		}
		return lines
	}
	if got, want := lines(got), lines(want); !slices.Equal(got, want) {
		s.t.Errorf("the source gave %d envelopes, want %d:\n%.2000s\nwant:\n%.2000s",
			len(got), len(want), strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func (s suite) roundTrip() {
	var batch []envelope.HookEventEnvelope
	for n := 1; n <= 3; n++ {
		for _, session := range []string{"a", "A", "../x y/*.>\r\n", "日本", strings.Repeat("long", 250)} {
			batch = append(batch, Sample(session, n))
		}
	}
	line, _ := batch[0].MarshalJSON() // a failure shows next
	if err := json.Unmarshal(append(line[:len(line)-1], `,"raw":{"n":12345678901234567890},"later":{"a":[1]}}`...), &batch[0]); err != nil {
		s.t.Fatal(err)
	}
	batch[1].Kind, batch[2].Data.Prompt = "later.kind", strings.Repeat("x", envelope.MaxLine-1000)
	s.wantOutcomes(s.append(batch...), slices.Repeat([]sinks.Outcome{sinks.Stored}, len(batch))...)
	s.wantHeld(batch...)
}

func (s suite) repeats() {
	e := Sample("s", 1)
	s.wantOutcomes(s.append(e, e), sinks.Stored, sinks.Duplicate)
	s.wantOutcomes(s.append(e), sinks.Duplicate)
	s.wantHeld(e)
}

func (s suite) variants() {
	e := Sample("s", 1)
	revised, partial := e, e.MetadataOnly()
	revised.Revision = 1
	s.wantOutcomes(s.append(e, revised, partial, revised), sinks.Stored, sinks.Stored, sinks.Stored, sinks.Duplicate)
	s.wantHeld(e, revised, partial)
}

func (s suite) refusal() {
	first, bad, last := Sample("s", 1), Sample("s", 2), Sample("s", 3)
	bad.IdempotencyKey = "not a key"
	s.wantOutcomes(s.append(first, bad, last), sinks.Stored, sinks.Refused, sinks.Stored)
	s.wantHeld(first, last)
}

func (s suite) overlap() {
	var all []envelope.HookEventEnvelope
	for n := 1; n <= 20; n++ {
		all = append(all, Sample("s", n))
	}
	var writers sync.WaitGroup
	for range 4 {
		writers.Go(func() {
			for batch := range slices.Chunk(all, 5) {
				s.append(batch...)
			}
		})
	}
	writers.Wait()
	s.wantHeld(all...)
}

func (s suite) cancelled() {
	ctx, cancel := context.WithCancel(s.t.Context())
	cancel()
	if _, err := s.Sink.Append(ctx, []envelope.HookEventEnvelope{Sample("s", 1)}); err == nil {
		s.t.Error("Append succeeded")
	}
}

func (s suite) cursors() {
	if s.Source == nil {
		s.t.Skip("it is no source")
	}
	var all, got []envelope.HookEventEnvelope
	for n := 1; n <= 2500; n++ {
		all = append(all, Sample(fmt.Sprint("s", n%2), n))
	}
	s.append(all...)

	// Stop after each batch, as a consumer that is killed would.
	var cursor sinks.Cursor
	errStop := errors.New("stop")
	for err := errStop; err != nil; {
		err = s.Source.Read(s.t.Context(), cursor, func(batch []envelope.HookEventEnvelope, next sinks.Cursor) error {
			got, cursor = append(got, batch...), next
			return errStop
		})
		if err != nil && !errors.Is(err, errStop) || len(got) > 2*len(all) {
			s.t.Fatalf("Read = %v after %d envelopes", err, len(got))
		}
	}
	s.wantSame(got, all)

	later := []envelope.HookEventEnvelope{Sample("s0", 2501), Sample("new", 1)}
	s.append(later...)
	got, cursor = s.read(cursor)
	s.wantSame(got, later)
	got, _ = s.read(cursor)
	s.wantSame(got, nil)
}
