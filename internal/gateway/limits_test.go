package gateway

import (
	"bufio"
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hookledger/hookledger/adapters/builtin"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/home"
	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/sinks/jsonl"
	"github.com/hookledger/hookledger/sinks/sinktest"
)

// A piped gateway has the default settings, and serves connections in memory.
// Its page takes as long as its path says.
type piped struct {
	*gateway
	t      *testing.T
	pipes  *testenv.Pipes
	secret string
	stop   func()
}

func newPiped(t *testing.T) *piped {
	p := &piped{t: t, pipes: testenv.NewPipes()}
	home := home.Home{Dir: t.TempDir(), Getenv: func(string) string { return "" }}
	ledger, err := jsonl.Open(home.Dir, jsonl.Options{})
	p.must(err)
	_, p.secret, err = OpenTokens(home.Dir).Create(t.Context(), "dev", []Right{WriteRight, ReadRight, MetricsRight}, time.Now())
	p.must(err)
	p.gateway, err = (&Server{
		Home: home, Serve: config.Default().Serve, Ledger: ledger, Adapters: builtin.Adapters(), Say: func(string) {}, Warn: func(error) {},
		Page: http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			d, _ := time.ParseDuration(r.URL.Path[1:]) // none is 0
			time.Sleep(d)
		}),
	}).newGateway(t.Context())
	p.must(err)
	p.stored = func() {}
	return p
}

func (p *piped) must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

// start serves until stop, or the end of the test.
func (p *piped) start(secure *tls.Config) *piped {
	var ctx context.Context
	ctx, p.stop = context.WithCancel(p.t.Context())
	go func() { _ = p.serveHTTP(ctx, p.pipes, secure) }()
	p.t.Cleanup(func() { time.Sleep(time.Hour) }) // for all that is under way
	return p
}

func (p *piped) dial() net.Conn {
	conn := p.pipes.Dial()
	p.t.Cleanup(func() { _ = conn.Close() })
	return conn
}

func (p *piped) head(route string, length int) string {
	return fmt.Sprintf("%s HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n", route, p.secret, length)
}

// ask sends a request in parts, with a pause between each two, and returns the
// answer's status. That is 0 if there is no answer.
func ask(conn net.Conn, pause time.Duration, parts ...string) int {
	go func() {
		for _, part := range parts {
			if _, err := io.WriteString(conn, part); err != nil {
				return
			}
			time.Sleep(pause)
		}
	}()
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	return response.StatusCode
}

// taken reports whether a status is 200, and requires any other to be the refusal.
func (p *piped) taken(status, refusal int) bool {
	if status != http.StatusOK && status != refusal {
		p.t.Errorf("the status is %d, want 200 or %d", status, refusal)
	}
	return status == http.StatusOK
}

const stopRoute = "POST /v1/hooks/claude/Stop"

func TestLimitsOfSlowClients(t *testing.T) {
	testenv.Wait(t, "A request's headers, by default", 5*time.Second, func(t *testing.T, d time.Duration) bool {
		p := newPiped(t).start(nil)
		head := p.head("GET /healthz", 0)
		return p.taken(ask(p.dial(), d, head[:len(head)-2], "\r\n"), 0)
	})
	borrowed := httptest.NewTLSServer(nil) // for its certificate
	defer borrowed.Close()
	trusting := borrowed.Client().Transport.(*http.Transport).TLSClientConfig.Clone()
	trusting.ServerName = "example.com"
	testenv.Wait(t, "A TLS handshake before them, by default", 5*time.Second, func(t *testing.T, d time.Duration) bool {
		p := newPiped(t).start(&tls.Config{Certificates: borrowed.TLS.Certificates, SessionTicketsDisabled: true})
		conn := p.dial()
		time.Sleep(d)
		return p.taken(ask(tls.Client(conn, trusting), 0, p.head("GET /healthz", 0)), 0)
	})
	testenv.Wait(t, "Silence in a body, by default", 5*time.Second, func(t *testing.T, d time.Duration) bool {
		p := newPiped(t).start(nil)
		start := "{" + strings.Repeat(" ", 100_000) // however much time that has bought
		return p.taken(ask(p.dial(), d, p.head(stopRoute, len(start)+1)+start, "}"), http.StatusRequestTimeout)
	})
	testenv.Floor(t, "A body's bytes in a second, at least", 8<<10, func(t *testing.T, n int) (ok bool) {
		synctest.Test(t, func(t *testing.T) {
			const seconds = 20 // in which a byte too few comes to 2 ms
			p := newPiped(t)
			p.bodyTimeout = time.Second + time.Millisecond
			parts := slices.Repeat([]string{strings.Repeat(" ", n)}, seconds)
			parts = slices.Concat([]string{p.head(stopRoute, seconds*n+2)}, parts, []string{"{}"})
			ok = p.taken(ask(p.start(nil).dial(), time.Second, parts...), http.StatusRequestTimeout)
		})
		return ok
	})
}

