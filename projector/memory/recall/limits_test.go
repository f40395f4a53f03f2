package recall_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/internal/testenv/memorytest"
	"github.com/hookledger/hookledger/projector/memory"
)

// A thesaurus is an embedder that knows one synonym, and takes a time over it.
type thesaurus struct{ takes time.Duration }

func (thesaurus) Name() string { return "thesaurus" }

func (th thesaurus) Embed(ctx context.Context, texts []string) (rows [][]float32, err error) {
	for _, text := range texts {
		row := []float32{0, 1}
		if text == "airship" || text == "zeppelin" {
			row = []float32{1, 0}
		}
		rows = append(rows, row)
		if text == "airship" {
			select {
			case <-time.After(th.takes):
			case <-ctx.Done():
			}
		}
	}
	return rows, ctx.Err()
}

// found reports whether a prompt recalls the oldest of n memories.
func found(t *testing.T, n int, th thesaurus, prompt string) bool {
	h := memorytest.New(t)
	h.Embedder = th
	h.Add(memory.Fact, "zeppelin")
	for i := range n - 1 {
		h.Add(memory.Fact, fmt.Sprint("x", i))
	}
	notes, _ := h.Recall().Recall(t.Context(), memorytest.Project, prompt) // a late embedder is an error
	return len(notes) == 1 && notes[0].Text == "zeppelin"
}

func TestLimitsOfMatching(t *testing.T) {
	testenv.Slow(t)
	testenv.Wait(t, "Waiting for an embedder at a prompt", 200*time.Millisecond, func(t *testing.T, d time.Duration) bool {
		return found(t, 1, thesaurus{d}, "airship")
	})
	testenv.Edge(t, "A project's memories with a vector", 2048, func(t *testing.T, n int) (isFound bool) {
		synctest.Test(t, func(t *testing.T) { isFound = found(t, n, thesaurus{}, "airship") })
		return isFound
	})
	testenv.Edge(t, "Each end of a long prompt, in matching", 1500, func(t *testing.T, n int) bool {
		gap, rest := strings.Repeat(" ", n-len("a zeppelin")), strings.Repeat(" ", 2*n)
		start, end := found(t, 1, thesaurus{}, "a "+gap+"zeppelin"+rest+"a"), found(t, 1, thesaurus{}, "a"+rest+"zeppelin"+gap+" a")
		if start != end {
			t.Errorf("found at the start: %v; at the end: %v", start, end)
		}
		return start
	})
}

func TestLimitsOfWhatAHostIsTold(t *testing.T) {
	testenv.Edge(t, "What one prompt is told, by default", 4000, func(t *testing.T, n int) bool {
		// told has a part for the system prompt and one for the conversation.
		told := func(padding int) int {
			h := memorytest.New(t)
			h.Add(memory.Fact, staging)
			for i := range 4 {
				h.Add(memory.Instruction, fmt.Sprint("rule", i, strings.Repeat("x", (padding+i)/4)))
			}
			given := inject(t, h.Recall(), adapters.Intake{System: true, Keeps: adapters.KeepsNothing}, prompt("staging", 1))
			return len(given.System + given.Context)
		}
		got := told(n - told(0))
		if got != n && got > n-100 {
			t.Errorf("it is told %d bytes, which is neither all nor a whole memory less", got)
		}
		return got == n
	})
	testenv.Edge(t, "Events for which Gemini CLI or Hermes is taken to hold a memory", 200, func(t *testing.T, n int) bool {
		s, intake := stocked(t).Recall(), adapters.Intake{Keeps: adapters.KeepsForAWhile}
		if inject(t, s, intake, prompt("staging", 1)).Context == "" {
			t.Fatal("it was never sent")
		}
		return inject(t, s, intake, prompt("staging", int64(n))).Context == ""
	})
}
