package web_test

import (
	"net/http"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/internal/testenv"
)

func TestAFileIsBlamedAsItIsOnDisk(t *testing.T) {
	t.Parallel()
	m := testenv.New(t)
	const written = "export const label = \"<b>total</b>\";\nexport const free = goods >= 5000;\n"
	const byHand = "const API_KEY = \"sk-live-4f9a0c7e5b2d8a61f3c9\";\n// typed by a person\n"
	path, unedited := m.Write("shop/cart.js", byHand+written), m.Write("shop/diary.txt", "private")
	prompt(m, "s1", "Make shipping free.")
	fire(m, "s1", "PostToolUse", map[string]any{
		"tool_name": "Write", "tool_use_id": "1", "tool_input": map[string]any{"file_path": path, "content": written},
	})

	s := start(m, "ui", "--no-open")
	history := "/files/history?path=" + url.QueryEscape(path)
	blame := s.find(s.page(history), `href="(/files/blame[^"]*)"`)
	shown := s.page(blame, "&lt;b&gt;total", "!4f9a0c7e")
	s.find(shown, `(?s)(No recorded edit.*typed by a person.*/sessions/claude/s1\?at=2.*Make shipping free.*<i>3</i>export const label)`)
	s.want(s.do("GET /files/blame?path="+url.QueryEscape(unedited), ""), http.StatusNotFound, "!private")

	token := strings.TrimSpace(m.Run("token", "create", "lead", "--rights", "read"))
	team := start(m, "serve")
	team.token = token
	team.page(history, "!/files/blame")
	team.want(team.do("GET "+blame, ""), http.StatusNotFound, "!typed by a person")

	if err := os.Remove(path); err != nil {
		t.Fatal(err)
	}
	s.page(history, "!/files/blame")
	s.want(s.do("GET "+blame, ""), http.StatusNotFound, "on this machine now")
}
