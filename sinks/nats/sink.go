package nats

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/sinks"
)

const (
	// maxInFlight is the most messages that one Append has unacknowledged.
	maxInFlight = 4096
	// stallTimeout is how long the server may go without acknowledging any of them.
	stallTimeout = 8 * time.Second
)

// The server's codes for a message that it does not take.
const (
	codeNotStored       jetstream.ErrorCode = 10077
	codeMessageTooLarge jetstream.ErrorCode = 10054
	codeHeaderTooLarge  jetstream.ErrorCode = 10097
)

// Append implements sinks.Sink, and returns once the server has acknowledged
// every envelope. It creates the stream if there is none and it is allowed to.
// It refuses an envelope that is invalid, purged, or too large for the server.
func (s *Stream) Append(ctx context.Context, batch []envelope.HookEventEnvelope) ([]sinks.Result, error) {
	return s.send(ctx, len(batch), func(i int) (*envelope.HookEventEnvelope, []byte) { return &batch[i], nil })
}

// AppendEncoded is Append for envelopes that need not be encoded again.
func (s *Stream) AppendEncoded(ctx context.Context, batch []sinks.Encoded) ([]sinks.Result, error) {
	return s.send(ctx, len(batch), func(i int) (*envelope.HookEventEnvelope, []byte) { return &batch[i].Head, batch[i].JSON })
}

// An outgoing returns one item of a batch: the whole envelope, or its head and its JSON.
type outgoing func(i int) (*envelope.HookEventEnvelope, []byte)

func (s *Stream) send(ctx context.Context, n int, batch outgoing) ([]sinks.Result, error) {
	if err := ctx.Err(); err != nil || n == 0 {
		return nil, err
	}
	s.mu.Lock()
	checked := s.checked
	s.mu.Unlock()
	if !checked {
		// A user who may only publish cannot ask, and need not.
		if err := s.Ensure(ctx); errors.Is(err, ErrNoStream) || err != nil && !isDenied(err) {
			return nil, err
		}
	}
	results := make([]sinks.Result, n)
	var err error
	for at := 0; at < n && err == nil; at += maxInFlight {
		err = s.publish(ctx, batch, at, results[at:min(at+maxInFlight, n)])
	}
	s.mu.Lock()
	s.checked = err == nil
	s.mu.Unlock()
	if errors.Is(err, jetstream.ErrNoStreamResponse) {
		return nil, fmt.Errorf("%w at present", ErrNoStream)
	}
	if err != nil {
		return nil, err
	}
	return results, nil
}

// publish sends one envelope for each result, from the index first on.
func (s *Stream) publish(ctx context.Context, batch outgoing, first int, results []sinks.Result) error {
	ctx, stop := s.watchPermissions(ctx)
	defer stop()
	acks := make([]jetstream.PubAckFuture, len(results))
	var buffer []byte
	for i := range results {
		e, body := batch(first + i)
		err := e.Validate()
		if err == nil && e.Purged {
			err = errPurged
		} else if err == nil && body == nil {
			// The client copies the body at once, and with no retries never reads it again.
			buffer, err = e.AppendJSON(buffer[:0])
			body = buffer
		}
		if err == nil {
			acks[i], err = s.js.PublishMsgAsync(s.message(e, body), noRetries...)
			if errors.Is(err, nats.ErrMaxPayload) {
				err = fmt.Errorf("its %d bytes and headers exceed the server's max_payload of %d", len(body), s.conn.MaxPayload())
			} else if err != nil {
				return explainOutage(err)
			}
		}
		if err != nil {
			results[i] = sinks.Result{Outcome: sinks.Refused, Reason: err}
		}
	}
	return s.await(ctx, acks, results)
}

// noRetries keeps the client from sending single messages again, out of order.
var noRetries = []jetstream.PublishOpt{jetstream.WithRetryAttempts(0)}

// echoHeader holds Options.NoEcho.
const echoHeader = "Hookledger-Sender"

// IsFrom reports whether a message was sent with an Options.NoEcho that is not empty.
func IsFrom(m jetstream.Msg, noEcho string) bool {
	return noEcho != "" && m.Headers().Get(echoHeader) == noEcho
}

func (s *Stream) message(e *envelope.HookEventEnvelope, body []byte) *nats.Msg {
	header := nats.Header{jetstream.MsgIDHeader: {messageID(e)}}
	if parent := traceparent(&e.Trace); parent != "" {
		header["traceparent"] = []string{parent}
	}
	if s.options.NoEcho != "" {
		header[echoHeader] = []string{s.options.NoEcho}
	}
	return &nats.Msg{Subject: Subject(e), Header: header, Data: body}
}

// await fills in the result for each acknowledgement that is not nil.
func (s *Stream) await(ctx context.Context, acks []jetstream.PubAckFuture, results []sinks.Result) error {
	stall := time.NewTicker(stallTimeout / 4)
	defer stall.Stop()
	for i, stalledAt, ticks := 0, -1, 0; i < len(acks); {
		if acks[i] == nil {
			i++
			continue
		}
		select {
		case ack := <-acks[i].Ok():
			results[i].Outcome = sinks.Stored
			if ack.Duplicate {
				results[i].Outcome = sinks.Duplicate
			}
			i++
		case err := <-acks[i].Err():
			api, ok := errors.AsType[*jetstream.APIError](err)
			tooLarge := ok && (api.ErrorCode == codeMessageTooLarge || api.ErrorCode == codeHeaderTooLarge)
			if !tooLarge {
				return explainOutage(err)
			}
			results[i] = sinks.Result{Outcome: sinks.Refused, Reason: errors.New(api.Description)}
			i++
		case <-stall.C:
			ticks++
			if stalledAt != i {
				stalledAt, ticks = i, 1
			} else if ticks == 4 {
				s.js.CleanupPublisher() // or the client would wait for these for ever
				return fmt.Errorf("the server acknowledged nothing for %v", stallTimeout)
			}
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return nil
}

// explainOutage puts the client's and the server's words more plainly.
func explainOutage(err error) error {
	if api, ok := errors.AsType[*jetstream.APIError](err); ok {
		if api.ErrorCode == codeNotStored && strings.Contains(api.Description, "maximum") {
			return fmt.Errorf("%w (%s); raise its limits on the server", ErrFull, api.Description)
		}
		return errors.New(api.Description)
	}
	if errors.Is(err, nats.ErrReconnectBufExceeded) {
		return nats.ErrDisconnected
	}
	return err
}
