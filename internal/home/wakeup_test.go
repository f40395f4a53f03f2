package home

import (
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func TestOneAtATimeAndNothingMissed(t *testing.T) {
	home := t.TempDir()
	if err := os.Mkdir(filepath.Join(home, "data"), 0o700); err != nil {
		t.Fatal(err)
	}
	var written, seen, running atomic.Int64
	serve := func() {
		err := ServeSync(t.Context(), home, func() {
			if running.Add(1) > 1 {
				t.Error("two syncs run at once")
			}
			seen.Store(written.Load())
			time.Sleep(50 * time.Microsecond)
			running.Add(-1)
		})
		if err != nil {
			t.Error(err)
		}
	}
	for round := range 300 {
		var all sync.WaitGroup
		for hook := range 4 {
			all.Go(func() {
				time.Sleep(time.Duration(hook*(round%50)) * 5 * time.Microsecond)
				written.Add(1)
				if start, err := RequestSync(home); err != nil {
					t.Error(err)
				} else if start {
					all.Go(serve)
				}
			})
		}
		all.Wait()
		if seen.Load() != written.Load() {
			t.Fatalf("round %d: %d of %d events were seen", round, seen.Load(), written.Load())
		}
	}
}
