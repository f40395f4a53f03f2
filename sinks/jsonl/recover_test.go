package jsonl

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/sinks"
	"github.com/hookledger/hookledger/sinks/jsonl/store"
	"github.com/hookledger/hookledger/taxonomy"
)

func (r *rig) record(e *event) {
	r.t.Helper()
	_, err := r.Record(r.t.Context(), e, false)
	r.must(err)
}

func (r *rig) wantListed(lines int) {
	r.t.Helper()
	content, _ := os.ReadFile(r.store.SessionIndexPath())
	promises, _ := fsx.ReadDir(filepath.Join(r.home, "data", "unlisted"))
	if got := strings.Count(string(content), `"session_id":"s"`); got != lines || len(promises) > 0 {
		r.t.Errorf("the session is listed %d times, want %d, and %d promises are left", got, lines, len(promises))
	}
}

func TestAKillAroundTheSessionIndexHeals(t *testing.T) {
	kills := map[string]struct{ event, line bool }{"before the event": {}, "before the line": {event: true}, "after the line": {true, true}}
	healers := map[string]func(*rig){
		"reader":   func(r *rig) { r.read("") },
		"check":    (*rig).wantSound,
		"compress": (*rig).compress,
		"hook":     func(r *rig) { r.record(fired(taxonomy.PromptSubmit, "next")) },
	}
	for moment, wrote := range kills {
		for name, heal := range healers {
			t.Run(moment+", then "+name, func(t *testing.T) {
				r := newRig(t)
				r.record(fired(taxonomy.Notification, "earlier"))
				if wrote.event {
					r.record(fired(taxonomy.SessionStart, "start"))
				}
				if !wrote.line {
					r.must(fsx.Remove(r.store.SessionIndexPath()))
				}
				r.must(errors.Join(
					fsx.WriteFile(filepath.Join(r.home, "data", "unlisted", "generic+s"), nil),
					os.Remove(r.store.IndexPath(store.RefOf("generic", "s"))), // it is saved last
				))
				heal(r)
				if wrote.event {
					r.wantListed(1)
				} else {
					r.wantListed(0)
				}
				r.wantSound()
			})
		}
	}
}

func TestASessionIsListedOnceAStuckLockIsFree(t *testing.T) {
	r := newRig(t)
	unlock, err := r.store.LockSessionIndex(t.Context(), 0)
	r.must(err)
	r.record(fired(taxonomy.SessionStart, "start"))
	if _, err := os.Stat(r.store.SessionIndexPath()); err == nil {
		t.Error("the index was written without its lock")
	}
	unlock()
	r.read("")
	r.wantListed(1)
}

func TestCheckCountsOnlyTheHostsSessions(t *testing.T) {
	r, injection := newRig(t), fired(taxonomy.MemoryInject, "recalled")
	injection.Agent = taxonomy.Product
	r.record(fired(taxonomy.PromptSubmit, "asked"))
	r.record(injection)
	if report, err := r.Check(t.Context()); err != nil || report.Sessions != 1 || report.Events != 2 {
		t.Errorf("Check = %+v, %v; want 2 events in 1 session", report, err)
	}
}

func TestAReaderSetsAsideWhatAKilledWriterLeft(t *testing.T) {
	r := newRig(t)
	r.add(samples("s", 1, 2)...)
	whole, err := os.ReadFile(r.live("s"))
	r.must(errors.Join(err, os.WriteFile(r.live("s"), whole[:len(whole)-9], 0o600)))
	got, _ := r.read("")
	r.wantTurns(got, "t1")
	r.wantSound()
}

func TestRepairLeavesALaterReleasesLine(t *testing.T) {
	r := newRig(t)
	r.add(samples("s", 1, 1)...)
	line, err := os.ReadFile(r.live("s"))
	later := strings.Replace(string(line), `"schema_version":1`, `"schema_version":2`, 1)
	r.must(errors.Join(err, os.WriteFile(r.live("s"), []byte(later), 0o600)))
	report, err := r.Repair(t.Context())
	if kept, _ := os.ReadFile(r.live("s")); err != nil || string(kept) != later || len(report.Problems) != 1 || report.Problems[0].Repaired {
		t.Errorf("Repair = %+v, %v, and left %q", report, err, kept)
	}
}

func TestAnUpgradeStopsALedgerThatIsOpen(t *testing.T) {
	r := newRig(t)
	r.add(samples("s", 1, 1)...)
	r.must(os.WriteFile(filepath.Join(r.home, "data", "origin.json"), []byte(`{"format":2}`), 0o600))
	_, appended := r.Append(t.Context(), samples("s", 2, 2))
	_, recorded := r.Record(t.Context(), fired(taxonomy.TurnEnd, "t"), false)
	_, read := r.End(t.Context())
	for _, err := range []error{appended, recorded, read} {
		if !errors.Is(err, store.ErrNewerFormat) {
			t.Errorf("got %v", err)
		}
	}
}

// spool fires prompts at a session whose lock it keeps.
func (r *rig) spool(texts ...string) (unlock func()) {
	unlock, err := r.store.Lock(r.t.Context(), store.RefOf("generic", "s"), 0)
	r.must(err)
	for _, text := range texts {
		if outcome, err := r.Record(r.t.Context(), fired(taxonomy.PromptSubmit, text), false); outcome != sinks.Stored || err == nil {
			r.t.Fatalf("Record = %q, %v; want it spooled", outcome, err)
		}
	}
	return unlock
}

func TestTheSpoolKeepsItsOrderWhenTheClockGoesBack(t *testing.T) {
	testenv.Slow(t)
	r := newRig(t)
	r.spool("first")()
	dir := r.store.SpoolDir(store.RefOf("generic", "s"))
	files, err := os.ReadDir(dir)
	r.must(err)
	filesToRemove := filepath.Join(dir, ".hookledger-1.tmp")
	r.must(errors.Join(
		os.Rename(filepath.Join(dir, files[0].Name()), filepath.Join(dir, "09000000000000000000-a.json")),
		os.WriteFile(filesToRemove, nil, 0o600), os.Chtimes(filesToRemove, time.Time{}, time.Now().Add(-time.Hour)),
	))
	r.spool("second", "third")()
	r.wantTurns(r.events(Query{}), "first second third")
	if r.store.HasSpool(store.RefOf("generic", "s")) {
		t.Error("the spool is still there")
	}
}

func TestPurgeWaitsForWhatIsInTheSpool(t *testing.T) {
	testenv.Slow(t)
	r := newRig(t)
	r.record(fired(taxonomy.PromptSubmit, "kept"))
	time.AfterFunc(1500*time.Millisecond, r.spool("zebra")) // longer than a reader waits
	erased, err := r.Purge(t.Context(), Selection{Text: "zebra"}, time.Now())
	if err != nil || len(erased) != 1 {
		t.Errorf("Purge = %v, %v", erased, err)
	}
	r.wantTurns(r.events(Query{}), "kept")
}

func TestASessionIsListedThoughNoFileCouldBeMade(t *testing.T) {
	testenv.Slow(t)
	for name, heal := range map[string]func(*rig){"reader": func(r *rig) { r.read("") }, "check": (*rig).wantSound, "compress": (*rig).compress} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			obstacle := filepath.Join(r.home, "data", "unlisted")
			unlock, err := r.store.LockSessionIndex(t.Context(), 0)
			r.must(errors.Join(err, fsx.WriteFile(obstacle, nil)))
			r.record(fired(taxonomy.SessionStart, "start"))
			unlock()
			r.must(os.Remove(obstacle))
			heal(r)
			r.wantListed(1)
			r.wantSound()
		})
	}
}
