package web_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/internal/bench"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/projector/sessions"
)

func TestEmptyViewsNameTheNextCommand(t *testing.T) {
	m := testenv.New(t)
	s := start(m, "ui")
	for path, command := range map[string]string{
		"/": "install", "/sessions": "install", "/sessions?agent=pi": "import", "/search?q=x": "import",
		"/digest": "import", "/files": "import",
		"/memory": "memory add", "/memory/review": "install --mcp", "/dreams": "dream", "/skills": "sync",
	} {
		s.page(path, `class="command">hookledger `+command)
	}
	for _, path := range []string{"/nothing", "/sessions/claude/s1", "/sessions/claude/s1?export=ahp", "/memory/1", "/skills/1"} {
		s.want(s.do("GET "+path, ""), http.StatusNotFound, "There is no such")
	}
	s.want(s.do("GET /sessions?since=whenever", ""), http.StatusBadRequest, "write it like")
	if _, err := os.Stat(m.Home); err == nil {
		t.Error("looking made a home")
	}
	prompt(m, "s1", "The first words")
	s.page("/sessions", "The first words")
}

// The page and the commands agree on every real capture.
func TestTheCaptures(t *testing.T) {
	testenv.Slow(t)
	m := testenv.New(t)
	for _, host := range append(testenv.Hosts, "ahp") {
		m.Run("import", "--agent", host, testenv.CapturePath(host, "events.jsonl"))
	}
	s, nested := start(m, "ui"), map[string]bool{}
	for line := range strings.Lines(m.Run("sessions", "--json")) {
		var one sessions.Session
		if err := json.Unmarshal([]byte(line), &one); err != nil {
			t.Fatal(err)
		}
		path := "/sessions/" + one.Agent + "/" + url.PathEscape(one.ID)
		body := s.page(path).body
		if got := len(regexp.MustCompile(`class="call \w+" id="step-`).FindAllString(body, -1)); int64(got) != one.ToolCalls {
			t.Errorf("%s shows %d calls of %d", path, got, one.ToolCalls)
		}
		if got := strings.Count(body, `<section id="turn-`); got != one.Turns {
			t.Errorf("%s shows %d turns of %d", path, got, one.Turns)
		}
		if regexp.MustCompile(`<div class="nested">(<div class="say.*\n(?:</div>.*\n)?)*<div class="call`).MatchString(body) {
			nested[one.Agent] = true
		}
		if one.Agent == "pi" {
			s.page(path, `<span class="add"><i>&#43;</i>hello`)
			for _, format := range []string{"markdown", "ahp"} {
				a := s.page(path + "?export=" + format)
				if a.body != m.Run("export", "--format", format, one.ID) || !strings.HasPrefix(a.header.Get("Content-Disposition"), "attachment") {
					t.Errorf("the download of %s is not what export writes", format)
				}
			}
		}
	}
	for _, agent := range []string{"claude", "codex", "copilot"} {
		if !nested[agent] {
			t.Errorf("no call of %s is nested in its subagent", agent)
		}
	}
	s.page("/sessions?platform=webchat", "/sessions/openclaw/", "!/sessions/claude/")
	s.page("/sessions?agent=codex&project=/home/dev/project", "/sessions/codex/", "!/sessions/claude/")
	s.page("/sessions?until=2001-01-01", "No session matches")
}

func TestASession(t *testing.T) {
	m := testenv.New(t)
	m.Write(".hookledger/config.toml", "[[sinks]]\nurl = 'file://"+filepath.ToSlash(m.UserHome)+"/copy'\nsince = 'all'\n")
	m.Run("memory", "add", "--project", "/work/shop", "--type", "instruction", "Keep the basket tidy")
	prompt(m, "..", "Make it **bold**")
	fire(m, "..", "PreToolUse", shell("1", "TOKEN=hunter23x git reset --hard", ""))
	var long strings.Builder
	for i := range 9000 {
		fmt.Fprintln(&long, "line", i)
	}
	fire(m, "..", "PostToolUse", shell("2", "make", long.String()))
	s := start(m, "ui")

	overview := s.page("/", "reset-hard", "It overwrites uncommitted changes", "sink-behind", "run hookledger sync")
	s.page(s.find(overview, `href="([^"]*at=2)"`),
		"Make it **bold**", "1 memory injected", "Keep the basket tidy", "reset-hard", "It overwrites uncommitted changes", "!hunter23x")
	s.page("/sessions/claude/~..?step=2&show=envelope", "&#34;idempotency_key&#34;")
	s.page(s.find(s.page("/memory"), `href="(/memory/[0-9a-f]+)"`), "injected once")

	var read string
	for path := "/sessions/claude/~..?step=3&show=output"; path != ""; {
		a := s.page(path)
		read, path = read+s.find(a, `(?s)<pre tabindex="0">\n(.*?)</pre>`), ""
		if strings.Contains(a.body, "Read on") {
			path = s.find(a, `href="([^"]*)">Read on`)
		}
	}
	if strings.TrimSpace(read) != strings.TrimSpace(long.String()) {
		t.Errorf("reading on gave %d bytes of %d", len(read), long.Len())
	}
}

