package search

import (
	"bytes"
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/ncruces/go-sqlite3"
)

func randomText(r *rand.Rand, most int) string {
	common := strings.Fields("the test failed parseConfig config parse load.go of cache 数据库 retry")
	var words []string
	for range r.IntN(most) {
		words = append(words, common[r.IntN(len(common))], fmt.Sprint("w", r.IntN(1+r.IntN(5000))))
	}
	return strings.Join(words, " ")
}

// A finding is a hit, named by what does not depend on ids.
type finding struct {
	Place int
	Score float32
	Turn  string
}

func (x *testIndex) findings(r Request) (found []finding) {
	for _, hit := range x.search(r).Hits {
		found = append(found, finding{hit.Place, hit.Score, x.load(hit.ID).Files[0]})
	}
	slices.SortFunc(found, func(a, b finding) int { return cmp.Or(a.Place-b.Place, strings.Compare(a.Turn, b.Turn)) })
	return found
}

func TestResultsDependOnlyOnTheSetOfTurns(t *testing.T) {
	for seed := range uint64(3) {
		r := rand.New(rand.NewPCG(seed, 1))
		changed, live := newIndex(t), map[int64]Turn{}
		for range 120 { // enough writers for merges of merges
			changed.write(func(w *Writer) {
				for range r.IntN(16) {
					id := r.Int64N(900)
					turn, exists := live[id]
					switch choice := r.IntN(8); {
					case choice == 0:
						delete(live, id)
						changed.check(w.Delete(t.Context(), id))
						continue
					case exists && choice > 2:
						turn.Commands = append(slices.Clone(turn.Commands), randomText(r, 4))
					default:
						turn = Turn{
							ID: id, Session: id % 70, Position: int(id / 70), Project: fmt.Sprint("p", id%2), Files: []string{fmt.Sprint("t", id)},
							Time: noon.AddDate(0, 0, -r.IntN(3)), Prompt: randomText(r, 4), Response: randomText(r, 30*int(seed)+1),
						}
					}
					live[id] = turn
					changed.check(w.Put(t.Context(), turn))
				}
			})
		}
		var turns []Turn
		for _, id := range slices.Sorted(maps.Keys(live)) {
			turn := live[id]
			turn.ID, turn.Session = 5000-id, -turn.Session<<40
			turns = append(turns, turn)
		}
		fresh := newIndex(t, turns...)
		for _, text := range []string{"the", "test failed", `"parse config" cache`, "w1 w2 retry yesterday", "数据", "load.go parseConfig"} {
			for _, request := range []Request{{Limit: 7}, {Limit: 1000}, {Limit: 20, Project: "p1", Since: noon.Add(-30 * time.Hour)}} {
				request.Text, request.Now = text, noon
				got, want := changed.findings(request), fresh.findings(request)
				if diff := gocmp.Diff(want, got); diff != "" || len(want) == 0 {
					t.Fatalf("seed %d, %+v: %d hits\n%s", seed, request, len(want), diff)
				}
			}
		}
	}
}

func TestRemovedTextIsErased(t *testing.T) {
	const secret = "zq9xw"
	removals := map[string]func(*testIndex, Turn){
		"deleted":  func(x *testIndex, turn Turn) { x.write(func(w *Writer) { x.check(w.Delete(t.Context(), turn.ID)) }) },
		"replaced": func(x *testIndex, turn Turn) { x.put(Turn{ID: turn.ID, Prompt: "harmless"}) },
	}
	for name, remove := range removals {
		for _, later := range []int{0, 3, 20} {
			r := rand.New(rand.NewPCG(1, 1))
			turn := Turn{ID: 1, Project: secret + "project", Prompt: "the key is " + secret}
			x := newIndex(t, turn, Turn{ID: 2, Session: 2, Prompt: "a bystander"})
			turn.Response = "noted " + secret + "b" // leaves a stale version behind
			x.put(turn)
			for i := range int64(later) {
				x.put(Turn{ID: 10 + i, Session: 10 + i, Prompt: randomText(r, 2000)})
			}
			holds := func() bool {
				content, err := os.ReadFile(x.path)
				x.check(err)
				return bytes.Contains(content, []byte(secret))
			}
			if !holds() {
				t.Fatal("the text was never in the file")
			}
			remove(x, turn)
			if holds() || len(x.ids(secret)) > 0 || len(x.ids("bystander")) != 1 {
				t.Errorf("%s after %d more segments: the text is still there, or another is lost", name, later)
			}
		}
	}
}

func TestSegmentsStayFew(t *testing.T) {
	x := newIndex(t)
	for id := range int64(300) {
		x.put(Turn{ID: id, Session: id, Prompt: fmt.Sprint("one more turn ", id)})
	}
	x.in(func(tx *sql.Tx) {
		segments, err := loadSegments(t.Context(), tx)
		x.check(err)
		if len(segments) > 3*mergeWidth {
			t.Errorf("%d segments", len(segments))
		}
	})
	if got := x.search(Request{Text: "turn", Limit: 1000}).Hits; len(got) != 300 {
		t.Errorf("%d hits, want 300", len(got))
	}
}

func TestOneWriterTakesMoreThanASegment(t *testing.T) {
	long := strings.Repeat("filler ", 1<<17)
	turns := prompts(slices.Repeat([]string{long}, 11)...)
	turns[0].Response = "first"
	again := turns[0]
	again.Prompt, again.Response = "", "second"
	x := newIndex(t, append(turns, again)...)
	if first, second, rest := x.ids("first"), x.ids("second"), x.ids("filler"); len(first) != 0 || len(second) != 1 || len(rest) != 10 {
		t.Errorf("hits: %v, %v and %v", first, second, rest)
	}
}

func TestLoadReturnsWhatWasPut(t *testing.T) {
	want := Turn{
		ID: 7, Session: -3, Position: 2, Agent: "codex", Project: "shop", Time: noon, Prompt: "a\x00\xff", Response: "b",
		Commands: []string{"c", ""}, Errors: []string{"d"}, Files: []string{"e"},
	}
	if diff := gocmp.Diff(want, newIndex(t, want).load(7)); diff != "" {
		t.Error(diff)
	}
}

func TestDamageIsReportedAsCorruption(t *testing.T) {
	for _, damage := range []string{
		`UPDATE search_segments SET catalog = substr(catalog, 1, length(catalog) - 1)`,
		`UPDATE search_segments SET span = 1`,
		`UPDATE search_pages SET lists = substr(lists, 1, 9)`,
	} {
		x := newIndex(t, prompts("alpha beta", "beta gamma")...)
		x.in(func(tx *sql.Tx) {
			_, err := tx.ExecContext(t.Context(), damage)
			x.check(err)
			if _, err := Search(t.Context(), tx, Request{Text: "beta gamma", Limit: 1}); !errors.Is(err, sqlite3.CORRUPT) {
				t.Errorf("after %s: %v", damage, err)
			}
		})
	}
}
