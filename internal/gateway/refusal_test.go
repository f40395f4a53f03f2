package gateway_test

import (
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/hookledger/hookledger/internal/testenv"
	"github.com/hookledger/hookledger/sinks/sinktest"
)

// begin sends the start of a request, and leaves the connection open.
func (s *server) begin(text string) net.Conn {
	s.t.Helper()
	conn, err := net.Dial("tcp", strings.TrimPrefix(s.url, "http://"))
	if err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(func() { _ = conn.Close() })
	fmt.Fprint(conn, text)
	return conn
}

func head(route, token string, headers ...string) string {
	return route + " HTTP/1.1\r\nHost: gateway\r\nAuthorization: Bearer " + token + "\r\n" + strings.Join(headers, "\r\n") + "\r\n\r\n"
}

// wantEnd requires the server to say something and hang up, with the client still waiting.
func (s *server) wantEnd(conn net.Conn, texts ...string) {
	s.t.Helper()
	_ = conn.SetReadDeadline(time.Now().Add(time.Minute)) // the read fails too
	got, err := io.ReadAll(conn)
	if timeout, ok := err.(net.Error); ok && timeout.Timeout() { //nolint:errorlint // it is not wrapped
		s.t.Errorf("the server kept the connection, after %q", got)
	}
	for _, text := range texts {
		if !strings.Contains(string(got), text) {
			s.t.Errorf("got %q, want %q in it", got, text)
		}
	}
}

func TestTokensAndRights(t *testing.T) {
	s := newServer(t, "")
	s.start()
	s.awaitLog("refuses everyone")
	s.want(s.ask(claude, "", prompt("early")), http.StatusUnauthorized, "there is no token")
	writer, reader, scraper, revoked := s.token("dev", "write"), s.token("lead", "read"), s.token("prometheus", "metrics"), s.token("gone", "write,read")
	s.want(s.ask(claude, revoked, prompt("kept")), http.StatusOK, "")
	s.Run("token", "revoke", "gone")

	for route, allowed := range map[string]string{claude: writer, batch: writer, "GET /v1/events": reader, "GET /metrics": reader + scraper} {
		body := map[string]string{claude: prompt("kept"), batch: lines(sinktest.Sample("s", 1))}[route]
		s.want(s.ask(route, "", body), http.StatusUnauthorized, "there is no token")
		s.want(s.ask(route, writer[:len(writer)-1], body), http.StatusUnauthorized, "not known here")
		s.want(s.ask(route, revoked, body), http.StatusUnauthorized, "was revoked")
		for _, token := range []string{writer, reader, scraper} {
			if strings.Contains(allowed, token) {
				s.want(s.ask(route, token, body), http.StatusOK, "")
			} else {
				s.want(s.ask(route, token, body), http.StatusForbidden, "the token lacks the")
			}
		}
	}
	basic := "Basic " + base64.StdEncoding.EncodeToString([]byte("anyone:"+writer))
	s.want(s.ask(claude, "", prompt("kept"), "Authorization", basic), http.StatusOK, "")
	s.want(s.ask(claude, "", prompt("forged"), "Authorization", basic, "Sec-Fetch-Site", "cross-site"), http.StatusForbidden, "another site")
	s.want(s.ask("POST /events", writer, ""), http.StatusNotFound, "POST /v1/events")
	s.want(s.ask("POST /v1/hooks/clod", writer, prompt("lost")), http.StatusNotFound, "one of claude")
	s.ask(claude, writer, shell("git reset --hard"))

	metrics := s.ask("GET /metrics", scraper, "").body
	for _, line := range []string{
		`hookledger_requests_total{code="401",route="read"} 3`, `hookledger_requests_total{code="403",route="read"} 2`, "hookledger_stream_up 1",
		`hookledger_events_total{outcome="stored"} 4`, "hookledger_vetoes_total 1", `hookledger_request_duration_seconds_bucket{route="read",le="+Inf"} 6`,
	} {
		if !strings.Contains(metrics, line+"\n") {
			t.Errorf("no %s in\n%s", line, metrics)
		}
	}
	format := regexp.MustCompile(`^(# (HELP|TYPE) \w+ .+|\w+(\{\w+="[^"]*"(,\w+="[^"]*")*\})? [0-9.e+-]+)\n$`)
	for line := range strings.Lines(metrics) {
		if !format.MatchString(line) {
			t.Errorf("Prometheus cannot read %q", line)
		}
	}
	s.stop()
	if len(s.Events()) != 4 {
		t.Errorf("the ledger has %s", lines(s.Events()...))
	}
}

