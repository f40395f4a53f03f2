// Package limits holds the product to docs/limits.md. Each trial takes its number
// from that page, so a row with no trial fails, and so does a number that is wrong.
package limits

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/internal/testenv"
)

// A trial checks one row of the page. Sizes are in bytes, and times in milliseconds.
type trial interface {
	check(t *testing.T, limit testenv.Limit)
}

type trials map[string]trial

func TestEveryLimitOnThePage(t *testing.T) {
	all := trials{}
	for _, some := range []trials{hook, settings, veto, commands, sessions, exports, memories, sinks, servers, pages, pinned} {
		maps.Copy(all, some)
	}
	for _, limit := range testenv.Limits(t) {
		trial := all[limit.What]
		delete(all, limit.What)
		t.Run(limit.What, func(t *testing.T) {
			t.Parallel()
			if _, isPin := trial.(pin); trial == nil || isPin != limit.Inside {
				t.Fatal("a row needs a trial of its own, and a † only if that is a pin")
			}
			trial.check(t, limit)
		})
	}
	for what := range all {
		t.Errorf("the page has no row for %q", what)
	}
}

// An edge is tried at its limit and one past it, each time in a new home. What
// try returns must hold the text for that side, and not the other side's.
type edge struct {
	try          func(r *rig, n int) string
	within, past string
	caps         caps
}

func (e edge) check(t *testing.T, limit testenv.Limit) {
	for n, texts := range map[int][2]string{limit.N: {e.within, e.past}, limit.Beyond(): {e.past, e.within}} {
		if got := e.try(newRig(t, e.caps), n); !strings.Contains(got, texts[0]) || strings.Contains(got, texts[1]) {
			t.Errorf("at %d: want %q and not %q in %.600q", n, texts[0], texts[1], got)
		}
	}
}

// A ceiling is asked for its limit and for one more, and must give the limit both times.
type ceiling func(r *rig, n int) int

func (c ceiling) check(t *testing.T, limit testenv.Limit) {
	for _, n := range []int{limit.N, limit.N + 1} {
		if got := c(newRig(t, caps{}), n); got != limit.N {
			t.Errorf("%d in gave %d out; want %d", n, got, limit.N)
		}
	}
}

// A pin is for a wait, whose edge a busy machine blurs, or a bound that cannot be
// met exactly from outside. It names the test, in a package's folder, that tries the row.
type pin struct{ dir, test string }

func (p pin) check(t *testing.T, limit testenv.Limit) {
	paths, _ := filepath.Glob(filepath.Join(testenv.Root(), p.dir, "*_test.go")) // a valid pattern
	for _, path := range paths {
		source, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		_, body, _ := strings.Cut(string(source), "\nfunc "+p.test+"(t *testing.T) {")
		body, _, _ = strings.Cut(body, "\n}\n")
		if regexp.MustCompile(`(?m)^\t+testenv\.(Edge|Ceiling|Wait)\(t, ` + regexp.QuoteMeta(strconv.Quote(limit.What))).MatchString(body) {
			return
		}
	}
	t.Errorf("%s has no %s that tries this row", p.dir, p.test)
}
