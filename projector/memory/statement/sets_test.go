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
func holding(statements []Candidate, parts ...string) int {
	return slices.IndexFunc(statements, func(s Candidate) bool {
		return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(strings.ToLower(s.Text), part) })
	})
}

func isInForce(c Candidate) bool { return c.Tier == InForce }

// memoriesIn returns the candidates that are memories once they are accepted.
func memoriesIn(prompt string) []Candidate {
	return slices.DeleteFunc(Read(prompt), func(c Candidate) bool { return c.Tier == Retraction })
}

func TestExtractionSets(t *testing.T) {
	var wanted, found, traps, sprung int
	for _, path := range sets(t, "extraction") {
		for _, turn := range load[turn](t, path) {
			got := memoriesIn(turn.User)
			if len(turn.Want) == 0 {
				traps++
			}
			if len(turn.Want) == 0 && slices.ContainsFunc(got, isInForce) {
				sprung++
				t.Logf("%q gave %v", turn.User, got)
			}
			for _, want := range turn.Want {
				wanted++
				if holding(got, want.MustContain...) >= 0 {
					found++
				}
			}
		}
	}
	t.Logf("both tiers find %d of %d; %d of %d traps put something in force", found, wanted, sprung, traps)
	if 100*found < 60*wanted || 100*sprung > traps {
		t.Error("want 60% found, and at most 1 trap in 100 in force")
	}
}

func TestOrdinaryRequestsPutNothingInForce(t *testing.T) {
	for _, prompt := range ordinaryRequests(t) {
		if got := Read(prompt); slices.ContainsFunc(got, isInForce) {
			t.Errorf("Read(%q) = %v", prompt, got)
		}
	}
}

// consolidate returns the memories that are left after a second prompt.
func consolidate(first []Candidate, then string) []Candidate {
	first = slices.Clone(first)
	for _, newer := range Read(then) {
		first = slices.DeleteFunc(first, func(older Candidate) bool {
			if newer.Tier == Retraction {
				return Comparer{}.Retracts(newer.Text, older.Text)
			}
			relation := Compare(older.Text, newer.Text)
			return relation == Replaces || relation == Same
		})
	}
	return append(first, memoriesIn(then)...)
}

func TestSupersessionSets(t *testing.T) {
	var pairs, passed int
	for _, path := range sets(t, "supersession") {
		for _, p := range load[pair](t, path) {
			pairs++
			first := memoriesIn(p.First)
			left := consolidate(first, p.Then)
			replaced := p.Stale != "" && holding(first, p.Stale) >= 0 && holding(left, p.Stale) < 0
			kept := p.Stale == "" && holding(left, p.Also) >= 0
			if holding(left, p.Current) >= 0 && (replaced || kept) {
				passed++
			}
			if p.Stale == "" && !kept && holding(first, p.Also) >= 0 {
				t.Errorf("%q was replaced by %q", p.First, p.Then)
			}
		}
	}
	t.Logf("%d of %d pairs come out right", passed, pairs)
	if 3*passed < 2*pairs {
		t.Error("want two pairs in three")
	}
}

// A tierCase is a prompt, and what it must do: "force", "not", "correction" or "retraction" of Memory.
type tierCase struct{ Want, Prompt, Memory string }

func (c tierCase) holds() bool {
	got := Read(c.Prompt)
	switch c.Want {
	case "force":
		return slices.ContainsFunc(got, isInForce)
	case "not":
		return !slices.ContainsFunc(got, isInForce)
	case "correction":
		return slices.ContainsFunc(got, func(c Candidate) bool { return c.Tier == Correction })
	}
	before := memoriesIn(c.Memory)
	takesBackLast := slices.ContainsFunc(got, func(c Candidate) bool { return c.Tier == Retraction && RetractsPrevious(c.Text) })
	return len(before) > 0 && (takesBackLast || !slices.Contains(consolidate(before, c.Prompt), before[0]))
}

func TestTierSets(t *testing.T) {
	all, held := map[string]int{}, map[string]int{}
	for _, path := range sets(t, "tiers") {
		for _, c := range load[tierCase](t, path) {
			all[c.Want]++
			if c.holds() {
				held[c.Want]++
			}
		}
	}
	for want, percent := range map[string]int{"force": 95, "not": 99, "correction": 70, "retraction": 85} {
		t.Logf("%s: %d of %d", want, held[want], all[want])
		if all[want] == 0 || 100*held[want] < percent*all[want] {
			t.Errorf("want %d%% of %q", percent, want)
		}
	}
}