func TestASubagentsOwnSessionIsNested(t *testing.T) {
	m := testenv.New(t)
	for i, event := range []string{
		`"event":"prompt.submit","session_id":"top","prompt":"Delegate"`,
		`"event":"tool.after","session_id":"child","parent_session_id":"top","command":"make child","duration_ms":1000`,
		`"event":"tool.after","session_id":"grandchild","parent_session_id":"child","command":"make grandchild","duration_ms":1000`,
		`"event":"tool.after","session_id":"top","command":"make top","duration_ms":2000`,
	} {
		m.Hook(fmt.Sprintf(`{%s,"timestamp":"2026-01-02T03:04:0%dZ"}`, event, i), "generic")
	}
	s := start(m, "ui")
	s.page("/sessions", "/sessions/generic/top", "!/sessions/generic/child")
	var got []string
	for _, match := range regexp.MustCompile(`class="(nested)"|(make \w+)</code>.*?<rect x="([^"]*)"`).FindAllStringSubmatch(s.page("/sessions/generic/top").body, -1) {
		got = append(got, strings.TrimSpace(strings.Join(match[1:], " ")))
	}
	// The work spans four seconds, and the bars leave room for the shortest at the end.
	if want := []string{"nested", "make child 0.00%", "nested", "make grandchild 24.70%", "make top 49.40%"}; !slices.Equal(got, want) {
		t.Errorf("the waterfall is %q, want %q", got, want)
	}
}

func TestLongListsArePaged(t *testing.T) {
	testenv.Slow(t)
	m := testenv.New(t)
	if err := bench.WriteLedger(t.Context(), m.Home, bench.LedgerOptions{Events: 2400, Sessions: 120}); err != nil {
		t.Fatal(err)
	}
	if err := bench.WriteLedger(t.Context(), m.Home, bench.LedgerOptions{Seed: 1, Events: 700, Sessions: 1}); err != nil {
		t.Fatal(err)
	}
	s := start(m, "ui")
	walk := func(path, item string) (found []string, pages int) {
		for query := ""; ; pages++ {
			a := s.page(path + query)
			for _, match := range regexp.MustCompile(item).FindAllStringSubmatch(a.body, -1) {
				found = append(found, match[1])
			}
			if !strings.Contains(a.body, `rel="next"`) {
				return found, pages + 1
			}
			query = s.find(a, `(\?[^"]*)" rel="next"`)
		}
	}
	distinct := func(list []string) int { return len(slices.Compact(slices.Sorted(slices.Values(list)))) }
	if rows, pages := walk("/sessions", `data-row href="([^"]*)"`); len(rows) != 121 || distinct(rows) != 121 || pages != 3 {
		t.Errorf("%d pages have %d sessions, %d of them distinct", pages, len(rows), distinct(rows))
	}
	var longest sessions.Session
	for line := range strings.Lines(m.Run("sessions", "--json")) {
		if one := (sessions.Session{}); json.Unmarshal([]byte(line), &one) == nil && one.Events > longest.Events {
			longest = one
		}
	}
	path := "/sessions/" + longest.Agent + "/" + longest.ID
	if calls, pages := walk(path, `class="call \w+" id="(step-\d+)`); int64(len(calls)) != longest.ToolCalls || distinct(calls) != len(calls) || pages < 3 {
		t.Errorf("%d pages have %d calls of %d", pages, len(calls), longest.ToolCalls)
	}
	s.page(fmt.Sprint(path, "?turn=", longest.Turns), fmt.Sprintf(`id="turn-%d"`, longest.Turns))
	s.page(path+"?from=end", "data-watch")
}

