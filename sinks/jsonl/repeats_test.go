package jsonl

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/sinks"
	"github.com/hookledger/hookledger/taxonomy"
)

func TestTimeTellsARepeatFromADoubleFiring(t *testing.T) {
	for name, between := range map[string]func(*rig){
		"live":       func(*rig) {},
		"compressed": (*rig).compress,
		"no index":   func(r *rig) { r.must(os.RemoveAll(filepath.Join(r.home, "state"))) },
	} {
		t.Run(name, func(t *testing.T) {
			r, firstKey := newRig(t), fired(taxonomy.TurnEnd, "").IdempotencyKey
			for _, step := range []struct {
				after   time.Duration
				outcome sinks.Outcome
				count   int
			}{
				{0, sinks.Stored, 0},
				{30 * time.Second, sinks.Duplicate, 0},
				{31 * time.Second, sinks.Stored, 1},
				{32 * time.Second, sinks.Duplicate, 1},
				{3 * time.Hour, sinks.Stored, 2},
			} {
				e := fired(taxonomy.TurnEnd, "")
				e.OccurredAt = e.OccurredAt.Add(step.after)
				outcome, err := r.Record(t.Context(), e, true)
				if err != nil || outcome != step.outcome || e.IdempotencyKey != envelope.RepeatKey(firstKey, step.count) {
					t.Fatalf("after %v: Record = %s, %v; want %s as repeat %d", step.after, outcome, err, step.outcome, step.count)
				}
				between(r)
			}
			r.wantSound()
		})
	}
}

func TestATurnIDOutranksTime(t *testing.T) {
	r, first, again := newRig(t), fired(taxonomy.TurnEnd, "t1"), fired(taxonomy.TurnEnd, "t1")
	again.OccurredAt = again.OccurredAt.Add(time.Hour)
	_, err := r.Record(t.Context(), first, true)
	r.must(err)
	outcome, err := r.Record(t.Context(), again, true)
	if outcome != sinks.Duplicate {
		t.Errorf("Record = %s, %v; want a duplicate", outcome, err)
	}
}

func TestTheLimitOfADoubleFiring(t *testing.T) {
	testenv.Wait(t, "Taking an identical payload with no ids for a double firing", 30*time.Second, func(t *testing.T, d time.Duration) bool {
		r, first, again := newRig(t), fired(taxonomy.TurnEnd, ""), fired(taxonomy.TurnEnd, "")
		again.OccurredAt = again.OccurredAt.Add(d)
		_, err := r.Record(t.Context(), first, true)
		r.must(err)
		outcome, err := r.Record(t.Context(), again, true)
		r.must(err)
		return outcome == sinks.Duplicate
	})
}
