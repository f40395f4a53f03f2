package memory_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/projector"
	"github.com/hookledger/hookledger/projector/memory"
	"github.com/hookledger/hookledger/projector/memory/recall"
	"github.com/hookledger/hookledger/sinks/jsonl"
)

// One agent is told something, and a prompt to any other recalls it.
func Example() {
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
	turn := `{"sessionId":"s1","projectId":"shop","userMessage":"We use pnpm here, never npm."}`
	_, err = hookledger.Process(ctx, hookledger.Firing{Agent: "generic", Payload: []byte(turn)}, hookledger.Options{Ledger: ledger})
	check(err)

	origin, err := ledger.Origin(ctx)
	check(err)
	runner := projector.Runner{
		Dir: filepath.Join(home, "projections"), Source: ledger,
		Projectors: []projector.Projector{memory.New(memory.Options{Origins: []string{origin}})},
	}
	check(runner.CatchUp(ctx))

	store := recall.Store{Dir: filepath.Join(runner.Dir, memory.Name)}
	notes, err := store.Recall(ctx, "shop", "Install it with npm")
	check(err)
	for _, n := range notes {
		fmt.Println(n.Text)
	}
	// Output: We use pnpm here, never npm.
}
