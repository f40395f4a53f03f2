package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/internal/testenv"
)

const hookRuns = 1000

// A hookRig is a repository in which Claude Code calls tools.
type hookRig struct {
	*testenv.Machine
	calls int
}

func newHookRig(b *testing.B) *hookRig {
	m := testenv.New(b)
	m.Git("shop", "init", "-q")
	m.Git("shop", "remote", "add", "origin", "git@example.com:acme/shop.git")
	m.Dir = filepath.Join(m.UserHome, "shop")
	return &hookRig{Machine: m}
}

// payload returns a new PreToolUse of 1 KB, whose command the veto has to parse.
func (r *hookRig) payload(session string) string {
	r.calls++
	format := `{"session_id":%q,"transcript_path":"/home/dev/.claude/projects/shop/%[1]s.jsonl","cwd":%q,` +
		`"prompt_id":"5eb00c5d-fb5c-4f27-b089-2677f78aea0d","permission_mode":"default","hook_event_name":"PreToolUse",` +
		`"model":"claude-sonnet-5-6","tool_name":"Bash","tool_use_id":"toolu_%024d","tool_input":{` +
		`"command":"go test ./internal/... 2>&1 | tail -20 && git add internal/cart/total.go && git status --short","description":%q}}`
	padding := 1024 - len(fmt.Sprintf(format, session, r.Dir, r.calls, ""))
	return fmt.Sprintf(format, session, r.Dir, r.calls, strings.Repeat("Run the tests, then stage the fix. ", 30)[:padding])
}

// feed gives a command a new payload through a pipe, as a host does.
func (r *hookRig) feed(cmd *exec.Cmd, session string) *exec.Cmd {
	return r.feedText(cmd, r.payload(session))
}

func (r *hookRig) feedText(cmd *exec.Cmd, payload string) *exec.Cmd {
	read := testenv.Filled(r.T, payload)
	r.T.Cleanup(func() { _ = read.Close() })
	cmd.Stdin, cmd.Dir, cmd.Env = read, r.Dir, r.Env
	return cmd
}

func (r *hookRig) hook(session string) *exec.Cmd {
	return r.feed(r.Command("hookledger-hook", "claude", "PreToolUse"), session)
}

// recorded makes sure that what was timed did its job.
func (r *hookRig) recorded(session string, want int) {
	if got := strings.Count(r.Run("events", "--json", "--session", session), "\n"); got != want {
		r.T.Fatalf("session %s has %d events, want %d", session, got, want)
	}
}

const benchConfig = `
[capture]
exclude_paths = ["~/private", ".env"]
[redact]
patterns = ['ACME-[0-9]{6}']
[veto]
disabled = ["hooks-env"]
`

func BenchmarkHook(b *testing.B) {
	for _, c := range []struct {
		name, config string
		args         []string
	}{
		{"pre-tool", "", []string{"hookledger-hook", "claude", "PreToolUse"}},
		{"with-config", benchConfig, []string{"hookledger-hook", "claude", "PreToolUse"}},
		{"full-program", "", []string{"hookledger", "hook", "claude", "PreToolUse"}},
	} {
		b.Run(c.name, func(b *testing.B) {
			r, empty := newHookRig(b), Empty(b)
			if c.config != "" {
				r.Write(".hookledger/config.toml", c.config)
			}
			hook := func(int) *exec.Cmd { return r.feed(r.Command(c.args[0], c.args[1:]...), "s") }
			subject, baseline := Pair(b, hookRuns, hook, func(int) *exec.Cmd { return r.feed(exec.Command(empty), "s") })
			Report(b, subject, baseline)
			Peak(b, hook(0))
			r.recorded("s", hookRuns+1)
		})
	}
}

// BenchmarkHookAgainstRelease has the hook beside -release as its baseline. It runs fresh
// copies of both, since the way that a file got into the page cache changes its time by up to a tenth.
func BenchmarkHookAgainstRelease(b *testing.B) {
	if *release == "" {
		b.Skip("it needs -release")
	}
	hookIn := func(dir string) func(int) *exec.Cmd {
		r, copied := newHookRig(b), filepath.Join(b.TempDir(), "hookledger-hook")
		program, err := os.ReadFile(filepath.Join(dir, "hookledger-hook"))
		if err == nil {
			err = os.WriteFile(copied, program, 0o700)
		}
		if err != nil {
			b.Fatal(err)
		}
		b.Cleanup(func() { r.recorded("s", hookRuns) })
		return func(int) *exec.Cmd { return r.feed(exec.Command(copied, "claude", "PreToolUse"), "s") }
	}
	subject, baseline := Pair(b, hookRuns, hookIn(testenv.Bin(b)), hookIn(filepath.Dir(*release)))
	Report(b, subject, baseline)
}

// BenchmarkHookFloor times what the hook would cost if its own work were free.
func BenchmarkHookFloor(b *testing.B) {
	floor, empty := buildProgram(b, "./testdata/floor"), Empty(b)
	subject, baseline := Pair(b, hookRuns, func(int) *exec.Cmd { return exec.Command(floor) }, func(int) *exec.Cmd { return exec.Command(empty) })
	Report(b, subject, baseline)
}

// buildProgram builds a package of this module, and returns the program's path.
func buildProgram(b *testing.B, pkg string) string {
	b.Helper()
	program := filepath.Join(b.TempDir(), filepath.Base(pkg))
	if out, err := exec.Command("go", "build", "-o", program, pkg).CombinedOutput(); err != nil {
		b.Fatalf("go build: %v\n%s", err, out)
	}
	return program
}

// BenchmarkHookInLongSession has a session of 100,000 events as its subject, and
// sessions of at most 20 as its baseline.
func BenchmarkHookInLongSession(b *testing.B) {
	const events = 100_000
	r := newHookRig(b)
	var lines strings.Builder
	for range events {
		fmt.Fprintf(&lines, `{"event":"PreToolUse","payload":%s}`+"\n", r.payload("long"))
	}
	r.Run("import", "--agent", "claude", r.Write("long.jsonl", lines.String()))
	subject, baseline := Pair(b, hookRuns,
		func(int) *exec.Cmd { return r.hook("long") },
		func(run int) *exec.Cmd { return r.hook(fmt.Sprint("new-", run/20)) })
	Report(b, subject, baseline)
	Peak(b, r.hook("long"))
	r.recorded("long", events+hookRuns+1)
}

// BenchmarkHookAgainstSafetyNet needs CC_SAFETY_NET to be the path of that
// program, from the npm package cc-safety-net 2.4.5. Its ratio is that
// program's time over the hook's.
func BenchmarkHookAgainstSafetyNet(b *testing.B) {
	program := os.Getenv("CC_SAFETY_NET")
	if program == "" {
		b.Skip("CC_SAFETY_NET is not set")
	}
	r := newHookRig(b)
	other := func(int) *exec.Cmd { return r.feed(exec.Command(program, "hook", "--coding-cli"), "s") }
	probe := other(0)
	probe.Stdin = strings.NewReader(strings.Replace(r.payload("s"), "git status --short", "git reset --hard", 1))
	if out := r.Wait(probe); !strings.Contains(out.Stdout, `"deny"`) {
		b.Fatalf("cc-safety-net does not judge this payload: %+v", out)
	}
	subject, baseline := Pair(b, 100, other, func(int) *exec.Cmd { return r.hook("s") })
	Report(b, subject, baseline)
}
