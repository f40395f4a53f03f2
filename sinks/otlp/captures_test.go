package otlp_test

import (
	"io"
	"slices"
	"testing"

	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/sinks/jsonl"
	"github.com/hookledger/hookledger/sinks/otlp"
	"github.com/hookledger/hookledger/taxonomy"
)

func TestEveryHostsCaptureGivesWholeTraces(t *testing.T) {
	for _, host := range testenv.Hosts {
		ledger, err := jsonl.Open(t.TempDir(), jsonl.Options{})
		if err != nil {
			t.Fatal(err)
		}
		var events []event
		kinds := map[taxonomy.Kind]int{}
		for _, f := range testenv.Capture(t, host) {
			firing := hookledger.Firing{Agent: host, Event: f.Event, Payload: f.Payload, Reply: io.Discard}
			if result, err := hookledger.Process(t.Context(), firing, hookledger.Options{Ledger: ledger}); err != nil {
				t.Fatal(err)
			} else if e := result.Envelope; e != nil && e.Seq > 0 {
				events = append(events, *e)
				kinds[e.Kind]++
			}
		}
		for _, size := range []int{1, len(events)} {
			c := newCollector(t)
			sink := open(t, c.url, otlp.Options{Content: true})
			for batch := range slices.Chunk(events, size) {
				send(t, sink, batch...)
			}
			ids, operations := map[string]bool{}, map[string]int{}
			for _, s := range c.spans {
				ids[s.SpanID().String()] = true
				operations[attribute(s, "gen_ai.operation.name")]++
			}
			if rooted := len(c.tree("", "")); rooted != len(c.spans) || len(ids) != len(c.spans) {
				t.Errorf("%s by %d: of %d spans, %d lead to a root and %d have an id of their own", host, size, len(c.spans), rooted, len(ids))
			}
			onlyAfter := map[string]int{"copilot": 3}[host] // calls with no tool.before of their own
			if operations["execute_tool"] != kinds[taxonomy.ToolBefore]+onlyAfter || operations["invoke_agent"] < kinds[taxonomy.TurnEnd] {
				t.Errorf("%s by %d: %v from %v", host, size, operations, kinds)
			}
		}
	}
}
