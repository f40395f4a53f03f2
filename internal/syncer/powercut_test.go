package syncer_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/hookledger/hookledger/internal/testenv"
)

func TestAnswersFollowTheLedgerThroughAPowerCut(t *testing.T) {
	testenv.Slow(t)
	m := testenv.New(t)
	say := func(word string) {
		m.Hook(`{"session_id":"s","prompt_id":"`+word+`","prompt":"about `+word+`"}`, "claude", "UserPromptSubmit")
	}
	want := func(found map[string]bool) {
		t.Helper()
		m.Run("sync")
		m.Run("check")
		for word, wanted := range found {
			if got := m.Run("search", word, "--json") != ""; got != wanted {
				t.Errorf("%s is found: %v", word, got)
			}
		}
	}
	say("apples")
	say("pears")
	want(map[string]bool{"pears": true})
	m.Run("replay", "--to", "file://backup")

	live := filepath.Join(m.Home, "sessions", "claude", "s", "events.jsonl")
	content, err := os.ReadFile(live)
	if err != nil {
		t.Fatal(err)
	}
	clear(content[bytes.IndexByte(content, '\n')+100:])
	if err := os.WriteFile(live, content, 0o600); err != nil {
		t.Fatal(err)
	}
	say("plums")
	want(map[string]bool{"apples": true, "pears": false, "plums": true})
	m.Run("replay", "--from", "file://backup")
	want(map[string]bool{"apples": true, "pears": true, "plums": true})
}
