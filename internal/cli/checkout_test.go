package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hookledger/hookledger"
)

// Three functions of four lines each.
const (
	totalFunc = `func total(items []Item) Cents {
	sum := addPrices(items)
	return sum.RoundHalfEven()
}
`
	shippingFunc = `func shipping(weight Grams) Cents {
	zone := lookUpZone(warehouse)
	return zone.Rate.Times(weight)
}
`
	discountFunc = `func discount(coupon Coupon) Percent {
	checkExpiry(coupon, today())
	return coupon.Percentage
}
`
)

// A checkout is a desk with a git repository, in which a person and Claude Code take turns.
// Each of their acts takes a minute, on a clock that git shares.
type checkout struct {
	*desk
	top   string
	clock *time.Time
}

func newCheckout(t *testing.T) *checkout {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("there is no sh")
	}
	t.Parallel()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	start := time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC)
	c := &checkout{desk: &desk{T: t, dir: dir}, top: filepath.Join(dir, "shop"), clock: &start}
	c.must(os.Mkdir(c.top, 0o700))
	c.sh("git init -q -b main && git commit -q --allow-empty -m Begin")
	return c
}

// at returns the same desk in another folder, given from this one.
func (c *checkout) at(dir string) *checkout {
	return &checkout{desk: c.desk, top: c.path(dir), clock: c.clock}
}

func (c *checkout) path(name string) string { return filepath.Join(c.top, name) }

func (c *checkout) trySh(script string) (string, error) {
	date := c.clock.Format(time.RFC3339)
	cmd := exec.Command("sh", "-c", script)
	cmd.Dir, cmd.Env = c.top, []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + c.dir, "GIT_CONFIG_NOSYSTEM=1", "GIT_EDITOR=true",
		"GIT_AUTHOR_NAME=Dev", "GIT_AUTHOR_EMAIL=dev@example.com", "GIT_AUTHOR_DATE=" + date,
		"GIT_COMMITTER_NAME=Dev", "GIT_COMMITTER_EMAIL=dev@example.com", "GIT_COMMITTER_DATE=" + date,
	}
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func (c *checkout) pass(d time.Duration) { *c.clock = c.clock.Add(d) }

// sh runs a script as the person.
func (c *checkout) sh(script string) string {
	c.Helper()
	c.pass(time.Minute)
	out, err := c.trySh(script)
	if err != nil {
		c.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(out)
}

// commit commits everything as the person, and returns the hash.
func (c *checkout) commit(subject string) string {
	c.Helper()
	return c.sh("git add -A && git commit -qm '" + subject + "' && git rev-parse HEAD")
}

// save writes a file with nothing recorded.
func (c *checkout) save(name, text string) {
	c.Helper()
	c.must(os.MkdirAll(filepath.Dir(c.path(name)), 0o700))
	c.must(os.WriteFile(c.path(name), []byte(text), 0o600))
}

// change replaces text in a file with nothing recorded.
func (c *checkout) change(name, old, updated string) {
	c.Helper()
	text, err := os.ReadFile(c.path(name))
	c.must(err)
	if !bytes.Contains(text, []byte(old)) {
		c.Fatalf("%s has no %q", name, old)
	}
	c.save(name, strings.Replace(string(text), old, updated, 1))
}

type fields = map[string]any

func (c *checkout) fire(agent, event string, payload []byte) {
	c.Helper()
	h := c.home()
	options := c.app(io.Discard).options(h)
	options.Ledger, options.Now = h.ledger, func() time.Time { return *c.clock }
	options.Dir = func() (string, error) { return c.top, nil }
	_, err := hookledger.Process(c.Context(), hookledger.Firing{Agent: agent, Event: event, Payload: payload}, options)
	c.must(err)
}

// An agentTurn is one turn of a session. Its tools do their work, and fire their hooks.
type agentTurn struct {
	*checkout
	session, id string
}

func (c *checkout) turn(session, prompt string) agentTurn {
	c.Helper()
	c.pass(time.Minute)
	c.prompts++
	t := agentTurn{c, session, fmt.Sprint("turn-", c.prompts)}
	t.hook("UserPromptSubmit", fields{"prompt": prompt})
	return t
}

func (t agentTurn) hook(event string, f fields) {
	t.Helper()
	f["session_id"], f["prompt_id"], f["cwd"] = t.session, t.id, t.top
	payload, err := json.Marshal(f)
	t.must(err)
	t.fire("claude", event, payload)
}

// call records a call around its work, which returns the response or the error.
func (t agentTurn) call(tool string, input fields, work func() (response any, failure string)) agentTurn {
	t.Helper()
	t.pass(time.Minute)
	call := fields{"tool_name": tool, "tool_input": input, "tool_use_id": fmt.Sprint("call-", t.clock.Unix())}
	t.hook("PreToolUse", call)
	response, failure := work()
	t.pass(time.Second)
	if failure != "" {
		call["error"] = failure
		t.hook("PostToolUseFailure", call)
		return t
	}
	call["tool_response"] = response
	t.hook("PostToolUse", call)
	return t
}

// write does not report what it replaced, as most hosts do not.
func (t agentTurn) write(name, text string) agentTurn {
	t.Helper()
	return t.call("Write", fields{"file_path": t.path(name), "content": text}, func() (any, string) {
		t.save(name, text)
		return "done", ""
	})
}

func (t agentTurn) edit(name, old, updated string) agentTurn {
	t.Helper()
	return t.call("Edit", fields{"file_path": t.path(name), "old_string": old, "new_string": updated}, func() (any, string) {
		t.change(name, old, updated)
		return "done", ""
	})
}

func (t agentTurn) bash(script string) agentTurn {
	t.Helper()
	return t.call("Bash", fields{"command": script}, func() (any, string) {
		out, err := t.trySh(script)
		if err != nil {
			return nil, "Exit code 1\n" + out
		}
		return fields{"stdout": out}, ""
	})
}

// rowsOf runs a command with --json.
func rowsOf[Row any](c *checkout, args ...string) (rows []Row) {
	c.Helper()
	for line := range strings.Lines(c.run(append(args, "--json")...)) {
		var row Row
		c.must(json.Unmarshal([]byte(line), &row))
		rows = append(rows, row)
	}
	return rows
}
