package sinktest_test

import (
	"fmt"
	"testing"

	"github.com/hookledger/hookledger/sinks/jsonl"
	"github.com/hookledger/hookledger/sinks/sinktest"
)

// In your package this is TestLedger.
func testLedger(t *testing.T) {
	sinktest.Run(t, func(t *testing.T) sinktest.Backend {
		ledger, err := jsonl.Open(t.TempDir(), jsonl.Options{})
		if err != nil {
			t.Fatal(err)
		}
		return sinktest.Backend{Sink: ledger, Source: ledger, DropsRepeats: true}
	})
}

func Example() {
	// go test calls testLedger. Sample gives events for further tests of your own.
	e := sinktest.Sample("s1", 7)
	fmt.Println(e.SessionID, e.Seq, e.Validate())
	// Output: s1 7 <nil>
}
