// Package limits holds the product to docs/limits.md. Each trial takes its number
// from that page, so a row with no trial fails, and so does a number that is wrong.
package limits

import (
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/internal/testenv"
)

// A trial checks one row of the page. Sizes are in bytes, and times in milliseconds.
type trial interface {
	check(t *testing.T, limit int)
}

type trials map[string]trial

func TestEveryLimitOnThePage(t *testing.T) {
	all := trials{}
	for _, some := range []trials{hook, settings, veto, commands, memories, sinks, servers, pinned} {
		maps.Copy(all, some)
	}
	for line := range strings.Lines(read(t, "docs/limits.md")) {
		cells := strings.Split(line, " | ")
		if len(cells) < 3 || cells[1] == "Limit" {
			continue
		}
		what, marked := strings.CutSuffix(strings.TrimPrefix(cells[0], "| "), " †")
		trial := all[what]
		delete(all, what)
		t.Run(what, func(t *testing.T) {
			t.Parallel()
			if _, isPin := trial.(pin); trial == nil || isPin != marked {
				t.Fatal("a row needs a trial of its own, and a † only if that is a pin")
			}
			trial.check(t, quantity(t, cells[1]))
		})
	}
	for what := range all {
		t.Errorf("the page has no row for %q", what)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	b, err := os.ReadFile(filepath.Join(testenv.Root(), path))
	if err != nil {
		t.Fatal(err)
	}
	return string(b)
}

func quantity(t *testing.T, cell string) int {
	number, unit, _ := strings.Cut(cell, " ")
	n, err := strconv.ParseFloat(strings.ReplaceAll(number, ",", ""), 64)
	if err != nil {
		t.Fatal(err)
	}
	if scale, ok := map[string]float64{"KiB": 1 << 10, "MiB": 1 << 20, "s": 1000, "min": 60_000, "h": 3_600_000}[unit]; ok {
		n *= scale
	}
	return int(n)
}

// An edge is tried at its limit and one past it, each time in a new home. What
// try returns must hold the text for that side, and not the other side's.
type edge struct {
	try          func(r *rig, n int) string
	within, past string
	least        bool // past it is one less
	caps         caps
}

func (e edge) check(t *testing.T, limit int) {
	beyond := limit + 1
	if e.least {
		beyond = limit - 1
	}
	for n, texts := range map[int][2]string{limit: {e.within, e.past}, beyond: {e.past, e.within}} {
		if got := e.try(newRig(t, e.caps), n); !strings.Contains(got, texts[0]) || strings.Contains(got, texts[1]) {
			t.Errorf("at %d: want %q and not %q in %.600q", n, texts[0], texts[1], got)
		}
	}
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

// A pin holds a row to a constant. It is for waits, whose edge a busy machine
// blurs, and for bounds that no input meets exactly. test, if there is one, is
// the test in the constant's package that goes past it.
type pin struct{ file, name, test string }

var milliseconds = strings.NewReplacer("time.Millisecond", "1", "time.Second", "1000", "time.Minute", "60000", "time.Hour", "3600000")

func (p pin) check(t *testing.T, limit int) {
	file, err := parser.ParseFile(token.NewFileSet(), p.file, read(t, p.file), 0)
	if err != nil {
		t.Fatal(err)
	}
	var value string
	for node := range ast.Preorder(file) {
		if spec, ok := node.(*ast.ValueSpec); ok && spec.Names[0].Name == p.name && len(spec.Values) > 0 {
			value = types.ExprString(spec.Values[0])
		}
	}
	got, err := types.Eval(token.NewFileSet(), nil, token.NoPos, milliseconds.Replace(value))
	if err != nil || constant.Compare(got.Value, token.NEQ, constant.MakeInt64(int64(limit))) {
		t.Errorf("%s in %s is %q, and the page says %d", p.name, p.file, value, limit)
	}
	if p.test == "" {
		return
	}
	tests, _ := filepath.Glob(filepath.Join(testenv.Root(), filepath.Dir(p.file), "*_test.go")) // a valid pattern
	for _, path := range tests {
		if source, _ := os.ReadFile(path); strings.Contains(string(source), "func "+p.test+"(") {
			return
		}
	}
	t.Errorf("there is no %s beside %s", p.test, p.file)
}
