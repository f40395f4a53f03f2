package recall_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/projector"
	"github.com/hookledger/hookledger/projector/memory"
	"github.com/hookledger/hookledger/projector/memory/recall"
	"github.com/hookledger/hookledger/sinks/jsonl"
)

// The embedder finds a memory through a typo.
func ExampleStore_Recall() {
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
	added := memory.Add(memory.Proposal{Text: "Kubernetes runs the shop", Type: memory.Fact, Project: "shop", By: memory.ByUser})
	_, err = ledger.Record(ctx, new(hookledger.Options).Wrap(&added, normalize.Place{}), false)
	check(err)
	origin, err := ledger.Origin(ctx)
	check(err)
	runner := projector.Runner{
		Dir: filepath.Join(home, "projections"), Source: ledger,
		Projectors: []projector.Projector{memory.New(memory.Options{Origins: []string{origin}, Embedder: recall.LocalHash()})},
	}
	check(runner.CatchUp(ctx))

	store := recall.Store{Dir: filepath.Join(runner.Dir, memory.Name), Embedder: recall.LocalHash()}
	notes, err := store.Recall(ctx, "shop", "kuberntes")
	check(err)
	for _, n := range notes {
		fmt.Println(n.Type, n.Text)
	}
	// Output: fact Kubernetes runs the shop
}
