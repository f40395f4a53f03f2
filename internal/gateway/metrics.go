package gateway

import (
	"bytes"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// buckets are the upper bounds of a request's time, in seconds.
var buckets = [...]float64{.001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 10}

// metrics are written by hand, since Prometheus's client would slow the start of
// every command. No label comes from a request, so none needs escaping, and
// their number is bounded.
type metrics struct {
	vetoes, published, unpublished, consumed atomic.Int64
	streamUp                                 func() bool

	mu       sync.Mutex
	requests map[string]int64 // each of these by its labels
	events   map[string]int64
	failures map[string]int64
	caughtUp map[string]int64
	times    map[string]*histogram
}

type histogram struct {
	within [len(buckets)]int64
	count  int64
	sum    float64
}

func newMetrics() *metrics {
	return &metrics{
		requests: map[string]int64{}, events: map[string]int64{}, failures: map[string]int64{}, caughtUp: map[string]int64{},
		times: map[string]*histogram{},
	}
}

func (m *metrics) request(route string, status int, took time.Duration) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.requests[fmt.Sprintf(`{route=%q,code="%d"}`, route, status)]++
	h := m.times[route]
	if h == nil {
		h = new(histogram)
		m.times[route] = h
	}
	h.count, h.sum = h.count+1, h.sum+took.Seconds()
	for i, bound := range buckets {
		if took.Seconds() <= bound {
			h.within[i]++
		}
	}
}

func (m *metrics) event(outcome string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.events[`{outcome="`+outcome+`"}`]++
}

// round notes how one round of a background task went.
func (m *metrics) round(task string, began time.Time, ok bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	labels := `{task="` + task + `"}`
	if ok {
		m.caughtUp[labels] = began.Unix()
		m.failures[labels] += 0 // so that the first failure shows as an increase
	} else {
		m.failures[labels]++
	}
}

func (g *gateway) writeMetrics(w http.ResponseWriter, _ *http.Request, _ *Token) error {
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	_, err := w.Write(g.metrics.text())
	return err
}

// text returns the metrics in Prometheus's text format.
func (m *metrics) text() []byte {
	var (
		b  bytes.Buffer
		up int64
	)
	if m.streamUp() {
		up = 1
	}
	family := func(name, kind, help string, series map[string]int64) {
		fmt.Fprintf(&b, "# HELP hookledger_%s %s\n# TYPE hookledger_%[1]s %[3]s\n", name, help, kind)
		for _, labels := range slices.Sorted(maps.Keys(series)) {
			fmt.Fprintf(&b, "hookledger_%s%s %d\n", name, labels, series[labels])
		}
	}
	one := func(n int64) map[string]int64 { return map[string]int64{"": n} }

	m.mu.Lock()
	defer m.mu.Unlock()
	family("events_total", "counter", "Events sent to the gateway, by what became of them.", m.events)
	family("vetoes_total", "counter", "Tool calls that the gateway denied.", one(m.vetoes.Load()))
	family("stream_up", "gauge", "1 while NATS is connected.", one(up))
	family("stream_published_total", "counter", "Events that the gateway passed on to the stream.", one(m.published.Load()))
	family("stream_refused_total", "counter", "Events that the stream would never take.", one(m.unpublished.Load()))
	family("stream_consumed_total", "counter", "Events from the stream that were new to the ledger.", one(m.consumed.Load()))
	family("task_failures_total", "counter", "Rounds of a background task that failed.", m.failures)
	family("task_caught_up_timestamp_seconds", "gauge", "The task has dealt with all that the ledger held at this time.", m.caughtUp)
	family("requests_total", "counter", "HTTP requests, by route and status.", m.requests)
	family("request_duration_seconds", "histogram", "The time from a request's headers to its answer.", nil)
	for _, route := range slices.Sorted(maps.Keys(m.times)) {
		const name = "hookledger_request_duration_seconds"
		h := m.times[route]
		for i, bound := range buckets {
			fmt.Fprintf(&b, "%s_bucket{route=%q,le=\"%g\"} %d\n", name, route, bound, h.within[i])
		}
		fmt.Fprintf(&b, "%s_bucket{route=%q,le=\"+Inf\"} %d\n%[1]s_sum{route=%[2]q} %[4]g\n%[1]s_count{route=%[2]q} %[3]d\n", name, route, h.count, h.sum)
	}
	return b.Bytes()
}