func TestChangingMemory(t *testing.T) {
	m := testenv.New(t)
	prompt(m, "s1", "Remember that the staging database runs on port 5433.")
	prompt(m, "s2", "Remember that the staging database now runs on port 6432.")
	s := start(m, "ui")
	list := s.page("/memory", "Replaced", "port 5433")
	s.page(s.find(list, `href="([^"]*)" title="Open the turn"`), "now runs on port 6432")
	s.page("/memory?type=instruction", "!port 6432")
	s.page("/memory?project=/elsewhere", "!port 6432")

	s.want(s.do("POST "+s.find(s.page("/dreams"), `action="(/dreams/\w+/undo)"`), ""), http.StatusOK, "Undone", ">undone<")
	path := s.find(list, `data-row href="(/memory/\w+)"`)
	s.want(s.do("POST "+path+"/accept", ""), http.StatusOK, "Accepted")
	s.page("/memory/review?all=1", "port 5433", "!port 6432")
	s.want(s.do("POST "+path+"/edit", form("text", " ")), http.StatusBadRequest, "the text is empty")
	s.want(s.do("POST "+path+"/edit", form("text", strings.Repeat("é", 3000))), http.StatusBadRequest, "too long")
	s.want(s.do("POST "+path+"/edit", form("text", "x", "type", "wish")), http.StatusBadRequest, "no such type")
	s.want(s.do("POST "+path+"/edit", form("text", "Log in with PASSWORD=hunter23x", "type", "instruction")), http.StatusOK, "Saved", "Log in with", "port 6432", "!hunter23x")
	if injected := m.Run("recall", "--project", "/work/shop", "staging database port"); !strings.Contains(injected, "Log in with") || !strings.Contains(injected, "5433") || strings.Contains(injected, "port 6432") {
		t.Errorf("a prompt is told:\n%s", injected)
	}
}

func TestTheDemoFillsEveryView(t *testing.T) {
	testenv.Slow(t)
	m := testenv.New(t)
	settings := m.Write(".claude/settings.json", "{}")
	s := start(m, "demo", "--ui")
	for _, path := range []string{"/", "/sessions", "/search?q=charged", "/digest", "/files", "/memory", "/memory/review", "/dreams", "/skills"} {
		s.page(path, `!class="card empty"`, `!class="none"`)
	}
	s.page("/sessions", `class="live"`)
	s.find(s.page("/"), `(\$[1-9]\d*\.\d\d)`)
	s.page("/files/blame?project=example.com/acme/shop&name=src/cart.js", "Make shipping free", "goods &gt;= 5000")
	cleanUp := s.find(s.page("/search?q=nothing+imports"), `href="(/sessions/codex/\w+)`)
	s.page(cleanUp, "1 file kept")
	if _, err := os.Stat(filepath.Join(m.UserHome, ".cache")); err == nil {
		t.Error("the user's cache folder was made")
	}
	skill := s.find(s.page("/skills", "waits for approval"), `href="(/skills/\w+)"`)
	s.want(s.do("POST "+skill+"/approve", ""), http.StatusOK, ">approved<")
	if found, _ := os.ReadDir(filepath.Dir(settings)); len(found) != 1 {
		t.Errorf("the user's own agent now has %v", found)
	}
	s.want(s.do("POST "+skill+"/remove", ""), http.StatusOK, "Removed", "!"+skill)
}

func TestACallRunsOnlyWhileItsTurnDoes(t *testing.T) {
	m := testenv.New(t)
	s := start(m, "ui")
	running := func(step string, want bool) {
		t.Helper()
		row := s.find(s.page("/sessions/claude/s1"), `class="call (\w+)" id="step-`+step+`"`)
		own := !strings.Contains(s.page("/sessions/claude/s1?step="+step).body, "no result")
		if (row == "running") != want || own != want {
			t.Errorf("step %s is %s, and running on its own page: %v; want running: %v", step, row, own, want)
		}
	}
	prompt(m, "s1", "Build it.")
	fire(m, "s1", "PreToolUse", shell("1", "make", ""))
	running("2", true)
	prompt(m, "s1", "No, test it.")
	running("2", false)

	background := shell("3", "make docs", "")
	background["agent_id"] = "helper"
	fire(m, "s1", "PreToolUse", shell("2", "make test", ""))
	fire(m, "s1", "PreToolUse", background)
	fire(m, "s1", "Stop", map[string]any{"last_assistant_message": "Stopped."})
	running("4", false)
	running("5", true)
}
