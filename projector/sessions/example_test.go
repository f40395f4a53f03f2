package sessions_test

import (
	"context"
	"database/sql"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/projector"
	"github.com/hookledger/hookledger/projector/sessions"
	"github.com/hookledger/hookledger/sinks/jsonl"
)

func ExampleSearch() {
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
	for i, prompt := range []string{"Fix the login page.", "Why do invoices round down?"} {
		turn := fmt.Appendf(nil, `{"sessionId":"s%d","userMessage":%q}`, i+1, prompt)
		_, err = hookledger.Process(ctx, hookledger.Firing{Agent: "generic", Payload: turn}, hookledger.Options{Ledger: ledger})
		check(err)
	}

	runner := projector.Runner{Dir: filepath.Join(home, "projections"), Source: ledger, Projectors: []projector.Projector{sessions.New()}}
	check(runner.CatchUp(ctx))
	var hits []sessions.Hit
	check(runner.View(ctx, sessions.Name, func(tx *sql.Tx) (err error) {
		hits, err = sessions.Search(ctx, tx, sessions.Query{Text: "invoice rounding"})
		return err
	}))
	for _, hit := range hits {
		fmt.Println(hit.SessionID, hit.Turn, hit.Snippet)
	}
	// Output: s2 1 Why do invoices round down?
}
