package gateway

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/hookledger/hookledger/internal/textx"
)

// writeTimeout is how long a client may leave an answer unread.
const writeTimeout = 30 * time.Second

// A refusal is an error that is meant for the client. Any other is the server's
// own, and only its log gets the details.
type refusal struct {
	status  int
	message string
}

func (r refusal) Error() string { return r.message }

func refuse(status int, format string, args ...any) error {
	return refusal{status, fmt.Sprintf(format, args...)}
}

// answer makes a handler that counts its requests, and turns an error into one
// line of plain text, which no host takes for a hook's reply.
func (g *gateway) answer(route string, handle func(http.ResponseWriter, *http.Request) error) http.Handler {
	return http.HandlerFunc(func(plain http.ResponseWriter, r *http.Request) {
		w, began := &response{ResponseWriter: plain}, time.Now()
		defer func() { g.metrics.request(route, cmp.Or(w.status, http.StatusOK), time.Since(began)) }()
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		err := handle(w, r)
		if err == nil {
			return
		}
		refused, forClient := errors.AsType[refusal](err)
		if !forClient {
			refused = refusal{http.StatusServiceUnavailable, "the server cannot do that now; try again, or see its log"}
			if r.Context().Err() == nil && !w.broken {
				g.report(fmt.Errorf("%s: %w", route, err))
			}
		}
		if w.status != 0 {
			panic(http.ErrAbortHandler) // so that half an answer does not pass for a whole one
		}
		switch refused.status {
		case http.StatusUnauthorized:
			w.Header()["Www-Authenticate"] = []string{`Bearer realm="hookledger"`, `Basic realm="hookledger"`}
		case http.StatusTooManyRequests:
			w.Header().Set("Retry-After", "1")
		}
		w.Header().Set("Connection", "close") // or the answer would wait for the rest of the body
		http.Error(w, textx.OneLine(refused.message, 400), refused.status)
	})
}

// A response remembers its status, and gives each write a deadline.
type response struct {
	http.ResponseWriter
	status int
	broken bool // the client has gone
}

// Unwrap is for http.ResponseController.
func (w *response) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w *response) WriteHeader(status int) {
	w.status = status
	w.allowTime()
	w.ResponseWriter.WriteHeader(status)
}

func (w *response) Write(b []byte) (int, error) {
	w.status = cmp.Or(w.status, http.StatusOK)
	w.allowTime()
	n, err := w.ResponseWriter.Write(b)
	w.broken = err != nil
	return n, err
}

func (w *response) allowTime() {
	_ = http.NewResponseController(w.ResponseWriter).SetWriteDeadline(time.Now().Add(writeTimeout)) // the write fails too
}
