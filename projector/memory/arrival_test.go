package memory_test

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/testenv/memorytest"
	"github.com/hookledger/hookledger/projector/memory"
)

// Only the lessons and links near a change are worked out again.
func TestALongSessionComesOutTheSameInAnyOrder(t *testing.T) {
	t.Parallel()
	whole := memorytest.New(t)
	term := open(whole)
	for _, wait := range []time.Duration{0, 29 * time.Minute, 31 * time.Minute} {
		term.run(plain, envelope.Failed, gcError)
		whole.Now = whole.Now.Add(wait)
		term.run(fix, envelope.OK, "# pass 12")
		term.ask("No, use pnpm instead of npm.")
		term.run("pnpm install", envelope.OK, "")
		term.ask("Always indent with tabs.")
		term.ask("Scratch that.")
		whole.Now = whole.Now.Add(time.Hour)
	}
	movedFailure, movedPrompt := whole.Events[1], whole.Events[5]
	for _, e := range []envelope.HookEventEnvelope{movedFailure, movedPrompt} {
		e.Revision, e.OccurredAt = 1, whole.Now
		whole.Events = append(whole.Events, e)
	}
	if lesson := whole.Memory(gcLesson); lesson.Type != memory.Lesson {
		t.Fatalf("the lesson is a %s", lesson.Type)
	}
	for seed := range uint64(4) {
		arriving := memorytest.New(t)
		order := rand.New(rand.NewPCG(seed, 0)).Perm(len(whole.Events))
		for i := range order {
			if seed > 0 { // the first is in the order of recording
				i = order[i]
			}
			arriving.Events = append(arriving.Events, whole.Events[i])
			stampOf(arriving)
		}
		if diff := cmp.Diff(stampOf(whole), stampOf(arriving)); diff != "" {
			t.Errorf("order %d gives other lessons or links: %s", seed, diff)
		}
	}
}
