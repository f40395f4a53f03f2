package testenv

import (
	"runtime"
	"strconv"
	"testing"
	"testing/synctest"
	"time"
)

// Edge tries an upper limit at its number, where within must report true, and at
// the next one, where it must report false.
//
// Like Floor, Ceiling and Wait, it caps what the whole process spends on each
// try, so its test must not be parallel.
func Edge(t *testing.T, what string, limit int, within func(t *testing.T, n int) bool) {
	t.Helper()
	bothSides(t, what, limit, limit+1, within)
}

// Floor is Edge for a lower limit.
func Floor(t *testing.T, what string, limit int, within func(t *testing.T, n int) bool) {
	t.Helper()
	bothSides(t, what, limit, limit-1, within)
}

func bothSides(t *testing.T, what string, limit, past int, within func(t *testing.T, n int) bool) {
	t.Helper()
	for _, n := range []int{limit, past} {
		capped(t, what+"/"+strconv.Itoa(n), func(t *testing.T) {
			if got := within(t, n); got != (n == limit) {
				t.Errorf("within the limit: %v", got)
			}
		})
	}
}

// Ceiling asks for the limit and for one more, and must be given the limit both times.
func Ceiling(t *testing.T, what string, limit int, given func(t *testing.T, n int) int) {
	t.Helper()
	for _, n := range []int{limit, limit + 1} {
		capped(t, what+"/"+strconv.Itoa(n), func(t *testing.T) {
			if got := given(t, n); got != limit {
				t.Errorf("%d came out; want %d", got, limit)
			}
		})
	}
}

// Wait is Edge for a time. It tries a nanosecond less and a nanosecond more, on
// the clock of package synctest, which no busy machine can blur.
func Wait(t *testing.T, what string, limit time.Duration, within func(t *testing.T, d time.Duration) bool) {
	t.Helper()
	for _, d := range []time.Duration{limit - 1, limit + 1} {
		capped(t, what+"/"+d.String(), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				if got := within(t, d); got != (d < limit) {
					t.Errorf("within the limit: %v", got)
				}
			})
		})
	}
}

// The most that one try may allocate in all, and compute.
var (
	mostAllocated uint64 = 256 << 20
	mostCPU              = 10 * time.Second
)

func capped(t *testing.T, name string, try func(*testing.T)) {
	t.Run(name, func(t *testing.T) {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		start := cpuTime()
		try(t)
		runtime.ReadMemStats(&after)
		if used := after.TotalAlloc - before.TotalAlloc; used > mostAllocated {
			t.Errorf("it allocated %d MiB; the cap is %d", used>>20, mostAllocated>>20)
		}
		if used := cpuTime() - start; used > mostCPU {
			t.Errorf("it took %v of CPU time; the cap is %v", used, mostCPU)
		}
	})
}