// admitted makes n requests in no time, and counts those that are taken.
func (p *piped) admitted(n int) (taken int) {
	for range n {
		if p.taken(ask(p.dial(), 0, p.head("GET /", 0)), http.StatusTooManyRequests) {
			taken++
		}
	}
	return taken
}

// lastOf makes n requests whose answers are not read, and reports whether the last is taken.
func lastOf(t *testing.T, n int, route string) (ok bool) {
	synctest.Test(t, func(t *testing.T) {
		p, large := newPiped(t).start(nil), sinktest.Sample("s", 1)
		large.Data.Prompt = strings.Repeat("more than any buffer holds ", 5000)
		_, err := p.Ledger.Append(t.Context(), []envelope.HookEventEnvelope{large})
		p.must(err)
		for range n - 1 {
			_, err := io.WriteString(p.dial(), p.head(route, 0))
			p.must(err)
		}
		synctest.Wait()
		ok = p.taken(ask(p.dial(), 0, p.head(route, 0)), http.StatusTooManyRequests)
	})
	return ok
}

func TestLimitsOfOneUser(t *testing.T) {
	testenv.Ceiling(t, "One user's burst of requests on a route, by default", 200, func(t *testing.T, n int) (taken int) {
		synctest.Test(t, func(t *testing.T) { taken = newPiped(t).start(nil).admitted(n) })
		return taken
	})
	testenv.Ceiling(t, "One user's requests in a second after that, by default", 100, func(t *testing.T, n int) (taken int) {
		synctest.Test(t, func(t *testing.T) {
			p := newPiped(t).start(nil)
			p.admitted(3 * n)
			time.Sleep(time.Second)
			taken = p.admitted(n)
		})
		return taken
	})
	testenv.Edge(t, "One user's reads at once", 4, func(t *testing.T, n int) bool {
		return lastOf(t, n, "GET /v1/events")
	})
	testenv.Edge(t, "One user's pages at once", 32, func(t *testing.T, n int) bool { return lastOf(t, n, "GET /1s") })
}

func TestLimitsOfTheServersWaits(t *testing.T) {
	testenv.Wait(t, "Requests under way at SIGTERM", 15*time.Second, func(t *testing.T, d time.Duration) bool {
		p := newPiped(t).start(nil)
		time.AfterFunc(time.Second, p.stop)
		return p.taken(ask(p.dial(), 0, p.head(fmt.Sprint("GET /", time.Second+d), 0)), 0)
	})
	testenv.Wait(t, "Publishing, forwarding and projecting after that", 10*time.Second, func(t *testing.T, d time.Duration) (finished bool) {
		ctx, abort := context.WithCancel(t.Context())
		all := &tasks{windDown: func() {}, abort: abort}
		all.running.Go(func() { finished = sleep(ctx, d) })
		all.finish(nil)
		return finished
	})
	testenv.Wait(t, "A failed write in /healthz", 30*time.Second, func(t *testing.T, d time.Duration) bool {
		p := newPiped(t).start(nil)
		p.recordWrite(false)
		time.Sleep(d)
		return !p.taken(ask(p.dial(), 0, p.head("GET /healthz", 0)), http.StatusServiceUnavailable)
	})
}
