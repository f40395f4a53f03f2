package syncer_test

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/hookledger/hookledger/internal/home"
	"github.com/hookledger/hookledger/internal/syncer"
	"github.com/hookledger/hookledger/internal/testenv"
)

func wantLog(t *testing.T, m *testenv.Machine, text string) {
	t.Helper()
	if log := home.ReadLog(m.Home); text == "" && len(log) > 0 || text != "" && !strings.Contains(fmt.Sprint(log), text) {
		t.Errorf("the log has %v, want %q", log, text)
	}
}

func TestTheHostWaitsForNothingAndNoEventIsMissed(t *testing.T) {
	m := testenv.WithBackground(t)
	check(t, syncer.Exclusive(t.Context(), m.Home, func() error {
		// The sync is stuck for now. It must hold none of the host's pipes.
		read, write, err := os.Pipe()
		check(t, err)
		defer read.Close()
		hook := m.Command("hookledger-hook", "generic")
		hook.Stdin, hook.ExtraFiles = strings.NewReader(turn("first")), []*os.File{write}
		m.Wait(hook)
		check(t, errors.Join(write.Close(), read.SetReadDeadline(time.Now().Add(time.Minute))))
		_, err = io.ReadAll(read)
		check(t, err)

		for i := range 10 {
			m.Hook(turn(fmt.Sprint("s", i)), "generic")
		}
		pid := m.WaitForSyncs(1)[0]
		dir, err := os.Readlink(fmt.Sprintf("/proc/%d/cwd", pid))
		if session, _ := unix.Getsid(pid); session != pid || dir != "/" {
			t.Errorf("sync %d runs in session %d and folder %q", pid, session, dir)
		}
		return err
	}))
	for i := range 20 { // these race with syncs that start and end
		m.Hook(turn(fmt.Sprint("late", i)), "generic")
	}
	m.WaitForSyncs(0)
	if said, n := m.Run("sync"), len(listed(t, m)); said != "indexed 0 new events\n" || n != 31 {
		t.Errorf("sync said %q, and there are %d sessions", said, n)
	}
	wantLog(t, m, "")
}

func TestWhatStartsASync(t *testing.T) {
	testenv.Slow(t)
	for _, c := range []struct {
		kind, env string
		full      bool
		starts    bool
	}{
		{kind: "session.start", starts: true}, {kind: "session.idle", starts: true}, {kind: "session.end", starts: true},
		{kind: "turn.end", env: "PATH=", full: true, starts: true}, {kind: "turn.end", env: "HOOKLEDGER_HOME=.hookledger", starts: true},
		{kind: "turn.end", env: "HOOKLEDGER_BACKGROUND=0"}, {kind: "tool.before"}, {kind: "tool.after"}, {kind: "prompt.submit"},
	} {
		m := testenv.WithBackground(t)
		hook := m.Command("hookledger-hook", "generic", c.kind)
		if c.full {
			hook = m.Command("hookledger", "hook", "generic", c.kind)
		}
		hook.Stdin, hook.Env = strings.NewReader(turn("s")), slices.Concat(m.Env, strings.Fields(c.env))
		m.Wait(hook)
		m.WaitForSyncs(0)
		if started := m.Run("sync") == "indexed 0 new events\n"; started != c.starts {
			t.Errorf("%+v: a sync was started: %v", c, started)
		}
	}
}

func TestAHookOnItsOwnLooksAtThePath(t *testing.T) {
	m := testenv.WithBackground(t)
	alone := filepath.Join(m.UserHome, "hookledger-hook")
	program, err := os.ReadFile(filepath.Join(testenv.Bin(t), "hookledger-hook"))
	check(t, errors.Join(err, os.WriteFile(alone, program, 0o700)))
	fire := func(session string, env ...string) {
		hook := m.Command("hookledger-hook", "generic")
		hook.Path, hook.Stdin, hook.Env = alone, strings.NewReader(turn(session)), slices.Concat(m.Env, env)
		if out := m.Wait(hook); out != (testenv.Output{}) {
			t.Errorf("got %+v", out)
		}
	}
	fire("s1", "PATH=")
	wantLog(t, m, "neither beside hookledger-hook nor on PATH")
	fire("s2")
	m.WaitForSyncs(0)
	if m.Run("sync") != "indexed 0 new events\n" {
		t.Error("no sync was started")
	}
}

func TestTheDeadlineEndsASync(t *testing.T) {
	m := testenv.New(t)
	check(t, syncer.Exclusive(t.Context(), m.Home, func() error {
		_, err := home.RequestSync(m.Home)
		m.Run("sync", "--background", "--deadline", "300ms")
		return err
	}))
	wantLog(t, m, "stopped after 300ms")
}

func TestADeletedHomeStaysDeleted(t *testing.T) {
	testenv.Slow(t)
	m := testenv.WithBackground(t)
	for i := range 40 {
		m.Hook(turn("s"), "generic")
		time.Sleep(time.Duration(i*i) * 30 * time.Microsecond)
		check(t, os.Rename(m.Home, fmt.Sprint(m.Home, i))) // unlike a removal, this cannot fail halfway
		m.WaitForSyncs(0)
		if _, err := os.Stat(m.Home); !errors.Is(err, fs.ErrNotExist) {
			left, _ := filepath.Glob(filepath.Join(m.Home, "*", "*"))
			t.Fatalf("the home is back, with %v", left)
		}
	}
}
