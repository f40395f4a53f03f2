package syncer_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/hookledger/hookledger/internal/testenv"
)

func age(t *testing.T, path string, days int) {
	t.Helper()
	check(t, os.Chtimes(path, time.Time{}, time.Now().AddDate(0, 0, -days)))
}

func TestSyncRemovesWhatWouldPileUp(t *testing.T) {
	m := testenv.New(t)
	files := []struct {
		name  string
		days  int
		stays bool
	}{
		{"state/held/a1", 31, false}, {"state/held/b2", 29, true}, {"state/held/1.lock", 31, true},
		{"data/sinks/.hookledger-1.tmp", 2, false}, {"data/sinks/.hookledger-2.tmp", 0, true}, {"data/sinks/1.json", 400, true},
	}
	for _, f := range files {
		age(t, m.Write(".hookledger/"+f.name, ""), f.days)
	}
	m.Run("sync")
	for _, f := range files {
		if _, err := os.Stat(filepath.Join(m.Home, f.name)); (err == nil) != f.stays {
			t.Errorf("%s, %d days old: %v", f.name, f.days, err)
		}
	}
}

// A stamp from years ago is what a clock that has leapt ahead sees.
func TestRetentionWaitsADayBeforeItBelievesALeap(t *testing.T) {
	m, stamp := testenv.New(t), filepath.Join(".hookledger", "state", "retained")
	m.Write(".hookledger/config.toml", "[retention]\nmax_age = '30d'\n")
	m.Run("sync")
	m.Hook(fmt.Sprintf(`{"userMessage":"hello","sessionId":"s","timestamp":%q}`, time.Now().AddDate(-10, 0, 0).Format(time.RFC3339)), "generic")
	for _, step := range []struct{ sinceLastRun, want int }{{3653, 1}, {2, 0}} {
		age(t, filepath.Join(m.UserHome, stamp), step.sinceLastRun)
		m.Run("sync")
		if len(m.Events("--agent", "generic")) != step.want {
			t.Errorf("%d days after the last run, want %d events", step.sinceLastRun, step.want)
		}
	}
}
