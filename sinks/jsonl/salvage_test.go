package jsonl

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hookledger/hookledger/sinks"
	"github.com/hookledger/hookledger/sinks/jsonl/store"
	"github.com/hookledger/hookledger/sinks/sinktest"
)

var brokenRef = store.RefOf("generic", "abc")

// withBrokenPart returns a ledger whose session "abc" has t1 to t3 in a part that
// damage has been at, a frame to each, and then t4. Another session has t5.
func withBrokenPart(t *testing.T, damage func(part []byte, frames []frameStart) []byte) (r *rig, cursor sinks.Cursor) {
	usual := frameBytes
	frameBytes = 1
	t.Cleanup(func() { frameBytes = usual })
	r = newRig(t)
	r.add(samples("abc", 1, 3)...)
	r.compress()
	r.add(sinktest.Sample("abc", 4), sinktest.Sample("other", 5))
	_, cursor = r.read("")
	s, err := r.snapshot(brokenRef)
	r.must(err)
	path, frames := s.segments[0].Path, s.segments[0].frames()
	s.close()
	part, err := os.ReadFile(path)
	r.must(err)
	r.must(os.WriteFile(path, damage(part, frames), 0o600))
	return r, cursor
}

func cutInSecondFrame(part []byte, frames []frameStart) []byte { return part[:frames[1].offset+20] }

func TestRepairKeepsWhatCanBeReadOfAPart(t *testing.T) {
	for name, c := range map[string]struct {
		damage func([]byte, []frameStart) []byte
		kept   string
	}{
		"cut":         {cutInSecondFrame, "t1 t4"},
		"empty":       {func([]byte, []frameStart) []byte { return nil }, "t4"},
		"one frame":   {func(b []byte, frames []frameStart) []byte { b[frames[1].offset]++; return b }, "t1 t3 t4"},
		"the summary": {func(b []byte, _ []frameStart) []byte { b[10]++; return b }, "t1 t2 t3 t4"},
	} {
		t.Run(name, func(t *testing.T) {
			r, cursor := withBrokenPart(t, c.damage)
			report, err := r.Repair(t.Context())
			r.must(err)
			if len(report.Problems) != 1 || !report.Problems[0].Repaired || len(r.quarantinedFiles(brokenRef)) != 1 {
				t.Fatalf("Repair found %+v, and set aside %v", report.Problems, r.quarantinedFiles(brokenRef))
			}
			r.wantSound()
			r.wantTurns(r.events(Query{Session: "abc"}), c.kept)

			// A backup brings back what was lost, and a cursor from before misses nothing.
			if stored, lost := r.add(samples("abc", 1, 4)...), 4-len(strings.Fields(c.kept)); stored != lost {
				t.Errorf("stored %d again, want %d", stored, lost)
			}
			r.add(sinktest.Sample("abc", 6))
			since, _ := r.read(cursor)
			slices.SortFunc(since, func(a, b event) int { return strings.Compare(a.TurnID, b.TurnID) })
			r.wantTurns(since, "t1 t2 t3 t4 t6")
			if len(r.damaged) > 0 {
				t.Errorf("readers still meet %v", r.damaged)
			}
		})
	}
}

func TestPurgingASessionTakesWhatCannotBeRead(t *testing.T) {
	for _, repaired := range []bool{false, true} {
		r, _ := withBrokenPart(t, cutInSecondFrame)
		if repaired {
			_, err := r.Repair(t.Context())
			r.must(err)
		}
		sel := Selection{Query: Query{Session: "abc"}}
		if files := r.Unreadable(sel); len(files) != 1 {
			t.Errorf("the plan names %v", files)
		}
		erased, err := r.Purge(t.Context(), sel, time.Now())
		r.must(err)
		if len(erased) != 1 || len(erased[0].Keys) != 4 || len(r.quarantinedFiles(brokenRef)) > 0 {
			t.Errorf("Purge = %v, and left %v", erased, r.quarantinedFiles(brokenRef))
		}
		if stored := r.add(samples("abc", 1, 4)...); stored != 0 {
			t.Errorf("%d purged events came back", stored)
		}
		r.wantSound()
		r.wantTurns(r.events(Query{}), "t5")
	}
}

func TestAnotherPurgeReachesWhatCannotBeReadOnlyIfItMayBeThere(t *testing.T) {
	key := func(e event) func(*event) bool {
		return func(other *event) bool { return other.IdempotencyKey == e.IdempotencyKey }
	}
	for name, c := range map[string]struct {
		sel     Selection
		reaches bool
	}{
		"a text":          {Selection{Text: "anything"}, true},
		"a lost event":    {Selection{Match: key(sinktest.Sample("abc", 3))}, true},
		"another event":   {Selection{Match: key(sinktest.Sample("other", 5))}, false},
		"another project": {Selection{Query: Query{Project: "elsewhere"}}, false},
		"an earlier time": {Selection{Query: Query{Until: time.Unix(1, 0)}}, false},
	} {
		t.Run(name, func(t *testing.T) {
			r, _ := withBrokenPart(t, cutInSecondFrame)
			if _, err := r.Purge(t.Context(), c.sel, time.Now()); (err != nil) != c.reaches || err != nil && !strings.Contains(err.Error(), "check --repair") {
				t.Errorf("before the repair: %v", err)
			}
			_, err := r.Repair(t.Context())
			r.must(err)
			_, err = r.Purge(t.Context(), c.sel, time.Now())
			r.must(err)
			if (len(r.quarantinedFiles(brokenRef)) == 0) != c.reaches {
				t.Errorf("the purge left %v", r.quarantinedFiles(brokenRef))
			}
			r.wantTurns(r.events(Query{Session: "abc"}), "t1 t4")
		})
	}
}
