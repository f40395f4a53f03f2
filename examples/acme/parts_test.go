package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"testing"

	"github.com/hookledger/hookledger/adapters/adaptertest"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/projector/projectortest"
	"github.com/hookledger/hookledger/sinks/sinktest"
	"github.com/hookledger/hookledger/taxonomy"
)

func TestAdapter(t *testing.T) {
	content, err := os.ReadFile("testdata/firings.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	var firings []adaptertest.Firing
	for line := range bytes.Lines(content) {
		var f adaptertest.Firing
		if err := json.Unmarshal(line, &f); err != nil {
			t.Fatal(err)
		}
		firings = append(firings, f)
	}
	adaptertest.Run(t, acme, firings)
}

func TestSink(t *testing.T) {
	sinktest.Run(t, func(t *testing.T) sinktest.Backend {
		return sinktest.Backend{Sink: folder(t.TempDir()), DropsRepeats: true}
	})
}

func TestProjector(t *testing.T) {
	var events []envelope.HookEventEnvelope
	for n := 1; n <= 100; n++ {
		e := sinktest.Sample("s", n)
		e.Kind, e.Data = taxonomy.ToolAfter, envelope.Data{Tool: envelope.Tool{Name: fmt.Sprint("tool", n%5)}}
		if n%3 == 0 {
			e.Data.Tool.Outcome = envelope.Failed
		}
		events = append(events, e)
	}
	projectortest.Run(t, failures{}, events, countFailures)
}
