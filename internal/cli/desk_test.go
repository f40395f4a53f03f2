package cli

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/adapters/builtin"
	"github.com/hookledger/hookledger/projector/memory"
)

// A desk is a home with its commands, its page and its hook, all in this process.
type desk struct {
	*testing.T
	dir     string
	ahead   time.Duration // of the commands' clock
	page    http.Handler
	prompts int
}

func newDesk(t *testing.T) *desk {
	d := &desk{T: t, dir: t.TempDir()}
	d.page = d.app(io.Discard).site(d.home().Home, func(err error) { t.Error(err) }).Handler()
	return d
}

func (d *desk) must(err error) {
	d.Helper()
	if err != nil {
		d.Fatal(err)
	}
}

func (d *desk) app(out io.Writer) *app {
	env := map[string]string{"HOME": d.dir, "USERPROFILE": d.dir, "HOOKLEDGER_HOME": filepath.Join(d.dir, "home"), "PATH": os.Getenv("PATH")}
	return &app{
		Parts: Parts{Adapters: builtin.Adapters()}, stdin: strings.NewReader(""), stdout: bufio.NewWriter(out), stderr: io.Discard,
		getenv: func(name string) string { return env[name] }, now: func() time.Time { return time.Now().Add(d.ahead) },
	}
}

func (d *desk) home() *openedHome {
	h, err := d.app(io.Discard).findHome()
	d.must(err)
	return h
}

func (d *desk) try(args ...string) (string, error) {
	var out bytes.Buffer
	a := d.app(&out)
	root := a.rootCommand()
	root.SetArgs(args)
	err := root.ExecuteContext(d.Context())
	d.must(a.stdout.Flush())
	return out.String(), err
}

func (d *desk) run(args ...string) string {
	d.Helper()
	out, err := d.try(args...)
	d.must(err)
	return out
}

func (d *desk) list(args ...string) (rows []memory.Memory) {
	d.Helper()
	for line := range strings.Lines(d.run(append(args, "--json")...)) {
		var m memory.Memory
		d.must(json.Unmarshal([]byte(line), &m))
		rows = append(rows, m)
	}
	return rows
}

// hook fires one of Claude Code's hooks, and returns what the agent is told.
func (d *desk) hook(session, event string, fields map[string]any) string {
	d.Helper()
	h := d.home()
	options := d.app(io.Discard).options(h)
	options.Ledger, options.Memory = h.ledger, h.Recall(h.Home, nil)
	fields["session_id"], fields["cwd"] = session, "/work/shop"
	payload, err := json.Marshal(fields)
	d.must(err)
	var reply bytes.Buffer
	_, err = hookledger.Process(d.Context(), hookledger.Firing{Agent: "claude", Event: event, Payload: payload, Reply: &reply}, options)
	d.must(err)
	var answer struct {
		HookSpecificOutput struct{ AdditionalContext string }
	}
	if reply.Len() > 0 {
		d.must(json.Unmarshal(reply.Bytes(), &answer))
	}
	return answer.HookSpecificOutput.AdditionalContext
}

func (d *desk) prompt(session, text string) string {
	d.Helper()
	d.prompts++
	time.Sleep(2 * time.Millisecond) // sessions are ordered by the millisecond
	return d.hook(session, "UserPromptSubmit", map[string]any{"prompt": text, "prompt_id": fmt.Sprint(d.prompts)})
}

// ask sends a request to the page, and follows a redirect.
func (d *desk) ask(method, path string, form url.Values) (status int, body string) {
	r := httptest.NewRequestWithContext(d.Context(), method, path, strings.NewReader(form.Encode()))
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	w := httptest.NewRecorder()
	d.page.ServeHTTP(w, r)
	if w.Code == http.StatusSeeOther {
		return d.ask(http.MethodGet, w.Header().Get("Location"), nil)
	}
	return w.Code, w.Body.String()
}

var (
	rowOnPage = regexp.MustCompile(`class="title" data-row href="/memory/\w+">([^<]*)<`)
	noteTold  = regexp.MustCompile(`(?m)^- \S+ \(\w+\): (.*)$`)
)

func (d *desk) onPage(path string) (texts []string) {
	_, body := d.ask(http.MethodGet, path, nil)
	for _, match := range rowOnPage.FindAllStringSubmatch(body, -1) {
		texts = append(texts, html.UnescapeString(match[1]))
	}
	return texts
}
