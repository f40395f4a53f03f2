// Package projectortest holds a projector to its contract: its answers depend on
// the set of events, and on nothing else.
package projectortest

import (
	"context"
	"database/sql"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/projector"
	"github.com/hookledger/hookledger/sinks"
	"github.com/hookledger/hookledger/taxonomy"
)

// A Dump writes out every answer that a projection can give, in a fixed order
// and without row ids. One answer to a line makes failures easy to read.
type Dump func(ctx context.Context, tx *sql.Tx) (string, error)

// Run requires the same dump after duplicates, late arrivals, superseded copies,
// any batch size, a kill at any point, and a rebuild. A few hundred events that
// use all of the projector are enough.
//
// To have a process to kill, it starts the test binary again for the calling test.
func Run(t *testing.T, p projector.Projector, events []envelope.HookEventEnvelope, dump Dump) {
	t.Helper()
	s := suite{p, dump}
	if s.serveAsVictim(t) {
		return
	}
	want := s.project(t, events, len(events))
	if want == s.project(t, nil, 1) {
		t.Fatal("the dump is the same with and without the events, so it can prove nothing")
	}
	random := rand.New(rand.NewPCG(1, 2))
	shuffled := func(events []envelope.HookEventEnvelope) []envelope.HookEventEnvelope {
		events = slices.Clone(events)
		random.Shuffle(len(events), func(i, j int) { events[i], events[j] = events[j], events[i] })
		return events
	}

	t.Run("any batch size", func(t *testing.T) {
		for _, size := range []int{1, 2, 7, 64} {
			same(t, fmt.Sprint("batches of ", size), s.project(t, events, size), want)
		}
	})
	t.Run("duplicates", func(t *testing.T) {
		var doubled []envelope.HookEventEnvelope
		for i := range events {
			doubled = append(doubled, events[i], events[i])
		}
		same(t, "each event twice", s.project(t, doubled, 31), want)
		same(t, "a cursor that starts over", s.project(t, slices.Concat(events, events[:len(events)/2], events), 50), want)
	})
	t.Run("late arrivals", func(t *testing.T) {
		reversed := slices.Clone(events)
		slices.Reverse(reversed)
		same(t, "reverse order", s.project(t, reversed, 13), want)
		for _, size := range []int{3, 40} {
			same(t, "random order", s.project(t, shuffled(events), size), want)
		}
	})
	t.Run("revisions and partial copies", func(t *testing.T) {
		winners, losers := revise(events)
		want := s.project(t, winners, len(winners))
		same(t, "superseded copies first", s.project(t, slices.Concat(losers, winners), 29), want)
		same(t, "superseded copies last", s.project(t, slices.Concat(winners, losers), 29), want)
		same(t, "copies in random order", s.project(t, shuffled(slices.Concat(losers, winners)), 29), want)
	})
	t.Run("catching up bit by bit, then a rebuild", func(t *testing.T) {
		r := s.runner(t.TempDir(), nil, 1)
		for n := 0; n < len(events); {
			n = min(n+1+random.IntN(1+len(events)/8), len(events))
			r.Source = source{events[:n], 16}
			check(t, r.CatchUp(t.Context()))
		}
		same(t, "many commits", s.read(t, r), want)
		check(t, r.Rebuild(t.Context()))
		same(t, "a rebuild", s.read(t, r), want)
	})
	t.Run("a kill at any point", func(t *testing.T) {
		few := events[:min(len(events), maxKillEvents)]
		s.kill(t, few, s.project(t, few, len(few)))
	})
	t.Run("the batch is left alone", func(t *testing.T) {
		given := decode(t, encode(t, events))
		s.project(t, given, 16)
		if !reflect.DeepEqual(given, decode(t, encode(t, events))) {
			t.Error("Apply changed events that other projectors share")
		}
	})
}

type suite struct {
	projector projector.Projector
	dump      Dump
}

func (s suite) runner(dir string, events []envelope.HookEventEnvelope, batch int) *projector.Runner {
	return &projector.Runner{Dir: dir, Source: source{events, batch}, Projectors: []projector.Projector{s.projector}}
}

func (s suite) project(t *testing.T, events []envelope.HookEventEnvelope, batch int) string {
	t.Helper()
	r := s.runner(t.TempDir(), events, batch)
	check(t, r.CatchUp(t.Context()))
	return s.read(t, r)
}

func (s suite) read(t *testing.T, r *projector.Runner) (dump string) {
	t.Helper()
	check(t, r.View(t.Context(), s.projector.Name(), func(tx *sql.Tx) (err error) {
		dump, err = s.dump(t.Context(), tx)
		return err
	}))
	return dump
}

// revise returns the events as later revisions, and copies that those supersede:
// a first version of another kind and text, and a partial one of a higher revision.
func revise(events []envelope.HookEventEnvelope) (winners, losers []envelope.HookEventEnvelope) {
	kinds := taxonomy.Kinds()
	for i, e := range events {
		e.Revision++
		winners = append(winners, e)
		if e.Partial {
			continue
		}
		first, partial := e, e.MetadataOnly()
		first.Revision, partial.Revision = 0, e.Revision+1
		first.Rewrite(func(text string) string { return "superseded " + text }, func(document string) string { return document })
		if i%2 == 0 {
			first.Kind = kinds[i/2%len(kinds)]
		}
		losers = append(losers, first, partial)
	}
	return winners, losers
}

// A source gives out events in batches of one size. Its cursor is a count.
type source struct {
	events []envelope.HookEventEnvelope
	batch  int
}

func (s source) Read(_ context.Context, from sinks.Cursor, deliver func([]envelope.HookEventEnvelope, sinks.Cursor) error) error {
	done, _ := strconv.Atoi(string(from)) // 0 at the start
	for batch := range slices.Chunk(s.events[done:], max(s.batch, 1)) {
		done += len(batch)
		if err := deliver(batch, sinks.Cursor(strconv.Itoa(done))); err != nil {
			return err
		}
	}
	return nil
}

// same reports the first line in which two dumps differ.
func same(t *testing.T, after, got, want string) {
	t.Helper()
	if got == want {
		return
	}
	a, b := append(strings.Split(got, "\n"), "(the end)"), append(strings.Split(want, "\n"), "(the end)")
	i := 0
	for i < min(len(a), len(b))-1 && a[i] == b[i] {
		i++
	}
	t.Errorf("after %s, line %d of the dump differs:\n got: %.2000s\nwant: %.2000s", after, i+1, a[i], b[i])
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
