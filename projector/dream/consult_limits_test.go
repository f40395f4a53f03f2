package dream_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/internal/testenv/memorytest"
	"github.com/hookledger/hookledger/projector/dream"
	"github.com/hookledger/hookledger/projector/memory"
)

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
