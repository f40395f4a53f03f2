package http_test

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/sinks"
	httpsink "github.com/hookledger/hookledger/sinks/http"
	"github.com/hookledger/hookledger/sinks/jsonl"
	"github.com/hookledger/hookledger/sinks/sinktest"
)

const token = "made-up-token"

func receive(t *testing.T, handle func(w http.ResponseWriter, r *http.Request, body []byte)) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, err := io.ReadAll(r.Body); err == nil {
			handle(w, r, body)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func open(t *testing.T, url string, options httpsink.Options) *httpsink.Sink {
	t.Helper()
	sink, err := httpsink.New(url, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = sink.Close() })
	return sink
}

func samples(n int) (batch []envelope.HookEventEnvelope) {
	for i := range n {
		batch = append(batch, sinktest.Sample("s", i+1))
	}
	return batch
}

func outcomes(results []sinks.Result) (all []sinks.Outcome) {
	for _, r := range results {
		all = append(all, r.Outcome)
	}
	return all
}

func TestSuiteAgainstAPlainReceiver(t *testing.T) {
	sinktest.Run(t, func(t *testing.T) sinktest.Backend {
		var mu sync.Mutex
		path := filepath.Join(t.TempDir(), "received.jsonl")
		url := receive(t, func(w http.ResponseWriter, r *http.Request, body []byte) {
			mu.Lock()
			defer mu.Unlock()
			if len(body) > 1<<20 || bytes.Count(body, []byte("\n")) > 1000 || r.Header.Get("Content-Type") != "application/x-ndjson" {
				t.Errorf("a request of %d bytes of %s", len(body), r.Header.Get("Content-Type"))
			}
			if err := fsx.AppendLines(path, body); err != nil {
				t.Error(err)
			}
			w.WriteHeader(http.StatusAccepted)
			fmt.Fprint(w, `{"results":"not ours"}`)
		})
		return sinktest.Backend{Sink: open(t, url, httpsink.Options{}), Source: jsonl.NewFile(path, jsonl.FileOptions{Damaged: func(p error) { t.Error(p) }})}
	})
}

func TestOnlyTheEventsAtFaultAreRefused(t *testing.T) {
	for _, status := range []int{http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity} {
		var taken atomic.Int64
		url := receive(t, func(w http.ResponseWriter, _ *http.Request, body []byte) {
			if bytes.Contains(body, []byte("prompt 3")) {
				w.WriteHeader(status)
				return
			}
			taken.Add(int64(bytes.Count(body, []byte("\n"))))
		})
		results, err := open(t, url, httpsink.Options{}).Append(t.Context(), samples(5))
		want := []sinks.Outcome{sinks.Stored, sinks.Stored, sinks.Refused, sinks.Stored, sinks.Stored}
		if err != nil || !slices.Equal(outcomes(results), want) || taken.Load() != 4 {
			t.Errorf("%d: Append = %v, %v, and the receiver took %d", status, results, err, taken.Load())
		}
	}
}

func TestAReceiptAnswersForEachEvent(t *testing.T) {
	url := receive(t, func(w http.ResponseWriter, _ *http.Request, _ []byte) {
		w.Header().Set("Content-Type", httpsink.ReceiptMediaType)
		w.WriteHeader(http.StatusUnprocessableEntity)
		fmt.Fprint(w, `{"results":[{"outcome":"stored"},{"outcome":"duplicate"},{"outcome":"excluded"},{"outcome":"refused","reason":"no\u001b[2J"}]}`)
	})
	sink := open(t, url, httpsink.Options{})
	results, err := sink.Append(t.Context(), samples(4))
	if want := []sinks.Outcome{sinks.Stored, sinks.Duplicate, sinks.Stored, sinks.Refused}; err != nil || !slices.Equal(outcomes(results), want) {
		t.Fatalf("Append = %v, %v", results, err)
	}
	if reason := results[3].Reason.Error(); !strings.Contains(reason, "says: no") || strings.Contains(reason, "\x1b") {
		t.Errorf("reason = %q", reason)
	}
	if _, err := sink.Append(t.Context(), samples(3)); err == nil {
		t.Error("a receipt for another batch was believed")
	}
}

