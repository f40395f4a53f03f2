package jsonl

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/sinks"
	"github.com/hookledger/hookledger/sinks/jsonl/store"
	"github.com/hookledger/hookledger/sinks/sinktest"
	"github.com/hookledger/hookledger/taxonomy"
)

// damage rewrites a file, and leaves its time as it was.
func (r *rig) damage(path string, change func(content []byte) []byte) {
	r.t.Helper()
	info, err := os.Stat(path)
	r.must(err)
	content, err := os.ReadFile(path)
	r.must(err)
	r.must(errors.Join(os.WriteFile(path, change(content), 0o600), os.Chtimes(path, time.Time{}, info.ModTime())))
}

// lineStart returns the offset of a line, counted from 1.
func lineStart(content []byte, n int) int {
	return len(bytes.Join(bytes.SplitAfter(content, []byte("\n"))[:n-1], nil))
}

func (r *rig) prompts(from, to int) {
	for n := from; n <= to; n++ {
		r.record(fired(taxonomy.PromptSubmit, fmt.Sprint("p", n)))
	}
}

// recover reports whether what was derived had to go.
func (r *rig) recover() (discarded bool) {
	r.t.Helper()
	r.must(r.Recover(r.t.Context(), func() error { discarded = true; return nil }))
	return discarded
}

// Each is what a power cut leaves of five lines.
var powerCuts = map[string]struct {
	change func([]byte) []byte
	left   string
}{
	"the last newline":      {func(b []byte) []byte { clear(b[len(b)-1:]); return b }, "p1 p2 p3 p4"},
	"half a line":           {func(b []byte) []byte { clear(b[len(b)-100:]); return b }, "p1 p2 p3 p4"},
	"several lines":         {func(b []byte) []byte { clear(b[lineStart(b, 3)+150:]); return b }, "p1 p2"},
	"whole lines":           {func(b []byte) []byte { clear(b[lineStart(b, 4):]); return b }, "p1 p2 p3"},
	"everything":            {func(b []byte) []byte { clear(b); return b }, ""},
	"more than was written": {func(b []byte) []byte { return append(b[:len(b)-9], make([]byte, 1<<20)...) }, "p1 p2 p3 p4"},
	"no zeros":              {func(b []byte) []byte { return b[:lineStart(b, 4)] }, "p1 p2 p3"},
	"inside a line":         {func(b []byte) []byte { clear(b[lineStart(b, 3)-30:][:20]); return b }, "p1 p3 p4 p5"},
	"the middle":            {func(b []byte) []byte { clear(b[lineStart(b, 2)+150 : lineStart(b, 4)+9]); return b }, "p1 p5"},
	"up to a whole line":    {func(b []byte) []byte { clear(b[lineStart(b, 2)+9 : lineStart(b, 4)]); return b }, "p1 p4 p5"},
}

func TestAPowerCutCostsOnlyItsLinesAndABackupRestoresThem(t *testing.T) {
	testenv.Slow(t)
	for name, cut := range powerCuts {
		for _, then := range []string{"a hook", "a new time", "no key index", "a reader", "compress", "a repair", "the backup"} {
			if name == "no zeros" && (then == "no key index" || then == "compress") {
				continue // without the index, such a file is only a shorter session
			}
			t.Run(name+", then "+then, func(t *testing.T) {
				t.Parallel()
				r := newRig(t)
				r.prompts(1, 5)
				backup, cursor := r.read("")
				r.damage(r.live("s"), cut.change)
				left := cut.left
				switch then {
				case "a new time":
					r.must(os.Chtimes(r.live("s"), time.Time{}, time.Now().Add(time.Minute)))
				case "no key index":
					r.must(os.Remove(r.store.IndexPath(store.RefOf("generic", "s"))))
				case "a reader":
					r.must(r.Rescan(t.Context()))
				case "compress":
					r.compress()
				case "a repair":
					_, err := r.Repair(t.Context())
					r.must(err)
				case "the backup":
					r.add(backup...)
					left = "p1 p2 p3 p4 p5"
				}

				r.prompts(6, 6)
				fresh, cursor := r.read(cursor)
				if !slices.ContainsFunc(fresh, func(e event) bool { return e.TurnID == "p6" }) {
					t.Error("a reader that had passed the lost lines does not get the next event")
				}
				r.read("")
				if !r.recover() || r.recover() {
					t.Error("what was derived must be discarded, once")
				}
				r.wantTurns(r.events(Query{}), strings.TrimSpace(left+" p6"))
				r.wantSound()

				_, cursor = r.read(cursor)
				restored := r.add(backup...)
				if fresh, _ := r.read(cursor); restored != 5-len(strings.Fields(left)) || len(fresh) != restored {
					t.Errorf("%d events were restored, and a reader got %d", restored, len(fresh))
				}
				r.wantTurns(r.events(Query{}), "p1 p2 p3 p4 p5 p6")
				r.wantSound()
			})
		}
	}
}

func TestALostEventCanBeFiredAndImportedAgain(t *testing.T) {
	r := newRig(t)
	r.prompts(1, 5)
	backup := r.events(Query{})
	r.damage(r.live("s"), powerCuts["the middle"].change)
	if has, err := r.Has(t.Context(), backup); err != nil || !slices.Equal(has, []bool{true, false, false, false, true}) {
		t.Errorf("Has = %v, %v", has, err)
	}
	if outcome, err := r.Record(t.Context(), fired(taxonomy.PromptSubmit, "p3"), false); outcome != sinks.Stored {
		t.Errorf("Record = %q, %v", outcome, err)
	}
}

