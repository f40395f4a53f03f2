package bench

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"github.com/hookledger/hookledger/adapters/builtin"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/sinks"
	"github.com/hookledger/hookledger/sinks/jsonl"
)

// GeneratedOrigin is the origin of the events that Generate makes.
const GeneratedOrigin = "9e4e7a7ed0000000000000000000c0de"

// LastSessionStart is when the last session starts. The first starts a year before.
var LastSessionStart = time.Date(2026, time.June, 1, 0, 0, 0, 0, time.UTC)

// LedgerOptions say what to make. The same LedgerOptions always give the same events.
type LedgerOptions struct {
	Seed uint64
	// Events is exactly how many there are.
	Events int
	// Sessions is one for every 100 events by default. A few are many times as
	// long as the rest.
	Sessions int
	// Lifelike gives prompts, replies and outputs the sizes that they have in real
	// histories. Without it they are brief, for tests and for very large ledgers.
	Lifelike bool
}

// Generate passes the sessions' events to emit, oldest session first, in batches
// that are emit's to keep. No batch spans two sessions.
func Generate(o LedgerOptions, emit func([]envelope.HookEventEnvelope) error) error {
	count := min(cmp.Or(o.Sessions, max(o.Events/100, 1)), o.Events)
	registry := builtin.Adapters()
	shape := brief
	if o.Lifelike {
		shape = lifelike
	}
	for i, size := range sizes(rand.New(rand.NewPCG(o.Seed, 0)), o.Events, count, shape.sessionSpread) {
		const year = 365 * 24 * time.Hour
		start := LastSessionStart.Add(-year / time.Duration(count) * time.Duration(count-1-i)).Truncate(time.Second)
		s := newSession(rand.New(rand.NewPCG(o.Seed, uint64(i+1))), registry, start, size, emit)
		s.shape = shape
		if err := s.run(); err != nil {
			return err
		}
	}
	return nil
}

// WriteLedger adds the events to the ledger in a home, as that home's own.
func WriteLedger(ctx context.Context, home string, o LedgerOptions) error {
	ledger, err := jsonl.Open(home, jsonl.Options{})
	if err != nil {
		return err
	}
	var pending []envelope.HookEventEnvelope
	flush := func() error {
		results, err := ledger.Append(ctx, pending)
		for _, r := range results {
			if r.Outcome == sinks.Refused {
				return fmt.Errorf("the ledger refused an event: %w", r.Reason)
			}
		}
		pending = pending[:0]
		return err
	}
	err = Generate(o, func(batch []envelope.HookEventEnvelope) error {
		for i := range batch {
			batch[i].Origin, batch[i].Seq = "", 0
		}
		pending = append(pending, batch...)
		if len(pending) < 8192 {
			return nil
		}
		return flush()
	})
	if err != nil {
		return err
	}
	return flush()
}

// sizes shares events among sessions, log-normally and with at least one each.
func sizes(r *rand.Rand, events, sessions int, spread float64) []int {
	weights, total := make([]float64, sessions), 0.0
	for i := range weights {
		total += math.Exp(r.NormFloat64() * spread)
		weights[i] = total
	}
	shares, given := make([]int, sessions), 0
	for i, sum := range weights {
		upTo := int(math.Round(sum / total * float64(events-sessions)))
		shares[i], given = 1+upTo-given, upTo
	}
	return shares
}
