package testenv

import (
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// A Limit is a row of docs/limits.md.
type Limit struct {
	What string
	// N is a count, bytes or milliseconds.
	N int
	// Inside says that the row has a †, and so is tried inside its package.
	Inside bool
}

// Beyond returns the first number that is past the limit.
func (l Limit) Beyond() int {
	if strings.Contains(l.What, "at least") {
		return l.N - 1
	}
	return l.N + 1
}

var units = map[string]float64{"KiB": 1 << 10, "MiB": 1 << 20, "s": 1000, "min": 60_000, "h": 3_600_000}

// Limits returns the rows of docs/limits.md.
func Limits(t testing.TB) (all []Limit) {
	t.Helper()
	page, err := os.ReadFile(filepath.Join(Root(), "docs", "limits.md"))
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(page)) {
		cells := strings.Split(line, " | ")
		if len(cells) < 3 || cells[1] == "Limit" {
			continue
		}
		number, unit, _ := strings.Cut(cells[1], " ")
		n, err := strconv.ParseFloat(strings.ReplaceAll(number, ",", ""), 64)
		if err != nil {
			t.Fatal(err)
		}
		what, inside := strings.CutSuffix(strings.TrimPrefix(cells[0], "| "), " †")
		all = append(all, Limit{what, int(n * max(units[unit], 1)), inside})
	}
	return all
}

func limit(t *testing.T, what string) Limit {
	t.Helper()
	for _, l := range Limits(t) {
		if l.What == what && l.Inside {
			return l
		}
	}
	t.Fatalf("docs/limits.md has no row %q with a †", what)
	return Limit{}
}

// Edge tries a row of docs/limits.md at its limit, where within must report
// true, and at the next number, where it must report false.
//
// Like Ceiling and Wait, it caps what the whole process spends on each try, so
// its test must not be parallel.
func Edge(t *testing.T, what string, within func(t *testing.T, n int) bool) {
	t.Helper()
	l := limit(t, what)
	for _, n := range []int{l.N, l.Beyond()} {
		capped(t, what+"/"+strconv.Itoa(n), func(t *testing.T) {
			if got := within(t, n); got != (n == l.N) {
				t.Errorf("within the limit: %v", got)
			}
		})
	}
}

// Ceiling asks for a row's limit and for one more, and must be given the limit both times.
func Ceiling(t *testing.T, what string, given func(t *testing.T, n int) int) {
	t.Helper()
	l := limit(t, what)
	for _, n := range []int{l.N, l.N + 1} {
		capped(t, what+"/"+strconv.Itoa(n), func(t *testing.T) {
			if got := given(t, n); got != l.N {
				t.Errorf("%d came out; want %d", got, l.N)
			}
		})
	}
}

// Wait is Edge for a time. It tries a nanosecond less and a nanosecond more, on
// the clock of package synctest, which no busy machine can blur.
func Wait(t *testing.T, what string, within func(t *testing.T, d time.Duration) bool) {
	t.Helper()
	most := time.Duration(limit(t, what).N) * time.Millisecond
	for _, d := range []time.Duration{most - 1, most + 1} {
		capped(t, what+"/"+d.String(), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				if got := within(t, d); got != (d < most) {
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