// Earlier releases wrote the next event straight after the zeros, and compressed that line.
func TestAnEventBehindZerosIsFoundInACompressedPart(t *testing.T) {
	for _, purged := range []bool{false, true} {
		r, ref := newRig(t), store.RefOf("generic", "s")
		r.prompts(1, 5)
		r.damage(r.live("s"), powerCuts["up to a whole line"].change)
		r.must(r.closeLive(ref))
		s, err := r.snapshot(ref)
		r.must(err)
		g := &s.segments[0]
		r.must(writeCompressed(g.Path+store.CompressedSuffix, g.copyTo, g.file))
		want := "p1 p4 p5"
		if purged {
			_, err = r.Purge(t.Context(), Selection{Query: Query{Until: time.Now()}}, time.Now())
			r.must(err)
			want = ""
		}
		_, err = r.Repair(t.Context())
		r.must(err)
		r.wantTurns(r.events(Query{}), want)
		r.wantSound()
	}
}

func TestADamagedJournalHidesNothing(t *testing.T) {
	testenv.Slow(t)
	for name, cut := range powerCuts {
		if name == "several lines" || name == "inside a line" || name == "the middle" || name == "half a line" {
			continue // these count in lines of the ledger's length
		}
		t.Run(name, func(t *testing.T) { tryJournal(t, cut.change) })
	}
	t.Run("the end of a folder's name", func(t *testing.T) {
		tryJournal(t, func(b []byte) []byte { clear(b[lineStart(b, 4)-4:][:3]); return b })
	})
}

func tryJournal(t *testing.T, change func([]byte) []byte) {
	r := newRig(t)
	var cursors []sinks.Cursor
	for n := range 5 {
		r.add(samples(fmt.Sprint("session", n), n+1, n+1)...)
		_, cursor := r.read("")
		cursors = append(cursors, cursor)
	}
	r.damage(r.journalPath(), change)
	for n := 5; n < 12; n++ { // until the journal is longer than it was
		r.add(samples(fmt.Sprint("session", n), n+1, n+1)...)
		_, err := r.End(t.Context())
		r.must(err)
	}
	for seen, cursor := range cursors {
		got, end := r.read(cursor)
		for n := seen + 1; n < 12; n++ {
			if !slices.ContainsFunc(got, func(e event) bool { return e.Seq == int64(n+1) }) {
				t.Errorf("a reader after event %d misses event %d", seen, n)
			}
		}
		if again, _ := r.read(end); len(again) > 0 {
			t.Errorf("a reader at the end gets %d more events", len(again))
		}
	}
}

func TestAZeroedSessionIndexIsFilledAgain(t *testing.T) {
	for _, nextSession := range []bool{false, true} {
		r := newRig(t)
		r.record(fired(taxonomy.SessionStart, "start"))
		r.damage(filepath.Join(r.home, "data", "session_index.jsonl"), powerCuts["half a line"].change)
		if nextSession {
			other := samples("other", 1, 1)
			other[0].Kind = taxonomy.SessionStart
			r.add(other...)
		}
		r.recover()
		r.wantListed(1)
		r.wantSound()
	}
}

func TestABackupRestoresNothingThatWasPurged(t *testing.T) {
	t.Run("after the power cut", func(t *testing.T) {
		r := newRig(t)
		r.prompts(1, 5)
		backup := r.events(Query{})
		r.damage(r.live("s"), powerCuts["several lines"].change)
		_, err := r.Purge(t.Context(), Selection{Query: Query{Session: "s"}}, time.Now())
		r.must(err)
		if stored := r.add(backup...); stored > 0 {
			t.Errorf("%d events came back", stored)
		}
	})
	t.Run("before it, with its tombstone lost", func(t *testing.T) {
		r := newRig(t)
		r.prompts(1, 5)
		backup := r.events(Query{})
		key := backup[3].IdempotencyKey
		_, err := r.Purge(t.Context(), Selection{Match: func(e *event) bool { return e.IdempotencyKey == key }}, time.Now())
		r.must(err)
		record := sinktest.Sample("ledger", 1)
		record.Agent, record.Kind, record.Data.Targets = taxonomy.Product, taxonomy.LedgerPurge, []string{key}
		r.add(record)
		r.damage(r.live("s"), powerCuts["several lines"].change)
		r.add(backup...)
		r.wantTurns(r.events(Query{Session: "s"}), "p1 p2 p3 p5")
	})
}

func TestARestoredStartIsListedOnce(t *testing.T) {
	r := newRig(t)
	r.record(fired(taxonomy.SessionStart, "start"))
	backup := r.events(Query{})
	r.damage(r.live("s"), powerCuts["everything"].change)
	r.add(backup...)
	r.wantListed(1)
}

func TestAnEmptiedSessionIndexIsFilledAgain(t *testing.T) {
	r := newRig(t)
	r.record(fired(taxonomy.SessionStart, "start"))
	r.must(os.Truncate(r.store.SessionIndexPath(), 0))
	r.recover()
	r.wantListed(1)
}

func TestAPurgeHoldsThoughItsTimeIsZeroed(t *testing.T) {
	r := newRig(t)
	r.prompts(1, 1)
	purged := time.Now().Add(-time.Minute)
	_, err := r.Purge(t.Context(), Selection{Query: Query{Session: "s"}}, purged)
	r.must(err)
	r.damage(r.store.SessionPath(store.RefOf("generic", "s"), store.PurgedFile), powerCuts["everything"].change)
	if at, err := r.PurgedAt("generic", "s"); err != nil || at.Before(purged) {
		t.Errorf("PurgedAt = %v, %v; want %v or later", at, err, purged)
	}
}
