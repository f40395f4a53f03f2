package statement

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

type turn struct {
	User string
	Want []struct {
		Type        Type
		MustContain []string `json:"must_contain"`
	}
}

type pair struct{ First, Then, Current, Stale, Also string }

func load[T any](t testing.TB, path string) []T {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var rows []T
	for line := range strings.Lines(string(data)) {
		var row T
		if err := json.Unmarshal([]byte(line), &row); err != nil {
			t.Fatalf("%s:%d: %v", path, len(rows)+1, err)
		}
		rows = append(rows, row)
	}
	return rows
}

func sets(t testing.TB, kind string) []string {
	t.Helper()
	paths, err := filepath.Glob("testdata/" + kind + "-*.jsonl")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no %s sets: %v", kind, err)
	}
	return paths
}

// holding returns the first statement that contains all the strings, or -1.
func holding(statements []Statement, parts ...string) int {
	return slices.IndexFunc(statements, func(s Statement) bool {
		return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(strings.ToLower(s.Text), part) })
	})
}

func TestExtractionSets(t *testing.T) {
	for _, path := range sets(t, "extraction") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			var wanted, found, typed, traps, sprung int
			for line, turn := range load[turn](t, path) {
				got := Extract(turn.User)
				if len(turn.Want) == 0 {
					if traps++; len(got) > 0 {
						sprung++
						t.Logf("line %d: false positive: %q gave %v", line+1, turn.User, got)
					}
				}
				for _, want := range turn.Want {
					wanted++
					i := holding(got, want.MustContain...)
					if i < 0 {
						t.Logf("line %d: missed %q: %q gave %v", line+1, want.MustContain, turn.User, got)
						continue
					}
					if found++; got[i].Type == want.Type {
						typed++
					}
				}
			}
			t.Logf("score: recall %d/%d, false positives %d/%d, type agreement %d/%d", found, wanted, sprung, traps, typed, found)
			if 100*found < 75*wanted || 100*sprung > 5*traps {
				t.Error("want recall of at least 75% and at most 5% false positives")
			}
		})
	}
}

// consolidate returns what is left of two turns' statements.
func consolidate(first, then []Statement) []Statement {
	first = slices.Clone(first)
	for _, newer := range then {
		first = slices.DeleteFunc(first, func(older Statement) bool {
			r := Compare(older.Text, newer.Text)
			return r == Replaces || r == Same
		})
	}
	return append(first, then...)
}

func TestSupersessionSets(t *testing.T) {
	for _, path := range sets(t, "supersession") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			pairs, passed, lost := load[pair](t, path), 0, 0
			for line, p := range pairs {
				first := Extract(p.First)
				left := consolidate(first, Extract(p.Then))
				ok := holding(left, p.Current) >= 0
				if p.Stale != "" {
					ok = ok && holding(first, p.Stale) >= 0 && holding(left, p.Stale) < 0
				} else if holding(left, p.Also) < 0 {
					ok = false
					if holding(first, p.Also) >= 0 {
						lost++
					}
				}
				if ok {
					passed++
				} else {
					t.Logf("line %d: %q then %q left %v", line+1, p.First, p.Then, left)
				}
			}
			t.Logf("score: %d/%d pairs, %d wrongly replaced", passed, len(pairs), lost)
			if 12*passed < 10*len(pairs) || lost > 0 {
				t.Error("want at least 10 pairs in 12, and nothing wrongly replaced")
			}
		})
	}
}
