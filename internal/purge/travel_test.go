package purge_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hookledger/hookledger/internal/testenv"
)

// saidSecret returns a machine with the secret in a prompt and in a tool's output.
func saidSecret(t *testing.T) *testenv.Machine {
	t.Parallel()
	m := testenv.New(t)
	newChat(m, "s1", true).say("first things first").say("the door opens with "+text).say("read the notes", "it says "+text).end()
	return m
}

func TestAPurgeTravelsWithItsHome(t *testing.T) {
	testenv.Slow(t)
	ways := map[string]func(from, to *testenv.Machine){
		"import":      func(from, to *testenv.Machine) { to.Run("import", from.Home) },
		"replay from": func(from, to *testenv.Machine) { to.Run("replay", "--from", "file://"+from.Home) },
		"replay to":   func(from, to *testenv.Machine) { from.Run("replay", "--to", "file://"+to.Home) },
		"replayed file": func(from, to *testenv.Machine) {
			from.Run("replay", "--to", "file://all.jsonl")
			to.Run("replay", "--from", "file://all.jsonl")
		},
		"imported file": func(from, to *testenv.Machine) {
			from.Run("replay", "--to", "file://all.jsonl")
			to.Run("import", "all.jsonl")
		},
		"pipe": func(from, to *testenv.Machine) {
			from.Run("replay", "--to", "file://all.jsonl")
			cmd := to.Command("hookledger", "import", "-")
			cmd.Stdin = open(to.T, filepath.Join(to.Dir, "all.jsonl"))
			if out := to.Wait(cmd); out.Status != 0 {
				to.T.Fatalf("%+v", out)
			}
		},
	}
	for name, bring := range ways {
		for _, release := range []bool{false, true} {
			t.Run(fmt.Sprint(name, ", first release ", release), func(t *testing.T) {
				old := saidSecret(t)
				old.Run("purge", "--text", text, "--apply")
				if release {
					asFirstRelease(old)
				}
				before, after := withHome(old, "before"), withHome(old, "after")
				before.Run("import")
				for _, home := range []*testenv.Machine{before, after, after} {
					bring(old, home)
					home.Run("import", "--from-start")
					home.Run("check")
					wantNowhere(t, home.Home, text)
					kept := home.Run("events", "--kind", "prompt.submit")
					if !strings.Contains(kept, "first things") || !strings.Contains(kept, "read the notes") {
						t.Errorf("%s has only %s", home.Home, kept)
					}
				}
			})
		}
	}
}

func TestAPurgeAndAnEarlierBackup(t *testing.T) {
	testenv.Slow(t)
	for _, backup := range []string{"backup", "backup.jsonl"} {
		t.Run(backup, func(t *testing.T) {
			m := saidSecret(t)
			m.Run("replay", "--to", "file://"+backup)
			m.Run("purge", "--text", text, "--apply")

			m.Run("replay", "--from", "file://"+backup)
			m.Run("import", backup)
			wantNowhere(t, m.Home, text)

			if out := m.Run("replay", "--to", "file://"+backup, "--agent", "codex"); !strings.Contains(out, "erased 2 events") {
				t.Errorf("replay says %q", out)
			}
			wantNowhere(t, filepath.Join(m.Dir, backup), text)
			restored := withHome(m, "restored")
			restored.Run("replay", "--from", "file://"+backup)
			restored.Run("import")
			wantPrompts(restored, "s1", "first things first", "read the notes")
			wantNowhere(t, restored.Home, text)
		})
	}
}

func TestAHomeThatNeverHeardOfThePurgeBringsNoCopy(t *testing.T) {
	testenv.Slow(t)
	for _, purgedHasHooks := range []bool{true, false} {
		t.Run(fmt.Sprint(purgedHasHooks), func(t *testing.T) {
			purged := saidSecret(t)
			other := withHome(purged, "other")
			other.Run("import")
			if !purgedHasHooks {
				purged, other = other, purged
			}
			purged.Run("purge", "--text", text, "--apply")
			purged.Run("import", other.Home)
			purged.Run("replay", "--from", "file://"+other.Home)
			wantNowhere(t, purged.Home, text)
		})
	}
}

func TestAPurgedSessionTakesTheTurnsThatOnlyItsTranscriptHad(t *testing.T) {
	testenv.Slow(t)
	old := testenv.New(t)
	c := newChat(old, "s1", false).say("before the hooks: " + text)
	c.hooked = true
	c.say("with the hooks").end()
	old.Run("purge", "--session", "s1", "--apply")
	moved := withHome(old, "moved")
	moved.Run("import")
	moved.Run("import", old.Home)
	wantPrompts(moved, "s1")
}

func TestAPurgeThatWasNotCarriedOutErasesNothing(t *testing.T) {
	testenv.Slow(t)
	stranger := saidSecret(t)
	server, restored := withHome(stranger, "server"), withHome(stranger, "restored")
	stranger.Env = append(stranger.Env, "USER=eve")
	server.Run("import", stranger.Home, "--mine=false")
	stranger.Run("purge", "--text", text, "--apply")
	// A stream brings the record, and never a tombstone.
	server.Run("import", "--mine=false", server.Write("record.jsonl", stranger.Run("events", "--json", "--kind", "ledger.purge")))
	server.Run("replay", "--to", "file://backup")
	server.Run("replay", "--to", "file://backup")
	restored.Run("replay", "--from", "file://backup", "--mine=false")
	for _, home := range []*testenv.Machine{server, restored} {
		wantPrompts(home, "s1", "first things first", "the door opens with "+text, "read the notes")
	}
}

func TestAPurgeByAgeLeavesTheArchiveAlone(t *testing.T) {
	testenv.Slow(t)
	m := testenv.New(t)
	c := newChat(m, "s1", false)
	c.ago = 100 * 24 * time.Hour
	c.say("long ago").end()
	m.Run("replay", "--to", "file://archive")
	m.Run("purge", "--older-than", "90d", "--apply")
	m.Run("replay", "--to", "file://archive")
	wantPrompts(withHome(m, "archive"), "s1", "long ago")

	moved := withHome(m, "moved")
	moved.Run("import", m.Home)
	moved.Run("import")
	wantPrompts(moved, "s1")
}

func TestAPurgeReachesTheHomeBesideThisOne(t *testing.T) {
	testenv.Slow(t)
	m := saidSecret(t)
	beside := withHome(m, ".hookledger-format1")
	newChat(beside, "s2", true).say("kept").say("again: " + text)
	if plan := m.Run("purge", "--text", text); !strings.Contains(plan, "s2") {
		t.Errorf("the plan is %q", plan)
	}
	m.Run("purge", "--text", text, "--apply")
	wantNowhere(t, beside.Home, text)
	m.Run("import", beside.Home)
	m.Run("import")
	wantPrompts(m, "s2", "kept")
}
