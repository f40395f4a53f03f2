package hook

import (
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/builtin"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/taxonomy"
)

// A pipe is stdin on a simulated clock.
type pipe struct {
	net.Conn
	terminal bool
}

func (p pipe) isTerminal() bool { return p.terminal }

func (p pipe) read(b []byte, wait time.Duration) (int, error) {
	_ = p.SetReadDeadline(time.Now().Add(wait)) // it fails once the host has closed
	return p.Read(b)
}

// A sender is a host that is slow to write.
type sender struct {
	agent, event string
	terminal     bool
}

// allArrives sends a text and then a blank after each pause, and reports whether all of that was read.
func (s sender) allArrives(text string, pauses ...time.Duration) bool {
	stdin, host := net.Pipe()
	var writing sync.WaitGroup
	defer writing.Wait()
	defer stdin.Close()
	writing.Go(func() {
		defer host.Close()
		_, _ = io.WriteString(host, text) // what is lost shows in the payload
		for _, pause := range pauses {
			time.Sleep(pause)
			_, _ = io.WriteString(host, " ")
		}
	})
	payload, _ := readPayload(pipe{stdin, s.terminal}, payloadWait(builtin.Adapters(), s.agent, s.event))
	return len(payload) == len(text)+len(pauses)
}

func TestLimitsOfStdin(t *testing.T) {
	claude := sender{agent: "claude", event: "PreToolUse"}
	testenv.Wait(t, "Waiting for stdin to close, once the payload is whole", 100*time.Millisecond, func(_ *testing.T, d time.Duration) bool {
		return claude.allArrives("{}", d)
	})
	testenv.Wait(t, "Silence from a terminal on stdin", 1600*time.Millisecond, func(_ *testing.T, d time.Duration) bool {
		return sender{terminal: true}.allArrives("", d)
	})
	testenv.Wait(t, "Waiting for the payload, as install wires most hosts", 9500*time.Millisecond, func(t *testing.T, d time.Duration) bool {
		late := claude.allArrives("", d)
		stalled := claude.allArrives("{", time.Second, 5*time.Second, d-6*time.Second)
		if late != stalled {
			t.Errorf("a late payload arrives: %v; one that stalls: %v", late, stalled)
		}
		return late
	})
}

func TestThePayloadMayTakeAsLongAsItsHostAllows(t *testing.T) {
	for from, timeout := range map[sender]time.Duration{
		{agent: "gemini", event: "BeforeTool"}: 10 * time.Second,
		{agent: "codex", event: "SessionEnd"}:  3 * time.Second,
		{agent: "pi", event: "tool_call"}:      5 * time.Second,
		{agent: "claude"}:                      30 * time.Second,
		{agent: "codex"}:                       10 * time.Minute,
		{agent: "gemini"}:                      time.Minute,
		{agent: "copilot"}:                     30 * time.Second,
		{agent: "hermes"}:                      time.Minute,
		{agent: "auto"}:                        10 * time.Second,
	} {
		synctest.Test(t, func(t *testing.T) {
			if !from.allArrives("", timeout-answerTime-1) || from.allArrives("", timeout-answerTime+1) {
				t.Errorf("%+v does not get %v", from, timeout-answerTime)
			}
		})
	}
}

// inTime fires a payload at an adapter that takes d, and reports whether the hook had no complaint.
func inTime(t *testing.T, size int, d time.Duration) bool {
	dir := t.TempDir()
	t.Setenv("HOOKLEDGER_HOME", filepath.Join(dir, "home"))
	open := func(name, content string) *os.File {
		path := filepath.Join(dir, name)
		_ = os.WriteFile(path, []byte(content), 0o600) // or it cannot be opened
		f, err := os.OpenFile(path, os.O_RDWR, 0)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = f.Close() })
		return f
	}
	defer func(stderr *os.File) { os.Stderr = stderr }(os.Stderr)
	os.Stdin, os.Stderr = open("stdin", "{}"+strings.Repeat(" ", size-2)), open("stderr", "")
	slow := func(normalize.Value, *adapters.Occurrence) { time.Sleep(d) }
	Main([]string{"slow", "go"}, adapters.Registry{{Name: "slow", Events: []adapters.Event{{Name: "go", Kind: taxonomy.Notification, Translate: slow}}}}, nil)
	synctest.Wait()
	said, _ := os.ReadFile(os.Stderr.Name()) // it is open
	return !strings.Contains(string(said), "ran out of time")
}

// A hook that is late ends its process, so this runs in one of its own.
func TestLimitsOfAHooksTime(t *testing.T) {
	const child, hanging = "HOOKLEDGER_TEST_SLOW", "the last hook hangs\n"
	if os.Getenv(child) == "" {
		cmd := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		cmd.Env = []string{child + "=1", "HOME=" + t.TempDir(), "HOOKLEDGER_BACKGROUND=0"}
		if out, err := cmd.CombinedOutput(); err != nil || string(out) != hanging {
			t.Errorf("%v: %s", err, out)
		}
		return
	}
	testenv.Wait(t, "The rest of a hook", 3*time.Second, func(t *testing.T, d time.Duration) bool {
		return inTime(t, 1<<20-1, d)
	})
	testenv.Wait(t, "What each whole MiB of the payload adds to that", time.Second, func(t *testing.T, d time.Duration) bool {
		return inTime(t, 1<<20, deadline+d)
	})
	if !t.Failed() {
		_, _ = io.WriteString(os.Stdout, hanging)
		synctest.Test(t, func(t *testing.T) { inTime(t, 2, deadline+200*time.Millisecond+1) })
		t.Error("the process outlived its hook's time")
	}
}
