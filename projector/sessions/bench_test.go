package sessions_test

import (
	"context"
	"slices"
	"strconv"
	"testing"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/projector"
	"github.com/hookledger/hookledger/projector/sessions"
	"github.com/hookledger/hookledger/sinks"
)

// batches is a feed that delivers as the ledger does.
type batches []envelope.HookEventEnvelope

func (b batches) Read(_ context.Context, from sinks.Cursor, deliver func([]envelope.HookEventEnvelope, sinks.Cursor) error) error {
	done, _ := strconv.Atoi(string(from))
	for batch := range slices.Chunk(b[done:], 1024) {
		done += len(batch)
		if err := deliver(batch, sinks.Cursor(strconv.Itoa(done))); err != nil {
			return err
		}
	}
	return nil
}

// BenchmarkIndex is for profiling the projector alone, with no ledger to read.
func BenchmarkIndex(b *testing.B) {
	inOrder := generated(b, 50_000, 0)
	// As a team's events come: a few from each of many sessions.
	interleaved := slices.Clone(inOrder)
	slices.SortStableFunc(interleaved, func(x, y envelope.HookEventEnvelope) int { return int(x.Seq/8 - y.Seq/8) })
	for name, events := range map[string]batches{"in-order": inOrder, "interleaved": interleaved} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				r := projector.Runner{Dir: b.TempDir(), Source: events, Projectors: []projector.Projector{sessions.New()}}
				if err := r.CatchUp(b.Context()); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
