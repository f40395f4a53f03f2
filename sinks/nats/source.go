package nats

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/sinks"
)

// retryTimeout is how long a reader with UntilIdle retries without progress. It
// outlasts an election.
const retryTimeout = 30 * time.Second

// A Consumer describes a durable pull consumer, which one reader uses at a time.
type Consumer struct {
	// Name is its name on the server.
	Name string
	// With Partitions above 1 it takes only the buckets that equal Partition,
	// modulo Partitions, and all purge events.
	Partition, Partitions int
	// UntilIdle ends Consume once there is nothing left to take.
	UntilIdle bool
	// Notice, which may be nil, is told of what Consume recovers from by itself: an
	// outage, a stream that was replaced, messages that expired unread.
	Notice func(error)
}

// A position is what a cursor holds.
type position struct {
	stream string // its ID
	seq    uint64 // the last message that was delivered
	// consumer is when the durable consumer was made, and delivered how many
	// messages it had sent by then. If the server agrees, it can go on.
	consumer  int64
	delivered uint64
	since     int64 // with no stream, the time to start at
}

func (p position) cursor() sinks.Cursor {
	return sinks.Cursor(fmt.Sprintln(cmp.Or(p.stream, "-"), p.seq, p.consumer, p.delivered, p.since))
}

// positionOf reads a cursor. Any that is not one of ours is the start.
func positionOf(c sinks.Cursor) (p position) {
	if _, err := fmt.Sscan(string(c), &p.stream, &p.seq, &p.consumer, &p.delivered, &p.since); err != nil {
		return position{}
	}
	if p.stream == "-" {
		p.stream = ""
	}
	return p
}

// Since returns the cursor before the first message that the server stored at
// or after a time.
func Since(t time.Time) sinks.Cursor {
	if t.Unix() <= 0 {
		return ""
	}
	return position{since: t.UnixNano()}.cursor()
}

// StreamID returns the ID of the stream that a delivered cursor is a place in.
func StreamID(c sinks.Cursor) string { return positionOf(c).stream }

// Read implements sinks.Source, and holds each message to the schema. It reads
// as far as the stream went when it began, and leaves no consumer behind. A
// cursor from a stream that has since been replaced is the start.
func (s *Stream) Read(ctx context.Context, from sinks.Cursor, deliver func([]envelope.HookEventEnvelope, sinks.Cursor) error) error {
	return s.read(ctx, Consumer{UntilIdle: true}, from, deliver)
}

// Consume is Read through a durable consumer, and goes on until ctx ends, through
// any outage. It acknowledges a batch once deliver has returned for it. A message
// that is not a valid envelope goes to the subject hookledger.dead.<consumer>, with
// the reason in its Hookledger-Reason header.
//
// The cursor is what counts: store it with the batch. Wherever the server's
// consumer disagrees with it, as after a crash, the consumer is made again. So
// messages come in the stream's order, and none waits to be redelivered.
func (s *Stream) Consume(
	ctx context.Context, c Consumer, from sinks.Cursor, deliver func([]envelope.HookEventEnvelope, sinks.Cursor) error,
) error {
	if c.Name == "" || len(c.Name) > 128 || strings.Trim(strings.ToLower(c.Name), "abcdefghijklmnopqrstuvwxyz0123456789-_") != "" {
		return errors.New("a consumer's name takes 1 to 128 letters, digits, - and _")
	}
	if c.Partition < 0 || c.Partition > c.Partitions || c.Partitions > Buckets {
		return fmt.Errorf("there is no partition %d of %d; there can be up to %d", c.Partition, c.Partitions, Buckets)
	}
	return s.read(ctx, c, from, deliver)
}

// A permanentError is an error that retrying will not cure.
type permanentError struct{ error }

func (s *Stream) read(
	ctx context.Context, c Consumer, from sinks.Cursor, deliver func([]envelope.HookEventEnvelope, sinks.Cursor) error,
) error {
	if c.Notice == nil {
		c.Notice = func(error) {}
	}
	r := reader{Stream: s, Consumer: c, at: positionOf(from), deliver: deliver}
	const shortest, longest = 50 * time.Millisecond, 2 * time.Second
	var (
		failingSince time.Time
		pause        time.Duration
		lastNotice   string
	)
	for {
		before, began := r.at.seq, time.Now()
		err := r.pull(ctx)
		if permanent, ok := errors.AsType[permanentError](err); ok {
			return permanent.error
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		progressed := r.at.seq != before
		if !r.shouldRetry(err, progressed) {
			return err
		}
		ranLong := !c.UntilIdle && time.Since(began) > retryTimeout
		if failingSince.IsZero() || progressed || ranLong { // a new outage
			failingSince, pause, lastNotice = time.Now(), shortest, ""
		} else if c.UntilIdle && time.Since(failingSince) > retryTimeout {
			return err
		}
		err = explainOutage(err)
		if lastNotice != err.Error() {
			lastNotice = err.Error()
			c.Notice(fmt.Errorf("%w; trying again", err))
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
			pause = min(2*pause, longest)
		}
	}
}

// shouldRetry reports whether another pull may succeed after one that ended with err.
func (r *reader) shouldRetry(err error, progressed bool) bool {
	switch {
	case err == nil, r.conn.IsClosed():
		return false
	case isDenied(err) && !progressed: // after a batch, only its dead letters may have been denied
		return false
	case r.UntilIdle && errors.Is(err, ErrNoStream):
		return false
	}
	return true
}
