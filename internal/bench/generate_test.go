package bench

import (
	"bytes"
	"slices"
	"testing"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/taxonomy"
)

func TestEventsAreValidVariedAndRepeatable(t *testing.T) {
	keys, sessions, agents, kinds := map[string]bool{}, map[string]bool{}, map[string]bool{}, map[taxonomy.Kind]bool{}
	generate := func(seed uint64) (lines []byte) {
		err := Generate(LedgerOptions{Seed: seed, Events: 3000}, func(batch []envelope.HookEventEnvelope) (err error) {
			for i := 0; err == nil && i < len(batch); i++ {
				e := &batch[i]
				keys[e.IdempotencyKey], sessions[e.SessionID], agents[e.Agent], kinds[e.Kind] = true, true, true, true
				if err = e.Validate(); err == nil {
					lines, err = e.AppendJSON(lines)
				}
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
		return lines
	}
	first := generate(1)
	if len(keys) != 3000 || len(sessions) != 30 || len(agents) != 4 || len(kinds) != 9 || kinds[taxonomy.Unknown] {
		t.Errorf("got %d keys in %d sessions of %v, with kinds %v", len(keys), len(sessions), agents, kinds)
	}
	if size := len(first) / 3000; size < 1200 || size > 1800 {
		t.Errorf("an event has %d bytes on average; captured ones have about 1400", size)
	}
	if !bytes.Equal(first, generate(1)) || bytes.Equal(first, generate(2)) {
		t.Error("the seed alone must decide the events")
	}
}

func TestLifelikeOutputsHaveALongTail(t *testing.T) {
	var sizes []int
	total := 0
	err := Generate(LedgerOptions{Events: 1500, Lifelike: true}, func(batch []envelope.HookEventEnvelope) error {
		for i := range batch {
			if tool := &batch[i].Data.Tool; batch[i].Kind == taxonomy.ToolAfter && tool.Class != taxonomy.ClassEdit {
				sizes = append(sizes, len(tool.Output))
				total += len(tool.Output)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	slices.Sort(sizes)
	median, mean := sizes[len(sizes)/2], total/len(sizes)
	if median < 700 || median > 2500 || mean < 2*median {
		t.Errorf("outputs have a median of %d bytes and a mean of %d; real ones have about 1400 and 5000", median, mean)
	}
}
