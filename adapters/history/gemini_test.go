package history_test

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"testing"

	"github.com/hookledger/hookledger/adapters/history"
)

const geminiTurn = `
{"id":"1",@,"type":"user","content":[{"text":"Review pull request 12 with care."}],"displayContent":[{"text":"/review 12"}]}
{"id":"2",@,"type":"gemini","content":"Done.","tokens":{"input":50,"output":2}}`

func TestGeminiChatsAreFoundInTheSandboxFolder(t *testing.T) {
	home := t.TempDir()
	sandbox := filepath.Join(home, ".cache", ".gemini")
	const project = `c:\My Work\garden`
	header := fmt.Sprintf(`{"sessionId":"s","projectHash":"%x"}`, sha256.Sum256([]byte(project)))
	write(t, filepath.Join(sandbox, "projects.json"), fmt.Sprintf(`{"projects":{%q:"garden"}}`, project))
	write(t, filepath.Join(sandbox, "tmp", "hash", "chats", "session-1.jsonl"), stamped(header+geminiTurn))
	files := history.Machine{Home: home}.Files("gemini")
	if len(files) != 1 {
		t.Fatalf("found %q, want one file", files)
	}
	prompt := read(t, files[0])[1]
	if prompt.Cwd != project || prompt.Data.Typed != "/review 12" {
		t.Errorf("typed %q in %q", prompt.Data.Typed, prompt.Cwd)
	}
}

func TestGeminiChatWithoutItsHeader(t *testing.T) {
	got := read(t, write(t, filepath.Join(t.TempDir(), "session-1.jsonl"), stamped(geminiTurn+`
{"id":"3",@,"type":"user","content":[{"functionResponse":{}},{"text":"User steering update:\n<user_input>Stop.</user_input>"}]}`)))
	tells(t, got, `
prompt.submit /review 12
prompt.submit User steering update: <user_input>Stop.</user_input>
turn.end Done. ok
tokens 50 in, 2 out, 0 cached`)
	if got[0].Agent != "gemini" || got[0].SessionID != "session-1" {
		t.Errorf("session %q of %s", got[0].SessionID, got[0].Agent)
	}
}

func TestGeminiCountsOnlyWhatIsNewInAnImportedChat(t *testing.T) {
	source := write(t, filepath.Join(t.TempDir(), "source.jsonl"), stamped(`{"sessionId":"parent","projectHash":"h"}`+geminiTurn))
	path := write(t, filepath.Join(t.TempDir(), "session-2.jsonl"), stamped(fmt.Sprintf(`
{"sessionId":"s","projectHash":"h","startTime":"2026-01-02T03:00:03Z"}
{"id":"import-1","timestamp":"2026-01-02T03:00:03Z","type":"info","content":%q}`, "Imported session from "+source)+geminiTurn+`
{"id":"3",@,"type":"user","content":"New."}
{"$set":{"messages":[{"id":"2","timestamp":"2026-01-02T03:00:02Z","type":"gemini","content":"Done.","tokens":{"input":50}}]}}
{"id":"4",@,"type":"gemini","content":"Again.","tokens":{"input":7,"output":1}}`))
	got := read(t, path)
	tells(t, got, "session.start\nprompt.submit New.\nturn.end Again. ok\ntokens 7 in, 1 out, 0 cached")
	if got[0].ForkedFrom != "parent" {
		t.Errorf("forked from %q, want parent", got[0].ForkedFrom)
	}
}
