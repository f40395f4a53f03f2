package web_test

import (
	"testing"

	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/taxonomy"
)

func TestAForkLinksToItsParent(t *testing.T) {
	r := &recorder{Machine: testenv.New(t)}
	r.add("codex", "first", taxonomy.PromptSubmit)
	r.add("codex", "second", taxonomy.SessionStart).Data.ForkedFrom = "first"
	r.add("codex", "second", taxonomy.PromptSubmit)
	r.write()
	s := start(r.Machine, "ui")
	s.page("/sessions", "fork of first")
	s.page("/sessions/codex/second", `<a href="/sessions/codex/first">Forked from first</a>`)
}
