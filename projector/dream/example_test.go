package dream_test

import (
	"context"
	"database/sql"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/projector"
	"github.com/hookledger/hookledger/projector/dream"
	"github.com/hookledger/hookledger/projector/memory"
	"github.com/hookledger/hookledger/sinks/jsonl"
)

func ExampleDreamer_Run() {
	check := func(err error) {
		if err != nil {
			log.Panic(err)
		}
	}
	ctx := context.Background()
	home, err := os.MkdirTemp("", "home")
	check(err)
	defer os.RemoveAll(home)
	ledger, err := jsonl.Open(home, jsonl.Options{})
	check(err)
	for _, prompt := range []string{"Our package manager is Yarn.", "We switched from Yarn to pnpm."} {
		turn := fmt.Appendf(nil, `{"sessionId":"s1","projectId":"shop","userMessage":%q}`, prompt)
		_, err = hookledger.Process(ctx, hookledger.Firing{Agent: "generic", Payload: turn}, hookledger.Options{Ledger: ledger})
		check(err)
	}
	origin, err := ledger.Origin(ctx)
	check(err)
	runner := projector.Runner{
		Dir: filepath.Join(home, "projections"), Source: ledger,
		Projectors: []projector.Projector{memory.New(memory.Options{Origins: []string{origin}})},
	}
	check(runner.CatchUp(ctx))

	// A dry run needs nothing but Read.
	d := dream.Dreamer{Read: func(ctx context.Context, read func(*sql.Tx) error) error { return runner.View(ctx, memory.Name, read) }}
	report, err := d.Run(ctx, dream.Request{Now: time.Now(), DryRun: true})
	check(err)
	for _, r := range report.Changes {
		fmt.Println(r.Action, report.Store.Get(r.Memory).Text)
	}
	// Output: replace Our package manager is Yarn.
}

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
