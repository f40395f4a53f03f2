package syncer_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hookledger/hookledger/internal/testenv"
)

func isCompressed(t *testing.T, m *testenv.Machine, agent, session string) bool {
	t.Helper()
	dir := filepath.Join(m.Home, "sessions", agent, session)
	parts, err := filepath.Glob(filepath.Join(dir, "events.*.zst"))
	check(t, err)
	live, _ := os.ReadFile(filepath.Join(dir, "events.jsonl"))
	return len(parts) > 0 && len(live) == 0
}

func daysAgo(days int) string { return time.Now().AddDate(0, 0, -days).Format(time.RFC3339) }

func TestSyncCompressesIdleSessionsUnlessToldNotTo(t *testing.T) {
	m := testenv.New(t)
	m.Write(".hookledger/config.toml", "[retention]\ncompress_after = 'never'\n")
	for session, days := range map[string]int{"old": 4, "recent": 2} {
		m.Hook(fmt.Sprintf(`{"userMessage":"hello","sessionId":%q,"timestamp":%q}`, session, daysAgo(days)), "generic")
	}
	events := m.Run("events", "--json")
	for _, step := range []struct {
		config      string
		old, recent bool
	}{
		{"[retention]\ncompress_after = 'never'", false, false},
		{"", true, false},
		{"[retention]\ncompress_after = '1d'", true, true},
	} {
		m.Write(".hookledger/config.toml", step.config)
		m.Run("sync")
		old, recent := isCompressed(t, m, "generic", "old"), isCompressed(t, m, "generic", "recent")
		if old != step.old || recent != step.recent {
			t.Errorf("with %q, compressed the old one: %v, and the recent one: %v", step.config, old, recent)
		}
	}
	if got := m.Run("events", "--json"); got != events {
		t.Errorf("the events were\n%s\nand are\n%s", events, got)
	}
	m.Write(".hookledger/config.toml", "[retention]\ncompress_after = 'soon'")
	if out := m.Try("config", "show"); !strings.Contains(out.Stderr, "retention.compress_after") {
		t.Errorf("a bad length gives %+v", out)
	}
}

func TestOldHistoryIsImportedCompressedAndDoctorSaysSo(t *testing.T) {
	m := testenv.New(t)
	const prompt = `{"type":"user","sessionId":%q,"uuid":%q,"timestamp":%q,"cwd":"/src","message":{"role":"user","content":"hello"}}` + "\n"
	old := fmt.Sprintf(prompt, "old", "u1", daysAgo(30))
	m.Write(".claude/projects/src/old.jsonl", old)
	m.Write(".claude/projects/src/new.jsonl", fmt.Sprintf(prompt, "new", "u2", daysAgo(1)))
	m.Run("import")
	if !isCompressed(t, m, "claude", "old") || isCompressed(t, m, "claude", "new") {
		t.Error("want only the old session compressed")
	}

	live, err := os.Stat(filepath.Join(m.Home, "sessions", "claude", "new", "events.jsonl"))
	check(t, err)
	var ledger struct {
		Detail string
		Bytes  int64
	}
	for line := range strings.Lines(m.Try("doctor", "--json").Stdout) {
		if strings.Contains(line, "of events") {
			check(t, json.Unmarshal([]byte(line), &ledger))
		}
	}
	if ledger.Bytes <= live.Size() || !strings.Contains(ledger.Detail, "2 sessions") || !strings.Contains(ledger.Detail, "in 1 of them") {
		t.Errorf("doctor says %+v, and the plain file has %d bytes", ledger, live.Size())
	}

	m.Write(".claude/projects/src/old.jsonl", old+fmt.Sprintf(prompt, "old", "u3", daysAgo(29)))
	m.Run("import", "--from-start")
	if prompts := m.Events("--session", "old", "--kind", "prompt.submit"); len(prompts) != 2 {
		t.Errorf("the resumed session has %d prompts, want 2", len(prompts))
	}
}
