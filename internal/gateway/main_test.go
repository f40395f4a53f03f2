package gateway_test

import (
	"bytes"
	"io"
	"net/http"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/internal/testenv/natstest"
)

func TestMain(m *testing.M) { testenv.Main(m) }

type event = envelope.HookEventEnvelope

// A server is the built program's serve, on a scratch machine.
type server struct {
	*testenv.Machine
	t      *testing.T
	client *http.Client

	url, natsURL string
	cmd          *exec.Cmd
	exited       chan struct{}
	log          *output
}

type output struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (o *output) Write(b []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(b)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

// newServer returns a server with a config, which has yet to start.
func newServer(t *testing.T, config string) *server {
	if runtime.GOOS == "windows" {
		t.Skip("it is stopped by a signal")
	}
	t.Parallel()
	s := &server{Machine: testenv.New(t), t: t, client: &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}}
	s.Write(".hookledger/config.toml", config)
	return s
}

func (s *server) start(flags ...string) {
	s.t.Helper()
	cmd, exited := s.Command("hookledger", append([]string{"serve", "--listen", "127.0.0.1:0"}, flags...)...), make(chan struct{})
	log := new(output)
	s.cmd, s.exited, s.log = cmd, exited, log
	cmd.Stderr = s.log
	if err := cmd.Start(); err != nil {
		s.t.Fatal(err)
	}
	go func() {
		_ = cmd.Wait() // stop looks at the status
		close(exited)
	}()
	s.t.Cleanup(func() {
		_ = cmd.Process.Kill() // it may have ended
		<-exited
		if strings.Contains(log.String(), "DATA RACE") { // with GOFLAGS=-race
			s.t.Error(log)
		}
	})
	s.awaitLog("gateway listening on ")
	s.url = regexp.MustCompile(`gateway listening on (\S+)`).FindStringSubmatch(s.log.String())[1]
	if m := regexp.MustCompile(`NATS listening on (\S+)`).FindStringSubmatch(s.log.String()); m != nil {
		s.natsURL = m[1]
	}
}

func (s *server) awaitLog(text string) {
	s.t.Helper()
	natstest.Eventually(s.t, "the log says "+text, func() bool {
		select {
		case <-s.exited:
			if !strings.Contains(s.log.String(), text) {
				s.t.Fatalf("serve has ended:\n%s", s.log)
			}
		default:
		}
		return strings.Contains(s.log.String(), text)
	})
}

func (s *server) signal(sig syscall.Signal) {
	s.t.Helper()
	if err := s.cmd.Process.Signal(sig); err != nil {
		s.t.Fatal(err)
	}
}

// stop requires a clean end.
func (s *server) stop() {
	s.t.Helper()
	s.signal(syscall.SIGTERM)
	s.awaitCleanEnd()
}

func (s *server) awaitCleanEnd() {
	s.t.Helper()
	<-s.exited
	if s.cmd.ProcessState.ExitCode() != 0 || !strings.HasSuffix(s.log.String(), "stopped\n") || strings.Contains(s.log.String(), "hlt_") {
		s.t.Errorf("serve ended with %v:\n%s", s.cmd.ProcessState, s.log)
	}
}

func (s *server) token(user, rights string) string {
	s.t.Helper()
	return strings.TrimSpace(s.Run("token", "create", user, "--rights", rights))
}

type answer struct {
	status int
	header http.Header
	body   string
}

// ask makes a request such as "GET /healthz". Headers come as name and value.
func (s *server) ask(route, token, body string, headers ...string) answer {
	s.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.url+path, strings.NewReader(body))
	if err != nil {
		s.t.Fatal(err)
	}
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	for ; len(headers) > 0; headers = headers[2:] {
		request.Header.Set(headers[0], headers[1])
	}
	response, err := s.client.Do(request)
	if err != nil {
		s.t.Fatalf("%s: %v\n%s", route, err, s.log)
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		s.t.Fatal(err)
	}
	return answer{response.StatusCode, response.Header, string(text)}
}

// want requires a status, and some text in the body.
func (s *server) want(a answer, status int, text string) {
	s.t.Helper()
	if a.status != status || !strings.Contains(a.body, text) {
		s.t.Errorf("got %d %.400q, want %d with %q", a.status, a.body, status, text)
	}
}

func lines(events ...event) string {
	var b []byte
	for _, e := range events {
		b, _ = e.AppendJSON(b) // a failure shows in the answer
		b = append(b, '\n')
	}
	return string(b)
}

func prompt(text string) string {
	return `{"session_id":"s1","hook_event_name":"UserPromptSubmit","prompt_id":"` + text + `","prompt":"` + text + `"}`
}

func shell(command string) string {
	return `{"session_id":"s1","hook_event_name":"PreToolUse","tool_name":"Bash","tool_use_id":"` + command + `","tool_input":{"command":"` + command + `"}}`
}
