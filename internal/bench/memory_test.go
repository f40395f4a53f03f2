package bench

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/internal/testenv/memorytest"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/projector/memory"
	memoryrecall "github.com/hookledger/hookledger/projector/memory/recall"
	"github.com/hookledger/hookledger/sinks/jsonl"
	"github.com/hookledger/hookledger/taxonomy"
)

// prose returns a source of made-up text, whose words are as unevenly common as real ones.
func prose(b *testing.B) func(words int) string {
	var all []string
	err := Generate(LedgerOptions{Events: 20_000}, func(batch []envelope.HookEventEnvelope) error {
		for i := range batch {
			all = append(all, strings.Fields(batch[i].Data.Response)...)
		}
		return nil
	})
	if err != nil {
		b.Fatal(err)
	}
	random := rand.New(rand.NewPCG(1, 2))
	return func(n int) string {
		words := make([]string, n)
		for i := range words {
			words[i] = strings.TrimRight(all[random.IntN(len(all))], ".!?")
		}
		return strings.Join(words, " ")
	}
}

// fillMemory puts every turn and memory into the rig's one project, which is the worst case.
func fillMemory(b *testing.B, r *hookRig, text func(int) string, turns, memories int) {
	ledger, err := jsonl.Open(r.Home, jsonl.Options{})
	if err != nil {
		b.Fatal(err)
	}
	const project = "example.com/acme/shop"
	var (
		options hookledger.Options
		batch   []envelope.HookEventEnvelope
	)
	for i := range turns + memories {
		at := LastSessionStart.Add(time.Duration(i) * time.Second)
		o := adapters.Occurrence{
			Agent: adapters.Generic, Kind: taxonomy.TurnEnd, SessionID: fmt.Sprint("old-", i/100), Project: project, Time: at,
			Data: envelope.Data{Prompt: "Why is " + text(20) + "?", Response: text(40)},
		}
		if i >= turns {
			o = memory.Add(memory.Proposal{Text: text(14), Type: memory.Types()[i%4], Project: project, By: memory.ByUser, At: at})
		}
		batch = append(batch, *options.Wrap(&o, normalize.Place{}))
		if len(batch) == 10_000 || i == turns+memories-1 {
			if _, err := ledger.Append(b.Context(), batch); err != nil {
				b.Fatal(err)
			}
			batch = batch[:0]
		}
	}
}

// BenchmarkMemoryHook times hooks in a home with 100,000 turns and at least
// 10,000 live memories, beside an empty Go program.
func BenchmarkMemoryHook(b *testing.B) {
	r, empty, text := newHookRig(b), Empty(b), prose(b)
	fillMemory(b, r, text, 100_000, 10_500)
	baseline := func(int) *exec.Cmd { return r.feed(exec.Command(empty), "s") }
	for _, embedding := range []string{"off", "local-hash"} {
		b.Run("prompt/embedding="+embedding, func(b *testing.B) {
			r.Write(".hookledger/config.toml", fmt.Sprintf("memory.embedding = %q", embedding))
			b.ReportMetric(Time(b, r.Command("hookledger", "memory", "rebuild")).Wall.Seconds(), "rebuild-s")
			if live := strings.Count(r.Run("memory", "list", "--json"), "\n"); live < 10_000 {
				b.Fatalf("only %d memories are live", live)
			}
			injected := func() int { return strings.Count(r.Run("events", "--json", "--kind", "memory.inject"), "\n") }
			before := injected()
			subject, base := Pair(b, hookRuns, func(run int) *exec.Cmd {
				payload, _ := json.Marshal(map[string]string{ // strings always encode
					"session_id": fmt.Sprint(embedding, run/20), "prompt_id": fmt.Sprint(run), "cwd": r.Dir, "prompt": text(40),
				})
				return r.feedText(r.Command("hookledger-hook", "claude", "UserPromptSubmit"), string(payload))
			}, baseline)
			Report(b, subject, base)
			if got := injected() - before; got < hookRuns*9/10 {
				b.Fatalf("only %d of %d prompts were given memories", got, hookRuns)
			}
			b.ReportMetric(Time(b, r.Command("hookledger", "memory", "add", text(14))).Wall.Seconds(), "add-s")
		})
	}
	b.Run("pre-tool", func(b *testing.B) {
		if err := os.Remove(filepath.Join(r.Home, "config.toml")); err != nil && !os.IsNotExist(err) {
			b.Fatal(err)
		}
		subject, base := Pair(b, hookRuns, func(int) *exec.Cmd { return r.hook("tools") }, baseline)
		Report(b, subject, base)
	})
}

// BenchmarkMemoryRecall measures what local-hash gains. All the later statements
// of the model-labelled supersession sets go into one store as facts, and each
// pair's query, or else the statement that it replaces, should find its own: as
// written, and with two letters swapped in every word of six or more.
func BenchmarkMemoryRecall(b *testing.B) {
	type pair struct{ First, Then, Query, Stale string }
	var pairs []pair
	paths, _ := filepath.Glob(filepath.Join(testenv.Root(), "projector", "memory", "statement", "testdata", "supersession-*.jsonl"))
	h := memorytest.New(b)
	for _, path := range paths {
		content, err := os.ReadFile(path)
		h.Must(err)
		for line := range strings.Lines(string(content)) {
			var p pair
			h.Must(json.Unmarshal([]byte(line), &p))
			if p.Query+p.Stale != "" {
				p.Query = cmp.Or(p.Query, p.First)
				h.Add(memory.Fact, p.Then)
				pairs = append(pairs, p)
			}
		}
	}
	all := h.Store().Memories
	pairs = slices.DeleteFunc(pairs, func(p pair) bool {
		return !slices.ContainsFunc(all, func(m *memory.Memory) bool { return m.Text == p.Then && m.Status == memory.Live })
	})
	for _, c := range []struct {
		name     string
		embedder memoryrecall.Embedder
		spell    func(string) string
	}{
		{"words", nil, strings.TrimSpace}, {"local-hash", memoryrecall.LocalHash(), strings.TrimSpace},
		{"typos/words", nil, misspell}, {"typos/local-hash", memoryrecall.LocalHash(), misspell},
	} {
		b.Run(c.name, func(b *testing.B) {
			h.Embedder = c.embedder
			var found, first, given float64
			store, share := h.Recall(), 1/float64(len(pairs))
			for _, p := range pairs {
				notes, err := store.Recall(b.Context(), memorytest.Project, c.spell(p.Query))
				h.Must(err)
				i := slices.IndexFunc(notes, func(n memoryrecall.Note) bool { return n.Text == p.Then })
				given += share * float64(len(notes))
				if i >= 0 {
					found += share
				}
				if i == 0 {
					first += share
				}
			}
			for unit, value := range map[string]float64{
				"ns/op": 0, "queries": float64(len(pairs)), "%recalled": 100 * found, "%first": 100 * first, "notes": given,
			} {
				b.ReportMetric(value, unit)
			}
		})
	}
}

func misspell(text string) string {
	words := strings.Fields(text)
	for i, word := range words {
		if letters := []rune(word); len(letters) >= 6 {
			letters[3], letters[4] = letters[4], letters[3]
			words[i] = string(letters)
		}
	}
	return strings.Join(words, " ")
}
