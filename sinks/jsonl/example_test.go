package jsonl_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/sinks"
	"github.com/hookledger/hookledger/sinks/jsonl"
	"github.com/hookledger/hookledger/sinks/sinktest"
)

// printer is a sink of one's own.
type printer struct{}

func (printer) Append(_ context.Context, batch []envelope.HookEventEnvelope) ([]sinks.Result, error) {
	results := make([]sinks.Result, len(batch))
	for i, e := range batch {
		fmt.Println(e.SessionID, e.Seq, e.Data.Prompt)
		results[i].Outcome = sinks.Stored
	}
	return results, nil
}

// Replaying a ledger into a custom sink, and later only what is new.
func Example_replay() {
	home, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(home)
	ledger, err := jsonl.Open(home, jsonl.Options{})
	if err != nil {
		panic(err)
	}

	ctx, cursor := context.Background(), sinks.Cursor("")
	for n := 1; n <= 2; n++ {
		if _, err := ledger.Append(ctx, []envelope.HookEventEnvelope{sinktest.Sample("s1", n)}); err != nil {
			panic(err)
		}
		err := ledger.Read(ctx, cursor, func(batch []envelope.HookEventEnvelope, next sinks.Cursor) error {
			if _, err := (printer{}).Append(ctx, batch); err != nil {
				return err
			}
			cursor = next // only once the sink has it
			return nil
		})
		if err != nil {
			panic(err)
		}
	}
	// Output:
	// s1 1 prompt 1
	// s1 2 prompt 2
}

func ExampleLedger_Events() {
	home, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(home)
	ledger, err := jsonl.Open(home, jsonl.Options{})
	if err != nil {
		panic(err)
	}
	ctx := context.Background()
	batch := []envelope.HookEventEnvelope{sinktest.Sample("s1", 2), sinktest.Sample("s2", 1), sinktest.Sample("s1", 1)}
	if _, err := ledger.Append(ctx, batch); err != nil {
		panic(err)
	}

	err = ledger.Events(ctx, jsonl.Query{Session: "s1"}, func(e *envelope.HookEventEnvelope) error {
		_, err := fmt.Println(e.Seq, e.Data.Prompt)
		return err
	})
	if err != nil {
		panic(err)
	}
	// Output:
	// 1 prompt 1
	// 2 prompt 2
}