func TestBadBodiesAreRefusedAndServingGoesOn(t *testing.T) {
	testenv.Slow(t)
	s := newServer(t, "[serve]\nmax_body_bytes = 600000")
	s.start()
	token := s.token("dev", "write")
	deep := `{"a":` + strings.Repeat("[", 200_000) + strings.Repeat("]", 200_000) + "}"
	s.want(s.ask(claude, token, deep), http.StatusBadRequest, "nested deeper than 512")
	s.want(s.ask(batch, token, deep), http.StatusUnprocessableEntity, "nested too deeply")
	s.want(s.ask(claude, token, "[1]"), http.StatusBadRequest, "not a JSON object")
	s.want(s.ask(batch, token, "x", "Content-Encoding", "gzip"), http.StatusUnsupportedMediaType, "compressed")
	for _, route := range []string{claude, batch} {
		// None of these bodies ever ends.
		s.wantEnd(s.begin(head(route, token, "Content-Length: 9000000000")), " 413 ", "larger than 600000 bytes")
		s.wantEnd(s.begin(head(route, "wrong", "Content-Length: 500000")), " 401 ")
		s.wantEnd(s.begin(head(route, token, "Transfer-Encoding: chunked")+"fffff\r\n"+strings.Repeat(" ", 600_001)), " 413 ")
	}
	s.want(s.ask(claude, token, prompt("fine")), http.StatusOK, "")
	s.stop()
	if len(s.Events()) != 1 {
		t.Errorf("the ledger has %s", lines(s.Events()...))
	}
}

func TestSlowRequestsAreEnded(t *testing.T) {
	testenv.Slow(t)
	s := newServer(t, "[serve]\nheader_timeout = \"2s\"\nbody_timeout = \"2s\"")
	s.start()
	token := s.token("dev", "write")
	silent, headless := s.begin(""), s.begin("POST /v1/events HTTP/1.1\r\nHost:")
	stalled := s.begin(head(batch, token, "Content-Length: 5000000") + strings.Repeat(" ", 4_000_000))
	trickle := s.begin(head(claude, token, "Content-Length: 100000"))
	go func() {
		for err := error(nil); err == nil; time.Sleep(100 * time.Millisecond) {
			_, err = trickle.Write([]byte(" "))
		}
	}()
	s.want(s.ask(claude, token, prompt("meanwhile")), http.StatusOK, "")
	s.wantEnd(trickle, " 408 ", "too slowly")
	s.wantEnd(stalled, " 408 ")
	s.wantEnd(silent)
	s.wantEnd(headless)
	s.want(s.ask(claude, token, prompt("afterwards")), http.StatusOK, "")
}

func TestOneUserCannotCrowdOutAnother(t *testing.T) {
	s := newServer(t, "[serve]\nrequests_per_second = 1")
	s.start()
	busy, other := s.token("busy", "write"), s.token("other", "write")
	a := s.ask(batch, busy, "")
	for i := 0; i < 1000 && a.status == http.StatusOK; i++ {
		a = s.ask(batch, busy, "")
	}
	s.want(a, http.StatusTooManyRequests, "a second")
	if a.header.Get("Retry-After") != "1" {
		t.Errorf("headers = %v", a.header)
	}
	s.want(s.ask(batch, other, ""), http.StatusOK, "")
	s.want(s.ask(claude, busy, shell("git reset --hard")), http.StatusOK, `"deny"`)
}

func TestOneUsersOpenRequestsAreBounded(t *testing.T) {
	s := newServer(t, "[serve]\nbody_timeout = \"10m\"")
	s.start()
	busy := s.token("busy", "write")
	for range 8 {
		s.awaitContinue(s.begin(head(batch, busy, "Content-Length: 10", "Expect: 100-continue")))
	}
	s.want(s.ask(batch, busy, ""), http.StatusTooManyRequests, "8 such requests in progress")
	s.want(s.ask(batch, s.token("other", "write"), ""), http.StatusOK, "")
}

// awaitContinue returns once the handler is waiting for the body.
func (s *server) awaitContinue(conn net.Conn) {
	s.t.Helper()
	const want = "HTTP/1.1 100 Continue\r\n\r\n"
	got := make([]byte, len(want))
	if _, err := io.ReadFull(conn, got); err != nil || string(got) != want {
		s.t.Fatalf("got %q, %v", got, err)
	}
}
