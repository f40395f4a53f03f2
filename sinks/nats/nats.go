// Package nats sends envelopes to a NATS JetStream stream, and reads them back.
//
// Each message is one envelope as JSON, on the subject that [Subject] gives. It
// is delivered at least once: the server drops a repeat only within the stream's
// duplicate window, so a reader must drop repeats too, and order a session by
// seq. Whoever may publish can write any envelope.
//
// The caller makes the connection, and so chooses how to authenticate.
package nats

import (
	"context"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/hookledger/hookledger/envelope"
	impl "github.com/hookledger/hookledger/internal/sinks/nats"
	"github.com/hookledger/hookledger/sinks"
)

var (
	// ErrNoStream says that no stream takes hookledger's subjects.
	ErrNoStream = impl.ErrNoStream
	// ErrFull says that the stream has reached a limit, and takes nothing until that is raised.
	ErrFull = impl.ErrFull
)

// Buckets is the number of buckets that sessions are spread over: 64. It never changes.
const Buckets = impl.Buckets

// Subject returns the subject of an envelope:
//
//	hookledger.v1.<bucket>.<agent>.<session>.<kind>
//
// The bucket is the 32-bit FNV-1a hash of the session id, modulo Buckets. In a
// token, any byte but a letter, digit or hyphen is _ and two hex digits, except
// that a kind's dot is a bare _. A token over 64 characters ends in a hash.
func Subject(e *envelope.HookEventEnvelope) string { return impl.Subject(e) }

// Options are a Stream's settings. The zero value is the default.
//
// The limits apply only if the stream has to be created: one that exists is
// never changed. A full stream refuses new messages, and erases no old ones.
type Options struct {
	// Name is the stream's. By default it is whichever stream takes the subjects,
	// and HOOKLEDGER for a new one.
	Name     string
	Replicas int           // 1 by default
	MaxAge   time.Duration // 0 for no limit
	MaxBytes int64         // 0 for no limit
	MaxMsgs  int64         // 0 for no limit
	// DuplicateWindow is how long the server remembers ids: 2 minutes by default.
	DuplicateWindow time.Duration

	// Rejected, which may be nil, is told of each message that a reader passes over
	// because it is no valid envelope. The error gives its place and the reason,
	// and no content.
	Rejected func(error)
}

// A Stream is hookledger's stream on one connection. It is a [sinks.Sink] and a
// [sinks.Source], and is safe for concurrent use.
type Stream struct{ impl *impl.Stream }

// New returns the stream on a connection, which stays the caller's to close.
// It sends nothing.
func New(conn *nats.Conn, o Options) (*Stream, error) {
	s, err := impl.New(conn, impl.Options{
		Name: o.Name, Replicas: o.Replicas, MaxAge: o.MaxAge, MaxBytes: o.MaxBytes, MaxMsgs: o.MaxMsgs,
		DuplicateWindow: o.DuplicateWindow, Rejected: o.Rejected,
	})
	if err != nil {
		return nil, err
	}
	return &Stream{s}, nil
}

// Ensure creates the stream unless there is one. Append does so by itself, so it
// is for setting a stream up for readers, or for users who may only publish.
func (s *Stream) Ensure(ctx context.Context) error { return s.impl.Ensure(ctx) }

// Append implements [sinks.Sink], and returns once the server has acknowledged
// every envelope. It creates the stream if there is none and it is allowed to.
// It refuses an envelope that is invalid, purged, or too large for the server.
func (s *Stream) Append(ctx context.Context, batch []envelope.HookEventEnvelope) ([]sinks.Result, error) {
	return s.impl.Append(ctx, batch)
}

// Since returns the cursor before the first message that the server stored at
// or after a time.
func Since(t time.Time) sinks.Cursor { return impl.Since(t) }

// Read implements [sinks.Source], and holds each message to the schema. It reads
// as far as the stream went when it began, and leaves no consumer behind. A
// cursor from a stream that has since been replaced is the start.
func (s *Stream) Read(ctx context.Context, from sinks.Cursor, deliver func([]envelope.HookEventEnvelope, sinks.Cursor) error) error {
	return s.impl.Read(ctx, from, deliver)
}

// A Consumer describes a durable pull consumer, which one reader uses at a time.
type Consumer struct {
	// Name is its name on the server: up to 128 letters, digits, - and _.
	Name string
	// With Partitions above 1 it takes only the buckets that equal Partition,
	// modulo Partitions, and all purge events.
	Partition, Partitions int
	// UntilIdle ends Consume once there is nothing left to take.
	UntilIdle bool
	// Notice, which may be nil, is told of what Consume gets over by itself: an
	// outage, a stream that was replaced, messages that expired unread.
	Notice func(error)
}

// Consume is Read through a durable consumer, and goes on until ctx ends, through
// any outage. It acknowledges a batch once deliver has returned for it. A message
// that is no valid envelope goes to the subject hookledger.dead.<consumer>, with
// the reason in its Hookledger-Reason header.
//
// The cursor is what counts: store it with the batch. Wherever the server's
// consumer disagrees with it, as after a crash, the consumer is made again. So
// messages come in the stream's order, and none waits to be redelivered.
func (s *Stream) Consume(ctx context.Context, c Consumer, from sinks.Cursor, deliver func([]envelope.HookEventEnvelope, sinks.Cursor) error) error {
	return s.impl.Consume(ctx, impl.Consumer(c), from, deliver)
}
