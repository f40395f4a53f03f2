//go:build slow

// Package limits tries the program's limits from outside, at each one's number and
// just past it, with a cap on memory and CPU time. Waits, and bounds that cannot be
// met exactly from outside, are tried in their own packages' limits_test.go.
package limits

import (
	"strings"
	"testing"
)

// A limit is a count, or a size in bytes, with the trial that finds it.
type limit struct {
	what  string
	n     int
	trial trial
}

type trial interface {
	check(t *testing.T, limit int)
}

// A trial of this size runs alone, since the hook's own deadline goes by the clock.
const large = 8 << 20

func check(t *testing.T, limits []limit) {
	for _, l := range limits {
		t.Run(l.what, func(t *testing.T) {
			if l.n < large {
				t.Parallel()
			}
			l.trial.check(t, l.n)
		})
	}
}

// An edge is tried at its limit and one past it, each time in a new home. What
// try returns must hold the text for that side, and not the other side's.
type edge struct {
	try          func(r *rig, n int) string
	within, past string
	caps         caps
}

func (e edge) check(t *testing.T, limit int) {
	e.expect(t, limit, e.within, e.past)
	e.expect(t, limit+1, e.past, e.within)
}

func (e edge) expect(t *testing.T, n int, wanted, unwanted string) {
	got := e.try(newRig(t, e.caps), n)
	if !strings.Contains(got, wanted) || strings.Contains(got, unwanted) {
		t.Errorf("at %d: want %q and not %q in %.600q", n, wanted, unwanted, got)
	}
}

// A floor is the edge of a lower limit.
type floor edge

func (f floor) check(t *testing.T, limit int) {
	edge(f).expect(t, limit, f.within, f.past)
	edge(f).expect(t, limit-1, f.past, f.within)
}

// A ceiling is asked for its limit and for one more, and must give the limit both times.
type ceiling func(r *rig, n int) int

func (c ceiling) check(t *testing.T, limit int) {
	for _, n := range []int{limit, limit + 1} {
		if got := c(newRig(t, caps{}), n); got != limit {
			t.Errorf("%d in gave %d out; want %d", n, got, limit)
		}
	}
}
