package dream_test

import (
	"fmt"
	"log"

	"github.com/hookledger/hookledger/projector/dream"
	"github.com/hookledger/hookledger/projector/memory"
)

func ExampleBatch_Events() {
	batch := dream.Batch{
		Episode: memory.Episode{SessionID: "s1", Project: "shop"},
		Turns:   []memory.Turn{{Key: "k1", Prompt: "Can you ask Priya, since she signs off on billing?"}},
	}
	// What a model might reply to batch.Request(). The user never said the second.
	events, err := batch.Events(`{"summary": "Billing awaits Priya.", "memories": [
		{"turn": 1, "quote": "she signs off on billing", "text": "Priya signs off on billing.", "type": "fact"},
		{"turn": 1, "quote": "skip the review", "text": "Skip the review.", "type": "instruction"}]}`)
	if err != nil {
		log.Fatal(err)
	}
	for _, e := range events {
		fmt.Println(e.Kind, e.Data.Targets, e.Data.Memory.Text)
	}
	// Output:
	// memory.add [k1] Priya signs off on billing.
	// memory.summary [k1] Billing awaits Priya.
}
