package memory

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/internal/testenv"
)

// The sets are model-written and model-labelled. Each case gets an empty home.
var (
	extractionSet   = flag.String("extraction", set("extraction"), "turns with the memories that they hold, as JSON Lines")
	supersessionSet = flag.String("supersession", set("supersession"), "pairs of statements, as JSON Lines")
)

func set(name string) string {
	return filepath.Join(testenv.Root(), "projector", "memory", "statement", "testdata", name+"-0.jsonl")
}

func load[T any](t *testing.T, path string) []T {
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return decodeLines[T](t, string(content))
}

func (u *user) turn(session, prompt, reply string) {
	u.Hook(u.encode(object{"sessionId": session, "projectId": "p", "userMessage": prompt, "assistantResponse": reply}), "generic", "turn")
}

func (u *user) acceptSuggestions() {
	for _, r := range u.rows("memory", "list", "--all") {
		if r.Status == "pending" {
			u.Run("memory", "review", "accept", r.ID)
		}
	}
}

// holding returns the first row that has all the strings, or -1.
func holding(rows []row, parts ...string) int {
	return slices.IndexFunc(rows, func(r row) bool {
		return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(strings.ToLower(r.Text), part) })
	})
}

func TestExtraction(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	type turn struct {
		User, Assistant string
		Want            []struct {
			Type        string
			MustContain []string `json:"must_contain"`
		}
	}
	var wanted, found, typed, traps, sprung int
	for _, c := range load[turn](t, *extractionSet) {
		u := &user{Machine: testenv.New(t)}
		u.turn("s", c.User, c.Assistant)
		got := u.rows("memory", "list", "--all")
		if len(c.Want) == 0 {
			traps, sprung = traps+1, sprung+min(len(u.rows("memory", "list")), 1)
		}
		for _, want := range c.Want {
			wanted++
			if i := holding(got, want.MustContain...); i >= 0 {
				found++
				if got[i].Type == want.Type {
					typed++
				}
			}
		}
	}
	result := fmt.Sprintf("found %d of %d, %d of them with the labelled type; %d false positives in %d turns", found, wanted, typed, sprung, traps)
	t.Log(result)
	if wanted == 0 || found*100 < wanted*60 || sprung*100 > traps*5 {
		t.Error("want at least 60% found in either tier, and at most 5% wrongly in force")
	}
}

func TestSupersession(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	type pair struct{ First, Then, Query, Current, Stale, Also string }
	pairs, passed := load[pair](t, *supersessionSet), 0
	for _, c := range pairs {
		u := &user{Machine: testenv.New(t)}
		recalled := func(text string) bool { return holding(u.rows("recall", "--project", "p", c.Query), text) >= 0 }
		u.turn("s1", c.First, "Noted.")
		u.acceptSuggestions()
		ok := c.Stale == "" || recalled(c.Stale)
		u.turn("s2", c.Then, "Noted.")
		u.acceptSuggestions()
		u.Run("dream", "--force")
		if ok && recalled(c.Current) && (c.Stale == "" && recalled(c.Also) || c.Stale != "" && !recalled(c.Stale)) {
			passed++
		} else {
			t.Logf("failed: %+v", c)
		}
	}
	t.Logf("%d of %d pairs pass", passed, len(pairs))
	if passed == 0 || passed*3 < len(pairs)*2 {
		t.Error("want two pairs in three")
	}
}
