package privacy_test

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/internal/testenv"
)

// pauseAs pauses a home as if its machine had another name than this one.
func pauseAs(m *testenv.Machine, name string) {
	m.Run("pause")
	host, hostErr := os.Hostname()
	pauses, readErr := os.ReadFile(filepath.Join(m.Home, "data", "pauses.json"))
	if err := errors.Join(hostErr, readErr); err != nil {
		m.T.Fatal(err)
	}
	m.Write(".hookledger/data/pauses.json", strings.Replace(string(pauses), strconv.Quote(host), strconv.Quote(name+"."+host), 1))
}

func TestAPauseOnOneMachineLosesNothingOfAnother(t *testing.T) {
	testenv.Slow(t)
	desktop, laptop := testenv.New(t), testenv.New(t)
	newSession(desktop, "earlier", "shop").fire("SessionStart", fields{"source": "startup"})
	pauseAs(desktop, "desktop")
	newSession(desktop, "paused", "shop").turn(private, private)
	s := newSession(laptop, "s", "shop")
	s.turn("first", "one")
	s.turn("second", "two")
	s.fire("SessionEnd", fields{"reason": "other"})
	laptop.Run("sync")

	wantWhole := func(m *testenv.Machine) {
		t.Helper()
		wantNothingPrivate(m)
		wantSaid(m, "first", "one", "second", "two")
		if n := len(m.Events("--kind", "turn.usage")); n != 2 {
			t.Errorf("%d token counts, want 2", n)
		}
	}
	laptop.Run("import", "--mine", desktop.Home)
	laptop.Run("import", filepath.Join(desktop.UserHome, ".claude", "projects"))
	laptop.Run("import", "--from-start")
	wantWhole(laptop)

	restored := testenv.New(t)
	restored.Run("import", "--mine", laptop.Home)
	wantWhole(restored)

	desktop.Run("resume")
	desktop.Run("import", laptop.Write("events.jsonl", laptop.Run("events", "--json")))
	wantWhole(desktop)
}
