package jsonl

import (
	"bytes"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/internal/testenv/property"
	"github.com/hookledger/hookledger/sinks/jsonl/store"
	"github.com/hookledger/hookledger/sinks/sinktest"
)

func smallFrames(t *testing.T) {
	old := frameBytes
	frameBytes = 2000
	t.Cleanup(func() { frameBytes = old })
}

func (r *rig) lookup(keys ...string) map[string]*event {
	r.t.Helper()
	found, err := r.Lookup(r.t.Context(), "generic", "s", keys...)
	r.must(err)
	return found
}

func keyOf(n int) string { return sinktest.Sample("s", n).IdempotencyKey }

func TestLookupAgreesWithEvents(t *testing.T) {
	testenv.Slow(t)
	smallFrames(t)
	property.Check(t, func(rt *rapid.T) {
		r, number := newRig(t), rapid.IntRange(1, 25)
		for range 6 {
			switch rapid.IntRange(0, 6).Draw(rt, "action") {
			case 0:
				r.compress()
			case 1:
				key := keyOf(number.Draw(rt, "purged"))
				_, err := r.Purge(t.Context(), Selection{Match: func(e *event) bool { return e.IdempotencyKey == key }}, time.Now())
				r.must(err)
			case 2:
				r.must(os.RemoveAll(r.store.Path("state")))
			default:
				batch := samples("s", number.Draw(rt, "from"), number.Draw(rt, "to"))
				for i := range batch {
					batch[i].Revision, batch[i].Partial = rapid.Int64Range(0, 2).Draw(rt, "revision"), rapid.Bool().Draw(rt, "partial")
				}
				r.add(batch...)
			}
		}
		keys, want := []string{"no key", strings.Repeat("f", 32)}, map[string]*event{}
		for _, n := range rapid.SliceOf(number).Draw(rt, "wanted") {
			keys = append(keys, keyOf(n))
			for _, e := range r.events(Query{}) {
				if e.IdempotencyKey == keyOf(n) {
					want[keyOf(n)] = &e
				}
			}
		}
		if got := r.lookup(keys...); !reflect.DeepEqual(got, want) || len(r.damaged) > 0 {
			rt.Fatalf("got %v, want %v; damaged: %v", got, want, r.damaged)
		}
	})
}

// The start of the file is spoiled, so reading it would show.
func TestLookupReadsOnlyWhatItNeeds(t *testing.T) {
	smallFrames(t)
	for _, compressed := range []bool{false, true} {
		r := newRig(t)
		r.add(samples("s", 1, 40)...)
		path, start := r.live("s"), []byte(`{"schema_version"`)
		if compressed {
			r.compress()
			parts, err := r.store.Parts(store.RefOf("generic", "s"))
			r.must(err)
			path, start = parts[0].Path, []byte("\x28\xb5\x2f\xfd")
		}
		content, err := os.ReadFile(path)
		r.must(err)
		r.must(os.WriteFile(path, bytes.Replace(content, start, make([]byte, len(start)), 1), 0o600))
		if got := r.lookup(keyOf(20), keyOf(40)); len(got) != 2 || len(r.damaged) > 0 {
			t.Errorf("compressed %v: got %d events; damaged: %v", compressed, len(got), r.damaged)
		}
		if got := r.lookup(keyOf(1), keyOf(40)); len(got) != 1 {
			t.Errorf("compressed %v: got %d events, want the one that is whole", compressed, len(got))
		}
	}
}

func TestLookupNeedsNoIndex(t *testing.T) {
	testenv.Slow(t)
	smallFrames(t)
	r := newRig(t)
	r.add(samples("s", 1, 20)...)
	r.compress()
	r.add(samples("s", 21, 30)...)
	ref := store.RefOf("generic", "s")
	parts, err := r.store.Parts(ref)
	r.must(err)
	content, err := os.ReadFile(parts[0].Path)
	r.must(err)
	unlock, err := r.store.Lock(t.Context(), ref, time.Second)
	r.must(err)
	defer unlock()
	for _, at := range []int{len(content) - 20, 30} { // in the table of frames, then in the summary
		content[at]++
		r.must(os.WriteFile(parts[0].Path, content, 0o600))
		if got := r.lookup(keyOf(20), keyOf(25)); len(got) != 2 {
			t.Errorf("with byte %d changed, got %d events", at, len(got))
		}
	}
}
