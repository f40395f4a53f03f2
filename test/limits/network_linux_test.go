//go:build slow

package limits

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/hookledger/hookledger/internal/testenv/natstest"
)

// received starts a receiver, runs a command with its URL, and returns the bodies that it got.
func (r *rig) received(send func(url string) string) (bodies []string) {
	var mu sync.Mutex
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body) // a short one fails the trial
		mu.Lock()
		defer mu.Unlock()
		bodies = append(bodies, string(body))
	}))
	defer receiver.Close()
	if out := send(receiver.URL); !strings.HasPrefix(out, "exit 0") {
		r.T.Error(out)
	}
	mu.Lock()
	defer mu.Unlock()
	return bodies
}

func TestLimitsOfSinks(t *testing.T) {
	check(t, sinks)
}

var sinks = []limit{
	{"A token of a NATS subject", 64, edge{within: "x.turn_end", past: "x__", try: func(r *rig, n int) string {
		url := natstest.Start(r.T).ClientURL()
		conn := natstest.Connect(r.T, url)
		subscription, err := conn.SubscribeSync("hookledger.v1.>")
		r.must(err)
		r.must(conn.Flush())
		r.fire(`{"hook_event_name":"Stop","session_id":"`+strings.Repeat("x", n)+`"}`, "claude")
		if out := r.run("replay", "--to", url); !strings.HasPrefix(out, "exit 0") {
			return out
		}
		message, err := subscription.NextMsg(natstest.Patience)
		r.must(err)
		return message.Subject
	}}},
	{"A piece of content in a span", 32 << 10, edge{within: `x\"`, past: "x…[clipped]", try: func(r *rig, n int) string {
		r.addTurns(strings.Repeat("x", n), 1)
		return strings.Join(r.received(func(url string) string {
			r.configure("[[sinks]]\nsince = 'all'\ncontent = true\nurl = 'otlp+" + url + "'")
			return r.run("sync")
		}), "")
	}}},
	{"Bytes in a request of the HTTP sink", 1008 << 10, edge{within: "1 requests", past: "2 requests", try: func(r *rig, n int) string {
		bodies := func(r *rig, padding int) []string {
			r.addEvents(messages(3, padding))
			return r.received(func(url string) string { return r.run("replay", "--to", url) })
		}
		return fmt.Sprint(len(bodies(r, n-len(bodies(newRig(r.T, r.caps), 0)[0]))), " requests")
	}}},
	{"Shares of consume --partition", 64, edge{within: "exit 0", past: "write it like", try: func(r *rig, n int) string {
		url := natstest.Start(r.T).ClientURL()
		r.addTurns("a", 1)
		r.run("replay", "--to", url)
		return r.run("consume", "--from", url, "--until-idle", "--partition", fmt.Sprint("1/", n))
	}}},
	{"Events in a request of the HTTP sink", 1000, ceiling(func(r *rig, n int) (most int) {
		r.addTurns("#", n)
		for _, body := range r.received(func(url string) string { return r.run("replay", "--to", url) }) {
			most = max(most, strings.Count(body, "\n"))
		}
		return most
	})},
}

// A server is a running serve or ui.
type server struct {
	*rig
	address, token string
}

var loopback = regexp.MustCompile(`http://(127\.0\.0\.1:\d+)`)

func (r *rig) start(command string) server {
	s := server{rig: r, token: strings.TrimSpace(r.Run("token", "create", "dev", "--rights", "write,read"))}
	cmd, judge := r.command("hookledger", command, "--listen", "127.0.0.1:0")
	output, err := cmd.StdoutPipe()
	r.must(err)
	cmd.Stderr = cmd.Stdout
	r.must(cmd.Start())
	r.T.Cleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM) // it may have ended
		_ = cmd.Wait()
		judge()
	})
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if found := loopback.FindStringSubmatch(lines.Text()); found != nil {
			go func() { _, _ = io.Copy(io.Discard, output) }()
			s.address = found[1]
			return s
		}
	}
	r.T.Fatal(command, "did not start")
	return s
}

func (s server) head(route string, length int, more string) string {
	return fmt.Sprintf("%s HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n%s\r\n", route, s.address, s.token, length, more)
}

// send returns the status and body of the first answer, and leaves the connection open.
func (s server) send(request string) string {
	conn, err := net.Dial("tcp", s.address)
	s.must(err)
	s.T.Cleanup(func() { _ = conn.Close() })
	go func() { _, _ = io.WriteString(conn, request) }() // a refusal may come first
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	s.must(err)
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body) // the status tells enough
	return response.Status + "\n" + string(body)
}

const (
	batchRoute = "POST /v1/events"
	hookRoute  = "POST /v1/hooks/claude/Stop"
)

func posting(route, refusal string, body func(n int) string) edge {
	return edge{within: "200 OK", past: refusal, caps: caps{mib: 192}, try: func(r *rig, n int) string {
		r.configure("serve.body_timeout = '10m'")
		s, text := r.start("serve"), body(n)
		return s.send(s.head(route, len(text), "") + text)
	}}
}

// atOnce opens requests whose bodies never come.
func atOnce(route string) edge {
	return edge{within: "100 Continue", past: "429 ", try: func(r *rig, n int) (answer string) {
		r.configure("serve.body_timeout = '10m'")
		s := r.start("serve")
		for range n {
			answer = s.send(s.head(route, 10, "Expect: 100-continue\r\n"))
		}
		return answer
	}}
}

func TestLimitsOfTheGateway(t *testing.T) {
	check(t, servers)
}

var servers = []limit{
	{"A body, by default", 8 << 20, posting(hookRoute, "413 ", func(n int) string { return fill(prompt, "a ", n) })},
	{"Events in a batch", 10_000, posting(batchRoute, "413 ", func(n int) string { return strings.Repeat(envelope("{}")+"\n", n) })},
	{"A line of a batch, with its newline", 512 << 10, posting(batchRoute, "422 ", func(n int) string { return fill(envelope(`{"a":"…"}`)+"\n", "x", n) })},
	{"Nesting in a line of a batch", 600, posting(batchRoute, "422 ", func(n int) string { return envelope(`{"a":` + nested(n-2) + `}`) })},
	{"Nesting in a payload sent to the gateway", 512, posting(hookRoute, "400 ", func(n int) string { return `{"a":` + nested(n-1) + `}` })},
	{"One user's hooks at once", 32, atOnce(hookRoute)},
	{"One user's batches at once", 8, atOnce(batchRoute)},
	{"A request's line and headers", 16 << 10, edge{within: "200 OK", past: "431 ", try: func(r *rig, n int) string {
		s := r.start("serve")
		return s.send(fill(s.head("GET /healthz", 0, "X-Long: …\r\n"), "x", n))
	}}},
}
