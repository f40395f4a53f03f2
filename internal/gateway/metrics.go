package gateway

import (
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// metrics are one gateway's. No label comes from a request, so their number is bounded.
type metrics struct {
	handler  http.Handler
	streamUp func() bool

	vetoes, published, unpublished, consumed prometheus.Counter

	requests, events, failures *prometheus.CounterVec
	durations                  *prometheus.HistogramVec
	caughtUp                   *prometheus.GaugeVec
}

func newMetrics() *metrics {
	registry := prometheus.NewRegistry()
	factory := promauto.With(prometheus.WrapRegistererWithPrefix("hookledger_", registry))
	counter := func(name, help string) prometheus.Counter {
		return factory.NewCounter(prometheus.CounterOpts{Name: name, Help: help})
	}
	counterBy := func(name, help string, labels ...string) *prometheus.CounterVec {
		return factory.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	m := &metrics{
		handler:     promhttp.HandlerFor(registry, promhttp.HandlerOpts{}),
		vetoes:      counter("vetoes_total", "Tool calls that the gateway denied."),
		published:   counter("stream_published_total", "Events that the gateway passed on to the stream."),
		unpublished: counter("stream_refused_total", "Events that the stream would never take."),
		consumed:    counter("stream_consumed_total", "Events from the stream that were new to the ledger."),
		requests:    counterBy("requests_total", "HTTP requests, by route and status.", "route", "code"),
		events:      counterBy("events_total", "Events sent to the gateway, by what became of them.", "outcome"),
		failures:    counterBy("task_failures_total", "Rounds of a background task that failed.", "task"),
		durations: factory.NewHistogramVec(prometheus.HistogramOpts{
			Name:    "request_duration_seconds",
			Help:    "The time from a request's headers to its answer.",
			Buckets: []float64{.001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 10},
		}, []string{"route"}),
		caughtUp: factory.NewGaugeVec(prometheus.GaugeOpts{
			Name: "task_caught_up_timestamp_seconds",
			Help: "The task has dealt with all that the ledger held at this time.",
		}, []string{"task"}),
	}
	factory.NewGaugeFunc(prometheus.GaugeOpts{Name: "stream_up", Help: "1 while NATS is connected."}, func() float64 {
		if m.streamUp() {
			return 1
		}
		return 0
	})
	return m
}

func (m *metrics) request(route string, status int, took time.Duration) {
	m.requests.WithLabelValues(route, strconv.Itoa(status)).Inc()
	m.durations.WithLabelValues(route).Observe(took.Seconds())
}

func (m *metrics) event(outcome string) { m.events.WithLabelValues(outcome).Inc() }

// round notes how one round of a background task went.
func (m *metrics) round(task string, began time.Time, ok bool) {
	// The series starts at zero, so that the first failure shows as an increase.
	failures := m.failures.WithLabelValues(task)
	if ok {
		m.caughtUp.WithLabelValues(task).Set(float64(began.Unix()))
	} else {
		failures.Inc()
	}
}

func (g *gateway) writeMetrics(w http.ResponseWriter, r *http.Request, _ *Token) error {
	g.metrics.handler.ServeHTTP(w, r)
	return nil
}
