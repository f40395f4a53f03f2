// Package testenv gives tests the built programs, the captures, and a scratch
// home that shares nothing with the machine's own.
package testenv

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/schemas"
)

// Root returns the top folder of the module.
func Root() string { return root }

// A test starts in its package's folder, and may leave it.
var root = func() string {
	dir, _ := os.Getwd() // without it, no file of the module is found
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "internal", "testenv")); err == nil {
			break
		}
	}
	return dir
}()

// A Machine is a scratch user with the programs installed.
type Machine struct {
	T        testing.TB
	UserHome string
	Home     string // hookledger's
	Dir      string // where commands run
	Env      []string
}

// New returns a machine with nothing recorded, on which hooks start no background work.
func New(t testing.TB) *Machine {
	t.Helper()
	user, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return &Machine{T: t, UserHome: user, Home: filepath.Join(user, ".hookledger"), Dir: user, Env: []string{
		"HOME=" + user, "USERPROFILE=" + user, "USER=dev", "TZ=UTC", "HOOKLEDGER_BACKGROUND=0", "GIT_CONFIG_NOSYSTEM=1",
		"PATH=" + Bin(t) + string(os.PathListSeparator) + os.Getenv("PATH"),
	}}
}

// Command prepares one of the two programs.
func (m *Machine) Command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(Bin(m.T), program), args...)
	cmd.Dir, cmd.Env = m.Dir, m.Env
	return cmd
}

// Output is what a program left behind.
type Output struct {
	Stdout, Stderr string
	Status         int
}

// Wait runs a prepared command to its end.
func (m *Machine) Wait(cmd *exec.Cmd) Output {
	m.T.Helper()
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		m.T.Errorf("%s: %v", cmd, err)
	}
	return Output{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// Try runs hookledger.
func (m *Machine) Try(args ...string) Output {
	m.T.Helper()
	return m.Wait(m.Command("hookledger", args...))
}

// Run runs hookledger, requires success, and returns its stdout.
func (m *Machine) Run(args ...string) string {
	m.T.Helper()
	out := m.Try(args...)
	if out.Status != 0 {
		m.T.Fatalf("hookledger %s: exit %d\n%s%s", strings.Join(args, " "), out.Status, out.Stdout, out.Stderr)
	}
	return out.Stdout
}

// Hook fires hookledger-hook, requires exit 0 and a silent stderr, and returns its reply.
func (m *Machine) Hook(payload string, args ...string) string {
	m.T.Helper()
	cmd := m.Command("hookledger-hook", args...)
	cmd.Stdin = strings.NewReader(payload)
	// A hook does not wait for ever, and on a busy machine this process may be late to write.
	switch {
	case len(payload) <= smallestPipe:
		stdin := Filled(m.T, payload)
		defer stdin.Close()
		cmd.Stdin = stdin
	case len(payload) > largestPiped:
		stdin := m.fileOf(payload)
		defer stdin.Close()
		cmd.Stdin = stdin
	}
	out := m.Wait(cmd)
	if out.Status != 0 || out.Stderr != "" {
		m.T.Errorf("hook %v: exit %d: %s", args, out.Status, out.Stderr)
	}
	return out.Stdout
}

const (
	smallestPipe = 4096
	largestPiped = 4 << 20
)

// fileOf returns an open file that holds a text, outside the machine's home.
func (m *Machine) fileOf(text string) *os.File {
	m.T.Helper()
	path := filepath.Join(m.T.TempDir(), "stdin")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		m.T.Fatal(err)
	}
	file, err := os.Open(path)
	if err != nil {
		m.T.Fatal(err)
	}
	return file
}

// Filled returns a pipe that holds a short text, and then ends.
func Filled(t testing.TB, text string) *os.File {
	t.Helper()
	read, write, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer write.Close()
	if _, err := write.WriteString(text); err != nil {
		t.Fatal(err)
	}
	return read
}

// Events returns what "events --json" prints, and holds it to the schema.
func (m *Machine) Events(flags ...string) (events []envelope.HookEventEnvelope) {
	m.T.Helper()
	for line := range strings.Lines(m.Run(append([]string{"events", "--json"}, flags...)...)) {
		e, err := schemas.Decode([]byte(line))
		if err != nil {
			m.T.Fatalf("%v: %.200s", err, line)
		}
		events = append(events, e)
	}
	return events
}

// Write writes a file, relative to the user's home folder, and returns its path.
func (m *Machine) Write(name, content string) string {
	m.T.Helper()
	path := filepath.Join(m.UserHome, filepath.FromSlash(name))
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
		m.T.Fatal(err)
	}
	return path
}

// Git runs git in a folder, relative to the user's home folder, which it makes if need be.
func (m *Machine) Git(dir string, args ...string) string {
	m.T.Helper()
	// Since 2.47, git leaves its maintenance running after a commit.
	settings := []string{"-c", "user.name=Dev", "-c", "user.email=dev@example.com", "-c", "maintenance.auto=false"}
	cmd := exec.Command("git", append(settings, args...)...)
	cmd.Dir, cmd.Env = filepath.Join(m.UserHome, dir), m.Env
	if err := os.MkdirAll(cmd.Dir, 0o700); err != nil {
		m.T.Fatal(err)
	}
	out := m.Wait(cmd)
	if out.Status != 0 {
		m.T.Fatalf("git %v: %s", args, out.Stderr)
	}
	return out.Stdout
}

// A Firing is one line of a capture.
type Firing struct {
	Event   string          `json:"event"`
	Payload json.RawMessage `json:"payload"`
}

// Hosts lists the agents that have a capture of their hooks, in alphabetical order.
var Hosts = func() (hosts []string) {
	folders, _ := os.ReadDir(CapturePath("", "")) // a test's child process may start outside the module
	for _, folder := range folders {
		if folder.IsDir() && folder.Name() != "ahp" { // a protocol, with no hooks
			hosts = append(hosts, folder.Name())
		}
	}
	return slices.Clip(hosts)
}()

// CapturePath returns the path of a file among a host's captures.
func CapturePath(host, name string) string {
	return filepath.Join(Root(), "testdata", "captures", host, name)
}

// Capture returns a host's captured firings. Line n is at index n-1.
func Capture(t testing.TB, host string) (firings []Firing) {
	t.Helper()
	content, err := os.ReadFile(CapturePath(host, "events.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	for line := range bytes.Lines(content) {
		var f Firing
		if err := json.Unmarshal(line, &f); err != nil {
			t.Fatal(err)
		}
		firings = append(firings, f)
	}
	return firings
}
