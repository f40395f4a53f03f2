//go:build slow

// Package ahp tests "hookledger ahp --allow-run" with the real Pi and the mock model.
// "test/hosts/run pi" runs it, in a loopback-only network namespace. Elsewhere it skips.
package ahp

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hookledger/hookledger/internal/ahp/ahptest"
	"github.com/hookledger/hookledger/internal/ahp/protocol"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/taxonomy"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// done is the mock's last answer in a script.
const done = "markdown: The task is done."

// A rig is a scratch user who has Pi, a mock model of their own, and a repository.
type rig struct {
	*testenv.Machine
	project  string
	requests string // the mock's log
	host     *exec.Cmd
	url      string
}

// The namespace has no other use for its ports.
var mocks, scripts atomic.Int32

func newRig(t *testing.T) *rig {
	piBin := os.Getenv("PI_BIN")
	if piBin == "" {
		t.Skip("it runs the real Pi; use test/hosts/run pi")
	}
	interfaces, err := net.Interfaces()
	must(t, err)
	if slices.ContainsFunc(interfaces, func(i net.Interface) bool { return i.Flags&(net.FlagUp|net.FlagLoopback) == net.FlagUp }) {
		t.Fatal("Pi could reach the network; start this through test/hosts/run")
	}
	t.Parallel()

	m := testenv.New(t)
	m.Env = append(m.Env, "PI_OFFLINE=1", "PI_SKIP_VERSION_CHECK=1", "PATH="+piBin+":"+os.Getenv("PATH"))
	r := &rig{Machine: m, requests: filepath.Join(m.UserHome, "requests.jsonl")}
	r.project = filepath.Dir(m.Write(projectName+"/README.md", "# Demo\n"))
	m.Git(projectName, "init", "-q")
	m.Git(projectName, "add", "README.md")
	m.Git(projectName, "commit", "-qm", "Initial commit")

	port := strconv.Itoa(18080 + int(mocks.Add(1)))
	m.Write(".pi/agent/settings.json", `{"defaultProvider":"mock","defaultModel":"usual","enableAnalytics":false}`)
	m.Write(".pi/agent/models.json", `{"providers":{"mock":{"baseUrl":"http://127.0.0.1:`+port+`/v1","api":"openai-completions",
		"apiKey":"dummy","models":[{"id":"other","input":["text","image"]},{"id":"usual"}]}}}`)
	mock := exec.Command("node", filepath.Join(testenv.Root(), "test", "hosts", "mock.mjs"), "pi", port, r.requests)
	must(t, mock.Start())
	t.Cleanup(func() { end(mock, os.Kill) })
	r.eventually("the mock's start", func() bool {
		_, err := os.Stat(r.requests)
		return err == nil
	})
	return r
}

// projectName needs escaping in a URI, and quoting in a shell.
const projectName = "my 'shop' 100%"

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func end(cmd *exec.Cmd, signal os.Signal) {
	_ = cmd.Process.Signal(signal) // it may have been ended already
	_ = cmd.Wait()
}

func (r *rig) eventually(what string, holds func() bool) {
	r.T.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.T.Fatalf("waiting for %s: it never came", what)
		}
	}
}

// serve starts a host, outside the project.
func (r *rig) serve() {
	r.T.Helper()
	host := r.Command("hookledger", "ahp", "--allow-run", "--listen", "127.0.0.1:0")
	host.Stderr = r.T.Output()
	stdout, err := host.StdoutPipe()
	must(r.T, err)
	must(r.T, host.Start())
	r.T.Cleanup(func() { end(host, os.Interrupt) })
	line, err := bufio.NewReader(stdout).ReadString('\n')
	must(r.T, err)
	r.host, r.url = host, strings.TrimSpace(line)
}

func (r *rig) join(clientID string) *ahptest.Client {
	r.T.Helper()
	return ahptest.Join(r.T, r.url, clientID, protocol.Version10)
}

// create makes a session in the project, as the client "editor". model may be empty.
func (r *rig) create(uri, model string) *ahptest.Driven {
	r.T.Helper()
	return r.join("editor").Create(protocol.CreateSessionParams{
		Channel: uri, Provider: "pi", Folders: protocol.FoldersAt(r.project), Model: protocol.ModelSelection{ID: model},
	})
}

// script returns the words that make the mock follow one of its scripts.
func script(name string) string { return fmt.Sprintf("[script:%s:%d]", name, scripts.Add(1)) }

// A request is what the model was sent.
type request struct {
	Model    string
	Messages json.RawMessage
	Tools    []struct{ Function struct{ Name string } }
}

func (r *rig) lastRequest() (last request) {
	r.T.Helper()
	log, err := os.ReadFile(r.requests)
	must(r.T, err)
	lines := strings.Split(strings.TrimSpace(string(log)), "\n")
	must(r.T, json.Unmarshal([]byte(lines[len(lines)-1]), &last))
	return last
}

// modelRead requires each text to be in the last request, once.
func (r *rig) modelRead(texts ...string) {
	r.T.Helper()
	messages := string(r.lastRequest().Messages)
	for _, text := range texts {
		if n := strings.Count(messages, text); n != 1 {
			r.T.Errorf("the model was sent %q %d times: …%s", text, n, messages[max(len(messages)-1500, 0):])
		}
	}
}

func (r *rig) modelHasTool(name string) bool {
	r.T.Helper()
	for _, tool := range r.lastRequest().Tools {
		if tool.Function.Name == name {
			return true
		}
	}
	return false
}

// recorded counts the ledger's events by kind.
func (r *rig) recorded() map[taxonomy.Kind]int {
	r.T.Helper()
	counts := map[taxonomy.Kind]int{}
	for _, e := range r.Events() {
		counts[e.Kind]++
	}
	return counts
}

// A lingering turn waits for a command, which has started a daemon. These are the ids of the processes.
type lingering struct{ pi, command, daemon int }

func (r *rig) linger(s *ahptest.Driven, turnID string) (l lingering) {
	r.T.Helper()
	s.Start(turnID, script("linger"))
	call := s.Running(turnID, func(call *protocol.ToolCall) bool { return strings.HasSuffix(ahptest.Output(call), "\n") })
	_, err := fmt.Sscan(ahptest.Output(&call), &l.pi, &l.command, &l.daemon)
	must(r.T, err)
	if len(alive(l.pi, l.command, l.daemon)) != 3 {
		r.T.Fatalf("not all of %+v run", l)
	}
	return l
}

// alive returns those of some processes that have not exited.
func alive(pids ...int) []int {
	return slices.DeleteFunc(pids, func(pid int) bool {
		stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		return err != nil || strings.Contains(string(stat), ") Z ")
	})
}

func (r *rig) awaitExit(pids ...int) {
	r.T.Helper()
	r.eventually(fmt.Sprint("the exit of ", pids), func() bool { return len(alive(slices.Clone(pids)...)) == 0 })
}

// expectParts requires each part of a turn's outline to start with its text.
func expectParts(t *testing.T, turn protocol.Turn, want ...string) {
	t.Helper()
	got := ahptest.Outline(turn)
	if !slices.EqualFunc(got, want, strings.HasPrefix) {
		t.Errorf("turn %s has %q; want %q", turn.ID, got, want)
	}
}
