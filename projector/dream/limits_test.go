package dream_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/internal/testenv/memorytest"
	"github.com/hookledger/hookledger/projector/dream"
	"github.com/hookledger/hookledger/projector/memory"
)

func TestLimitsOfADream(t *testing.T) {
	testenv.Slow(t)
	testenv.Ceiling(t, "Changes in one dream", 500, func(t *testing.T, n int) int {
		r := newRig(t)
		for i := range n {
			r.Home.Record(memory.Add(memory.Proposal{Text: fmt.Sprint("x", i), Type: memory.Fact, Project: memorytest.Project, By: memory.ByModel}))
		}
		r.Now = r.Now.Add(100 * day)
		r.sessions(10)
		before := len(r.Events)
		_, err := r.Run(t.Context(), dream.Request{Now: r.Now})
		r.Must(err)
		return len(r.Events) - before - 1 // the last marks the dream's end
	})
	testenv.Ceiling(t, "Days in memory/Daily/", 90, func(t *testing.T, n int) int {
		r := newRig(t)
		for i := range n {
			r.Now = r.Now.Add(day)
			r.Add(memory.Instruction, fmt.Sprint("Always lint package", i))
		}
		_, err := r.Run(t.Context(), dream.Request{Now: r.Now, Force: true})
		r.Must(err)
		days, err := os.ReadDir(filepath.Join(r.ViewDir, "Daily"))
		r.Must(err)
		return len(days)
	})
}

func TestLimitsOfQuestions(t *testing.T) {
	testenv.Ceiling(t, "Questions to the model in one dream", 5, func(t *testing.T, n int) int {
		h := memorytest.New(t)
		for i := range 2 * n { // two in each project, which has a question of its own
			learn(h, fmt.Sprint("project", i/2), memory.Fact, memory.ByModel, fmt.Sprint("item", i))
		}
		return len(dream.Questions(h.Store(), everyMemory))
	})
	testenv.Ceiling(t, "Memories in one question", 60, func(t *testing.T, n int) int {
		h := memorytest.New(t)
		for i := range n {
			learn(h, "shop", memory.Fact, memory.ByModel, fmt.Sprint("item", i))
		}
		return strings.Count(dream.Questions(h.Store(), everyMemory)[0].Request(h.Now).Prompt, "item")
	})
}
