// Package otlp is a sink that sends turns and tool calls to an OpenTelemetry
// collector, as spans under the GenAI conventions, in OTLP's JSON over HTTP.
//
// A session is one trace, with the ids that its envelopes carry. A span is sent
// with the event that ends it, and its start is looked up among the session's
// earlier events: in Options.History, or else among those that this Sink has
// been given. With neither, a tool call is as long as its duration_ms says, and
// a turn has no length.
//
// Delivery is at least once, and a span that is sent again has the same ids. A
// span cannot be amended, so revisions send nothing.
package otlp

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/httpx"
	"github.com/hookledger/hookledger/sinks"
	"github.com/hookledger/hookledger/taxonomy"
)

// maxRemembered is how many sessions' unfinished spans a Sink keeps in memory.
const maxRemembered = 10_000

// Options say how to reach the collector, and what to tell it. The zero value
// sends no credentials and no content.
type Options struct {
	// Token is sent as a bearer token.
	Token string
	// Header is added to every request. Its values are treated as secrets.
	Header http.Header
	// TLS defaults to the system's roots and no client certificate.
	TLS *tls.Config
	// Insecure lets credentials go to another machine over plain HTTP, where
	// anyone on the way can read them.
	Insecure bool

	// Content adds prompts, replies, tool arguments, results and error messages.
	Content bool
	// History, which may be nil, visits one session's events in order, as
	// jsonl.Ledger.Events does, and returns any error of visit's. It lets a span
	// start in one run of a program and end in another. Spans are made from first
	// revisions, so give those where you have them.
	History func(ctx context.Context, agent, session string, visit func(*envelope.HookEventEnvelope) error) error
}

// A Sink sends to one collector. It is safe for concurrent use.
type Sink struct {
	client  *httpx.Client
	options Options

	mu sync.Mutex
	// remembered holds, for sessions that History does not know, the events that
	// later spans may need.
	remembered map[sessionName][]*event
}

type (
	event       = envelope.HookEventEnvelope
	sessionName struct{ agent, id string }
)

// New returns the sink for a collector's http or https URL, to which it adds
// /v1/traces unless the path ends in /traces. It does not connect.
func New(url string, options Options) (*Sink, error) {
	u, err := httpx.ParseURL(url)
	if err != nil {
		return nil, err
	}
	if !strings.HasSuffix(u.Path, "/traces") {
		u = u.JoinPath("v1", "traces")
	}
	client, err := httpx.New(u, "application/json", httpx.Options{
		Token: options.Token, Header: options.Header, TLS: options.TLS, Insecure: options.Insecure,
	})
	if err != nil {
		return nil, err
	}
	return &Sink{client: client, options: options, remembered: map[sessionName][]*event{}}, nil
}

// Close drops the sink's idle connections.
func (s *Sink) Close() error {
	s.client.Close()
	return nil
}

// Append implements sinks.Sink. An event that ends no span is stored by doing nothing.
func (s *Sink) Append(ctx context.Context, batch []envelope.HookEventEnvelope) ([]sinks.Result, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	results, sessions := make([]sinks.Result, len(batch)), map[sessionName][]*event{}
	for i := range batch {
		e := &batch[i]
		if err := e.Validate(); err != nil {
			results[i] = sinks.Result{Outcome: sinks.Refused, Reason: err}
			continue
		}
		results[i].Outcome = sinks.Stored
		if e.Revision == 0 && !e.Purged && e.Agent != taxonomy.Product {
			name := sessionName{e.Agent, e.SessionID}
			sessions[name] = append(sessions[name], e)
		}
	}

	ended, unfinished := map[*event][]*span{}, map[sessionName][]*event{}
	for name, events := range sessions {
		needed, err := s.trace(ctx, name, events, ended)
		if err != nil {
			return nil, fmt.Errorf("read the session's earlier events: %w", err)
		}
		unfinished[name] = needed
	}
	var items []sinks.Item
	for i := range batch {
		if spans := ended[&batch[i]]; len(spans) > 0 {
			// A copy without content must not get it back from History.
			encoded, err := json.Marshal(export(&batch[i], spans, s.options.Content && !batch[i].Partial))
			if err != nil {
				return nil, err
			}
			items = append(items, sinks.Item{Bytes: encoded, Result: &results[i]})
		}
	}
	if err := sinks.DeliverInRequests(ctx, items, s.send); err != nil {
		return nil, err
	}
	s.remember(unfinished) // only now, so that a batch that is sent again gives the same spans
	return results, nil
}

