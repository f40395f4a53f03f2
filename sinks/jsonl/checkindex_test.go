package jsonl

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/internal/base/fsx"
	"github.com/hookledger/hookledger/sinks/jsonl/internal/store"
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
				if heal(r); wrote.event {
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
