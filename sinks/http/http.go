// Package http is a sink that posts batches of envelopes as JSON Lines.
//
// Any receiver will do: a 2xx answer means that it has the whole request safe.
// Delivery is at least once, so a receiver should drop repeats by idempotency
// key, revision and partial mark, as the gateway of "hookledger serve" does.
//
// A request holds up to 1,000 events and 1 MiB. One that gets 413 or 422 is
// halved until the events at fault stand alone, and those are refused. One that
// gets 429, 502, 503 or 504 is sent up to three more times. Any other answer is
// an error, and no redirect is followed.
package http

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"net/http"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/httpx"
	"github.com/hookledger/hookledger/sinks"
)

// Options say how to reach the receiver. The zero value sends no credentials.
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
}

// A Sink posts to one URL. It is safe for concurrent use.
type Sink struct{ client *httpx.Client }

// New returns the sink for an http or https URL. It does not connect.
func New(url string, options Options) (*Sink, error) {
	u, err := httpx.ParseURL(url)
	if err != nil {
		return nil, err
	}
	client, err := httpx.New(u, "application/x-ndjson", httpx.Options{
		Token: options.Token, Header: options.Header, TLS: options.TLS, Insecure: options.Insecure,
	})
	if err != nil {
		return nil, err
	}
	return &Sink{client}, nil
}

// Close drops the sink's idle connections.
func (s *Sink) Close() error {
	s.client.Close()
	return nil
}

// Append implements sinks.Sink.
func (s *Sink) Append(ctx context.Context, batch []envelope.HookEventEnvelope) ([]sinks.Result, error) {
	results, items := make([]sinks.Result, len(batch)), make([]sinks.Item, 0, len(batch))
	for i := range batch {
		line, err := batch[i].MarshalJSON()
		err = errors.Join(err, batch[i].Validate())
		if err != nil {
			results[i] = sinks.Result{Outcome: sinks.Refused, Reason: err}
			continue
		}
		results[i].Outcome = sinks.Stored
		items = append(items, sinks.Item{Bytes: append(line, '\n'), Result: &results[i]})
	}
	if err := sinks.DeliverInRequests(ctx, items, s.send); err != nil {
		return nil, err
	}
	return results, nil
}

func (s *Sink) send(ctx context.Context, items []sinks.Item) (rejectErr, err error) {
	var body []byte
	for _, item := range items {
		body = append(body, item.Bytes...)
	}
	answer, err := s.client.Post(ctx, body)
	switch {
	case err != nil:
		return nil, err
	case answer.MediaType == ReceiptMediaType && (answer.OK() || answer.Status == http.StatusUnprocessableEntity):
		return nil, s.readReceipt(answer.Body, items)
	case answer.OK():
		return nil, nil
	case answer.Status == http.StatusRequestEntityTooLarge, answer.Status == http.StatusUnprocessableEntity:
		return s.client.Unexpected(answer), nil
	}
	// That includes 400, which is also what a TLS port says to plain HTTP.
	return nil, s.client.Unexpected(answer)
}

func (s *Sink) readReceipt(body []byte, items []sinks.Item) error {
	var r Receipt
	if err := json.Unmarshal(body, &r); err != nil || len(r.Results) != len(items) {
		return errors.New("the gateway's receipt does not match the batch; check any proxy between this machine and the gateway")
	}
	for i, result := range r.Results {
		switch outcome := sinks.Outcome(result.Outcome); outcome {
		case sinks.Stored, Excluded: // either way, the gateway has what it wants
		case sinks.Duplicate:
			items[i].Result.Outcome = outcome
		default:
			reason := errors.New("the gateway says: " + s.client.Quote(result.Reason))
			*items[i].Result = sinks.Result{Outcome: sinks.Refused, Reason: reason}
		}
	}
	return nil
}
