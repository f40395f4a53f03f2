package httpx

import (
	"context"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"testing"
	"time"

	"github.com/hookledger/hookledger/internal/testenv"
)

// delivered posts to a receiver in memory, and reports whether that took the body.
func delivered(t *testing.T, receive func(w http.ResponseWriter)) bool {
	pipes := testenv.NewPipes()
	server := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { receive(w) })}
	go func() { _ = server.Serve(pipes) }()
	defer func() { _ = server.Shutdown(t.Context()) }()
	c, err := New(&url.URL{Scheme: "http", Host: "localhost"}, "text/plain", Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	c.http.Transport.(*http.Transport).DialContext = func(context.Context, string, string) (net.Conn, error) { return pipes.Dial(), nil }
	answer, err := c.Post(t.Context(), nil)
	return err == nil && answer.OK()
}

// busy asks for a pause a number of times.
func busy(times, seconds int) func(http.ResponseWriter) {
	return func(w http.ResponseWriter) {
		times--
		if times >= 0 {
			w.Header().Set("Retry-After", strconv.Itoa(seconds))
			w.WriteHeader(http.StatusTooManyRequests)
		}
	}
}

func TestLimitsOfARequest(t *testing.T) {
	testenv.Wait(t, "A receiver's Retry-After", 10*time.Second, func(t *testing.T, d time.Duration) bool {
		return delivered(t, busy(1, int((d+time.Second-1)/time.Second)))
	})
	testenv.Edge(t, "Tries in a row at a receiver that is busy", 4, func(t *testing.T, n int) bool {
		return delivered(t, busy(n-1, 0))
	})
	testenv.Wait(t, "Waiting for a receiver to begin its answer", time.Minute, func(t *testing.T, d time.Duration) bool {
		return delivered(t, func(http.ResponseWriter) { time.Sleep(d) })
	})
	testenv.Wait(t, "One HTTP request", 2*time.Minute, func(t *testing.T, d time.Duration) bool {
		return delivered(t, func(w http.ResponseWriter) {
			w.(http.Flusher).Flush()
			time.Sleep(d)
		})
	})
}