func TestABusyReceiverIsAskedAgain(t *testing.T) {
	for _, c := range []struct {
		retryAfter     string
		busy, requests int64
		ok             bool
	}{{"0", 2, 3, true}, {"", 1, 2, true}, {"0", 9, 4, false}, {"3600", 9, 1, false}} {
		var requests atomic.Int64
		url := receive(t, func(w http.ResponseWriter, _ *http.Request, _ []byte) {
			if requests.Add(1) <= c.busy {
				w.Header().Set("Retry-After", c.retryAfter)
				w.WriteHeader(http.StatusTooManyRequests)
			}
		})
		if _, err := open(t, url, httpsink.Options{}).Append(t.Context(), samples(1)); (err == nil) != c.ok || requests.Load() != c.requests {
			t.Errorf("%+v: %v after %d requests", c, err, requests.Load())
		}
	}
}

func TestNoRedirectIsFollowed(t *testing.T) {
	other := receive(t, func(http.ResponseWriter, *http.Request, []byte) { t.Error("the other receiver was called") })
	for _, status := range []int{http.StatusFound, http.StatusTemporaryRedirect} {
		url := receive(t, func(w http.ResponseWriter, r *http.Request, _ []byte) { http.Redirect(w, r, other, status) })
		if _, err := open(t, url, httpsink.Options{Token: token}).Append(t.Context(), samples(1)); err == nil || !strings.Contains(err.Error(), "final URL") {
			t.Errorf("%d: %v", status, err)
		}
	}
}

func TestNoErrorHoldsACredential(t *testing.T) {
	echo := receive(t, func(w http.ResponseWriter, r *http.Request, _ []byte) {
		if r.Header.Get("Authorization") != "Bearer "+token || r.Header.Get("X-Key") != "made-up-key" {
			t.Errorf("headers = %v", r.Header)
		}
		http.Error(w, fmt.Sprint("unknown: ", r.Header.Get("Authorization"), " ", r.Header.Get("X-Key"), " ", r.URL.RawQuery), http.StatusUnauthorized)
	})
	hangUp := receive(t, func(http.ResponseWriter, *http.Request, []byte) { panic(http.ErrAbortHandler) })
	options := httpsink.Options{Token: token, Header: http.Header{"x-key": {"made-up-key"}}}
	for _, url := range []string{echo, hangUp} {
		url = strings.Replace(url, "//", "//dev:made-up-password@", 1) + "/made-up-path?key=made-up-query"
		if _, err := open(t, url, options).Append(t.Context(), samples(1)); err == nil || strings.Contains(err.Error(), "made-up") {
			t.Errorf("Append: %v", err)
		}
	}
}

// New does not connect, so these hosts are never reached.
func TestNewRefusesWhatCannotBeSafe(t *testing.T) {
	for _, c := range []struct {
		url     string
		options httpsink.Options
		want    string
	}{
		{"http://team.invalid/", httpsink.Options{Token: token}, "unencrypted"},
		{"http://dev:made-up@team.invalid/", httpsink.Options{}, "unencrypted"},
		{"http://team.invalid/", httpsink.Options{Token: token, Insecure: true}, ""},
		{"http://team.invalid/", httpsink.Options{}, ""},
		{"https://team.invalid/", httpsink.Options{Token: token}, ""},
		{"http://[::1]:1/", httpsink.Options{Token: token}, ""},
		{"https://team.invalid/", httpsink.Options{Token: token + "\r\nX: y"}, "line break"},
		{"https://dev:made-up@team.invalid:port/", httpsink.Options{}, "must look like"},
		{"ftp://team.invalid/", httpsink.Options{}, "must look like"},
	} {
		_, err := httpsink.New(c.url, c.options)
		if got := fmt.Sprint(err); (err == nil) != (c.want == "") || !strings.Contains(got, c.want) || strings.Contains(got, "made-up") {
			t.Errorf("New(%s, %+v): %v", c.url, c.options, err)
		}
	}
}

func TestTheReceiversCertificateIsChecked(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	if _, err := open(t, server.URL, httpsink.Options{}).Append(t.Context(), samples(1)); err == nil {
		t.Error("an unknown certificate was trusted")
	}
	roots := x509.NewCertPool()
	roots.AddCert(server.Certificate())
	if _, err := open(t, server.URL, httpsink.Options{TLS: &tls.Config{RootCAs: roots}}).Append(t.Context(), samples(1)); err != nil {
		t.Error(err)
	}
}
