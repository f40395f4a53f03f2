package web_test

import (
	"encoding/json"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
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

func TestAFilesHistoryLeadsToItsFormerName(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	m := testenv.New(t)
	m.Git("shop", "init")
	write := func(name, content string) (path string) {
		path = m.Write("shop/"+name, content)
		payload, err := json.Marshal(map[string]any{
			"session_id": "s1", "cwd": filepath.Dir(path), "tool_name": "Write", "tool_use_id": name,
			"tool_input": map[string]any{"file_path": path, "content": content},
		})
		if err != nil {
			t.Fatal(err)
		}
		m.Hook(string(payload), "claude", "PostToolUse")
		return path
	}
	write("tax.js", "export const taxRate = 0.19;\n")
	m.Git("shop", "add", ".")
	m.Git("shop", "commit", "-m", "Add the tax")
	m.Git("shop", "mv", "tax.js", "vat.js")
	m.Git("shop", "commit", "-m", "Rename the tax")
	path := write("vat.js", "export const vatRate = 0.2;\n")

	s := start(m, "ui", "--no-open")
	history := s.page("/files/history?path="+url.QueryEscape(filepath.ToSlash(path)), "vatRate")
	s.page(s.find(history, `Earlier edits are under</span><a href="([^"]*)">tax\.js`), "taxRate", "!vatRate")
}

func TestAnOutputIsShownWithoutItsColours(t *testing.T) {
	t.Parallel()
	m := testenv.New(t)
	prompt(m, "s1", "Run the tests.")
	fire(m, "s1", "PostToolUseFailure", map[string]any{
		"tool_name": "Bash", "tool_use_id": "1", "tool_input": map[string]any{"command": "make"}, "error": "Exit code 2\n\x1b[31mFAIL\x1b[0m cart",
	})
	s := start(m, "ui", "--no-open")
	for _, query := range []string{"", "?step=2", "?export=markdown"} {
		s.page("/sessions/claude/s1"+query, "FAIL cart", "!␛")
	}
}
