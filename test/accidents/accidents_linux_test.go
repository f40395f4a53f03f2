//go:build slow

// Package accidents really runs commands, in scratch repositories and after the hook has seen them.
// Commands that are aimed anywhere else are only judged, by the tests of package veto.
package accidents

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// enough is how many commands of each sort must run, whichever programs are installed.
const enough = 150

func TestAccidentsAreRestored(t *testing.T) {
	ran := eachCommand(t, "kept", func(u *user, command string) {
		if reason := u.askBash(command); reason != "" {
			u.T.Fatalf("denied: %s", reason)
		}
		u.loseAndRestore(func() { u.bash(command) })
	})
	if ran < enough {
		t.Errorf("ran %d accidents, want %d", ran, enough)
	}
}

func TestGitsAccidentsAreDeniedOrRestored(t *testing.T) {
	eachCommand(t, "denied until allowed once", func(u *user, command string) {
		if u.askBash(command) == "" {
			u.T.Fatal("it was allowed")
		}
		u.Run("veto", "allow-once")
		if reason := u.askBash(command); reason != "" {
			u.T.Fatalf("still denied: %s", reason)
		}
		u.loseAndRestore(func() { u.bash(command) })
	})
}

func TestGitsAccidentsAreRestoredUnderWarn(t *testing.T) {
	eachCommand(t, "only warned of", func(u *user, command string) {
		u.Write(".hookledger/config.toml", "[veto]\npreset = \"warn\"\n")
		if reason := u.askBash(command); reason != "" {
			u.T.Fatalf("denied: %s", reason)
		}
		u.loseAndRestore(func() { u.bash(command) })
	})
}

func TestHarmlessCommandsRun(t *testing.T) {
	ran := eachCommand(t, "harmless", func(u *user, command string) {
		if kept := u.runHarmless(command); kept {
			u.T.Errorf("copies were made:\n%s", u.Run("restore"))
		}
	})
	if ran < enough {
		t.Errorf("ran %d harmless commands, want %d", ran, enough)
	}
}

func TestUnknownTargetsAreKeptAndNotDenied(t *testing.T) {
	eachCommand(t, "harmless, but kept in case", func(u *user, command string) {
		if kept := u.runHarmless(command); !kept {
			u.T.Error("no copy was made")
		}
	})
}

func TestTheLedgerIsNeitherDeletedNorCopied(t *testing.T) {
	u := newUsers(t)(t)
	u.askBash("ls")
	u.bash("mv ~/.hookledger ~/linked && ln -s linked ~/.hookledger")
	for command, denied := range map[string]bool{
		"rm -rf ~/.hookledger/":                    true,
		"rm -r ~/linked/sessions/claude":           true,
		"find ~ -name '*.jsonl' -delete":           true,
		"find ~ -name '*.tmp' -delete":             false,
		"rm -rf ~/linked/state ~/linked/data/*.db": false,
	} {
		if reason := u.askBash(command); strings.Contains(reason, "hookledger purge") != denied {
			t.Errorf("%s is answered with %q", command, reason)
		}
	}
	u.askBash("rm -rf ~/linked")
	u.Run("veto", "allow-once")
	if reason := u.askBash("rm -rf ~/linked"); reason != "" {
		t.Errorf("still denied: %s", reason)
	}
	if kept := u.Run("restore", "--json"); strings.Contains(kept, "events.jsonl") {
		t.Errorf("events were copied:\n%s", kept)
	}
}

// loseAndRestore requires that an accident loses work, and that restore brings all of it back exactly.
func (u *user) loseAndRestore(accident func()) {
	before := u.work()
	accident()
	lost := u.lostOf(before)
	if len(lost) == 0 {
		u.T.Fatal("nothing was lost, so this is no accident")
	}
	u.Run(append([]string{"restore", "--apply"}, lost...)...)
	after := u.work()
	for _, path := range lost {
		if after[path] != before[path] {
			u.T.Errorf("%s came back as %+v, want %+v", path, after[path], before[path])
		}
	}
}

// runHarmless requires that a command is allowed, succeeds and loses nothing. It reports whether the hook made a copy.
func (u *user) runHarmless(command string) (kept bool) {
	if reason := u.askBash(command); reason != "" {
		u.T.Fatalf("denied: %s", reason)
	}
	before := u.work()
	if out := u.bash(command); out.Status != 0 {
		u.T.Errorf("exit %d: %s", out.Status, out.Stderr)
	}
	if lost := u.lostOf(before); len(lost) > 0 {
		u.T.Errorf("it is not harmless, as it lost %q", lost)
	}
	copies, _ := os.ReadDir(u.cache + "/hookledger/rescue/objects") // it is made with the first
	return len(copies) > 0
}

// lostOf lists the files whose content is now nowhere. What was moved or added to is not lost.
func (u *user) lostOf(before map[string]file) (lost []string) {
	now := slices.Collect(maps.Values(u.work()))
	for path, was := range before {
		livesOn := slices.ContainsFunc(now, func(f file) bool {
			return f.content == was.content || f.mode.IsRegular() && was.mode.IsRegular() && strings.HasPrefix(f.content, was.content)
		})
		if !livesOn {
			lost = append(lost, path)
		}
	}
	return lost
}