// trace adds to ended the spans that each of a session's events ends. It returns
// what has to be remembered.
func (s *Sink) trace(ctx context.Context, name sessionName, events []*event, ended map[*event][]*span) ([]*event, error) {
	inBatch := make(map[string]*event, len(events))
	for _, e := range events {
		if first := inBatch[e.IdempotencyKey]; first == nil || first.Partial {
			inBatch[e.IdempotencyKey] = e
		}
	}
	t := newTracer()
	take := func(e *event) error {
		if sent := inBatch[e.IdempotencyKey]; sent != nil {
			ended[sent] = append(ended[sent], t.take(sent)...)
			delete(inBatch, e.IdempotencyKey)
		} else if len(inBatch) > 0 {
			t.take(new(*e))
		}
		if len(inBatch) == 0 {
			return errEnough
		}
		return nil
	}
	if s.options.History != nil {
		err := s.options.History(ctx, name.agent, name.id, take)
		if errors.Is(err, errEnough) {
			return nil, nil
		}
		if err != nil {
			return nil, err
		}
	}
	for _, e := range append(s.remembered[name], events...) {
		_ = take(e) // after errEnough it does nothing
	}
	return t.unfinished(s.options.Content), nil
}

var errEnough = errors.New("every event of the batch has been seen")

func (s *Sink) remember(unfinished map[sessionName][]*event) {
	for name, events := range unfinished {
		s.remembered[name] = events
		if len(events) == 0 {
			delete(s.remembered, name)
		}
	}
	for name := range s.remembered {
		if len(s.remembered) <= maxRemembered {
			break
		}
		if _, active := unfinished[name]; !active {
			delete(s.remembered, name)
		}
	}
}

func (s *Sink) send(ctx context.Context, items []sinks.Item) (rejectErr, err error) {
	body := []byte(`{"resourceSpans":[`)
	for _, item := range items {
		body = append(append(body, item.Bytes...), ',')
	}
	answer, err := s.client.Post(ctx, append(body[:len(body)-1], "]}"...))
	switch {
	case err != nil:
		return nil, err
	case answer.OK():
		s.readPartialSuccess(answer.Body, items)
		return nil, nil
	case answer.Status == http.StatusRequestEntityTooLarge,
		// A 400 that is not JSON is not from a collector: a TLS port says that to plain HTTP.
		answer.Status == http.StatusBadRequest && answer.MediaType == "application/json":
		return s.client.Unexpected(answer), nil
	}
	return nil, s.client.Unexpected(answer)
}

// readPartialSuccess refuses the whole of a request from which the collector
// rejected spans: it does not say which, and OTLP forbids sending it again.
func (s *Sink) readPartialSuccess(body []byte, items []sinks.Item) {
	var response struct {
		PartialSuccess struct {
			RejectedSpans json.Number `json:"rejectedSpans"`
			ErrorMessage  string      `json:"errorMessage"`
		} `json:"partialSuccess"`
	}
	_ = json.Unmarshal(body, &response) // a success may have any body
	if rejected, _ := response.PartialSuccess.RejectedSpans.Int64(); rejected > 0 {
		message := s.client.Quote(response.PartialSuccess.ErrorMessage)
		reason := fmt.Errorf("the collector rejected %d of the spans that went with this event: %s", rejected, message)
		for _, item := range items {
			*item.Result = sinks.Result{Outcome: sinks.Refused, Reason: reason}
		}
	}
}
