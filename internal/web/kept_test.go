package web_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/internal/testenv"
)

func TestACallLeadsToWhatItDestroyed(t *testing.T) {
	t.Parallel()
	m := testenv.New(t)
	const work = "<b>an afternoon</b>\nAPI_KEY=sk-live-4f9a0c7e5b2d8a61f3c9\n"
	path := m.Write("shop/scratch/<i>.txt", work)
	for i, command := range []string{"rm -r scratch", "ls"} {
		m.Hook(fmt.Sprintf(`{"session_id":"s1","cwd":%q,"tool_name":"Bash","tool_use_id":"%d","tool_input":{"command":%q}}`,
			m.UserHome+"/shop", i, command), "claude", "PreToolUse")
	}
	m.Write("shop/scratch/<i>.txt", "later")

	s := start(m, "ui", "--no-open")
	s.page("/sessions/claude/s1", "1 file kept")
	s.page("/sessions/claude/s1?step=2", "!destroyed")
	step := s.page("/sessions/claude/s1?step=1", "scratch/&lt;i&gt;.txt", "deleted")
	copyURL := s.find(step, `href="([^"]*show=kept[^"]*)"`)
	s.page(copyURL, "&lt;b&gt;an afternoon", "!4f9a0c7e")

	m.Run(append(strings.Fields(s.find(step, `>hookledger (restore [^<]*)<`)), "--apply")...)
	if restored, _ := os.ReadFile(path); string(restored) != work {
		t.Errorf("the page's command restored %q", restored)
	}

	token := strings.TrimSpace(m.Run("token", "create", "lead", "--rights", "read"))
	team := start(m, "serve")
	team.token = token
	team.page("/sessions/claude/s1", "!file kept")
	team.page("/sessions/claude/s1?step=1", "!&lt;i&gt;.txt")
	team.page(copyURL, "!afternoon")
}
