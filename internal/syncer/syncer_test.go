package syncer_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/projector/sessions"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func listed(t *testing.T, m *testenv.Machine) (list []sessions.Session) {
	t.Helper()
	for line := range strings.Lines(m.Run("sessions", "--json")) {
		var s sessions.Session
		check(t, json.Unmarshal([]byte(line), &s))
		list = append(list, s)
	}
	return list
}

// listings returns the JSON of every listing.
func listings(t *testing.T, m *testenv.Machine) string {
	all := m.Run("events", "--json") + m.Run("sessions", "--json") + m.Run("sessions", "--json", "--file", "notes.txt") +
		m.Run("stats", "--json") + m.Run("search", "--json", "--limit", "100", "notes git task")
	for _, s := range listed(t, m) {
		all += m.Run("show", "--json", s.ID)
	}
	return all
}

func TestEveryListingSurvivesLossAndDamage(t *testing.T) {
	testenv.Slow(t)
	m := testenv.New(t)
	for _, host := range testenv.Hosts {
		// Half of each capture comes first, and is indexed before the rest.
		content, err := os.ReadFile(testenv.CapturePath(host, "events.jsonl"))
		check(t, err)
		half := content[:bytes.LastIndexByte(content[:len(content)/2], '\n')+1]
		m.Run("import", "--agent", host, m.Write("half.jsonl", string(half)))
		m.Run("sync")
		m.Run("import", "--agent", host, filepath.Dir(testenv.CapturePath(host, "events.jsonl")))
	}
	m.Run("import", testenv.CapturePath("ahp", "events.jsonl"))
	want := listings(t, m)
	if n := len(listed(t, m)); n < 26 || !strings.Contains(want, `"score"`) {
		t.Fatalf("only %d sessions, or no search results", n)
	}

	check(t, os.RemoveAll(filepath.Join(m.Home, "state")))
	m.Run("rebuild")
	if listings(t, m) != want {
		t.Error("the listings differ after a rebuild")
	}

	databases, err := filepath.Glob(filepath.Join(m.Home, "state", "projections", "sessions", "*.db"))
	check(t, err)
	content, err := os.ReadFile(databases[0])
	check(t, err)
	check(t, os.WriteFile(databases[0], bytes.ReplaceAll(content, []byte("git status"), []byte("git stXtus")), 0o600))
	if listings(t, m) != want {
		t.Error("the listings differ after damage")
	}
}

func TestNoHomeIsCreated(t *testing.T) {
	m := testenv.New(t)
	for _, command := range []string{"sessions", "stats --json", "sync", "sync --background", "rebuild"} {
		m.Run(strings.Fields(command)...)
	}
	if _, err := os.Stat(m.Home); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("there is a home: %v", err)
	}
}

func TestReadersDoNotWaitForASync(t *testing.T) {
	m := testenv.New(t)
	m.Hook(turn("s1"), "generic")
	unlock, err := fsx.Lock(t.Context(), filepath.Join(m.Home, "data", "sync.lock"), 0)
	check(t, err)
	defer unlock()
	if out := m.Try("sessions"); !strings.Contains(out.Stdout, "s1") || out.Stderr != "" {
		t.Errorf("got %+v", out)
	}
}

func TestRebuildFindsWhatWasCopiedIn(t *testing.T) {
	m, other := testenv.New(t), testenv.New(t)
	m.Hook(turn("s1"), "generic")
	other.Hook(turn("s2"), "generic")
	m.Run("sync")
	check(t, os.Rename(filepath.Join(other.Home, "sessions", "generic", "s2"), filepath.Join(m.Home, "sessions", "generic", "s2")))
	check(t, os.RemoveAll(filepath.Join(m.Home, "sessions", "generic", "s1")))
	m.Run("rebuild")
	if list := listed(t, m); len(list) != 1 || list[0].ID != "s2" {
		t.Errorf("got %+v", list)
	}
}

func turn(session string) string {
	return `{"userMessage":"hello","assistantResponse":"hi","sessionId":"` + session + `"}`
}

// Copilot's hooks give no reply: only its transcript has them.
func TestTranscriptsAreReadBySyncAlone(t *testing.T) {
	const id = "702ee714-5473-4d87-9c93-fef73f0bd2c6"
	transcript, err := os.ReadFile(testenv.CapturePath("copilot", "transcript.jsonl"))
	check(t, err)
	machine := func() *testenv.Machine {
		m := testenv.New(t)
		m.Write(".copilot/session-state/"+id+"/events.jsonl", string(transcript))
		return m
	}
	m := machine()
	for _, f := range testenv.Capture(t, "copilot")[:50] {
		m.Hook(strings.ReplaceAll(string(f.Payload), "/home/dev", filepath.ToSlash(m.UserHome)), "copilot", f.Event)
	}
	wantReply := func(m *testenv.Machine, when string, want bool) {
		t.Helper()
		if got := strings.Contains(m.Run("show", id), "There is one commit."); got != want {
			t.Errorf("%s: the reply is there: %v", when, got)
		}
	}

	other := machine()
	other.Run("import", m.Home)
	other.Run("sync")
	wantReply(other, "from another origin", false)

	m.Run("rebuild")
	wantReply(m, "after a rebuild", false)
	m.Run("pause")
	m.Run("sync")
	wantReply(m, "during a pause", false)
	m.Run("resume")
	config := m.Write(".hookledger/config.toml", "[capture")
	m.Try("sync") // it fails, since it cannot forward either
	wantReply(m, "with a broken config", false)
	check(t, os.Remove(config))

	if first, second := m.Run("sync"), m.Run("sync"); first == second || second != "indexed 0 new events\n" {
		t.Errorf("the syncs said %q and %q", first, second)
	}
	wantReply(m, "after a sync", true)
}
