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
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	defaultStream = "HOOKLEDGER"
	// apiTimeout bounds a request to JetStream. A cluster that is electing a leader
	// drops requests, so asking again is better than waiting long.
	apiTimeout = 4 * time.Second
)

// ErrNoStream says that no stream takes hookledger's subjects.
var ErrNoStream = errors.New("no stream takes " + allSubjects)

// ErrFull says that the stream has reached a limit, and takes nothing until that is raised.
var ErrFull = errors.New("the stream is full")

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

	// NoEcho, if not empty, goes in a header of each message that is sent, and a
	// reader passes over the messages that have it, without the cost of decoding.
	// Give a random value to a process that keeps what it sends.
	NoEcho string
	// Rejected is told of each message that a reader passes over because it is no
	// valid envelope. The error gives its place and the reason, and no content.
	Rejected func(error)
}

// A Stream is hookledger's stream on one connection. It is a sinks.Sink and a
// sinks.Source, and is safe for concurrent use.
type Stream struct {
	conn    *nats.Conn
	js      jetstream.JetStream
	options Options

	mu      sync.Mutex
	name    string // once it is found
	checked bool   // Append need not look for the stream
}

// New returns the stream on a connection, which stays the caller's to close.
// It sends nothing.
func New(conn *nats.Conn, options Options) (*Stream, error) {
	// Append bounds what it has in flight, so the client need not.
	js, err := jetstream.New(conn, jetstream.WithDefaultTimeout(apiTimeout), jetstream.WithPublishAsyncMaxPending(1<<30))
	if options.Rejected == nil {
		options.Rejected = func(error) {}
	}
	return &Stream{conn: conn, js: js, options: options}, err
}

// Ensure creates the stream unless there is one. Append does so by itself.
func (s *Stream) Ensure(ctx context.Context) error {
	_, err := s.find(ctx)
	if !errors.Is(err, ErrNoStream) {
		return err
	}
	o := &s.options
	err = s.create(ctx, jetstream.StreamConfig{
		Name: cmp.Or(o.Name, defaultStream), Description: "hookledger events", Subjects: []string{allSubjects},
		Retention: jetstream.LimitsPolicy, Storage: jetstream.FileStorage, Discard: jetstream.DiscardNew,
		Replicas: o.Replicas, MaxAge: o.MaxAge, MaxBytes: o.MaxBytes, MaxMsgs: o.MaxMsgs, Duplicates: o.DuplicateWindow,
	})
	if err == nil {
		return nil
	}
	if _, findErr := s.find(ctx); findErr != nil {
		return fmt.Errorf("%w, and creating one failed: %w", ErrNoStream, err)
	}
	return nil // another machine created it first
}

func (s *Stream) create(ctx context.Context, config jetstream.StreamConfig) error {
	return s.request(ctx, func(ctx context.Context) error {
		_, err := s.js.CreateStream(ctx, config)
		return err
	})
}

// ID tells this stream from any other, and from an earlier one of its name,
// by whichever server or address it is reached.
func (s *Stream) ID(ctx context.Context) (string, error) {
	stream, err := s.find(ctx)
	if err != nil {
		return "", err
	}
	return streamID(stream.CachedInfo()), nil
}

func streamID(info *jetstream.StreamInfo) string {
	return fmt.Sprintf("%s@%d", info.Config.Name, info.Created.UnixNano())
}

// find returns the stream with its state as of now, or ErrNoStream.
func (s *Stream) find(ctx context.Context) (stream jetstream.Stream, err error) {
	s.mu.Lock()
	name := cmp.Or(s.options.Name, s.name)
	s.mu.Unlock()
	err = s.request(ctx, func(ctx context.Context) (err error) {
		if name == "" {
			name, err = s.js.StreamNameBySubject(ctx, allSubjects)
			if err != nil {
				return err
			}
		}
		stream, err = s.js.Stream(ctx, name)
		return err
	})
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		name, err = "", ErrNoStream
	}
	s.mu.Lock()
	s.name = name
	s.mu.Unlock()
	return stream, err
}

// request makes a call to JetStream's API, and explains the ways it can go unanswered.
func (s *Stream) request(ctx context.Context, call func(context.Context) error) error {
	bounded, cancel := context.WithTimeoutCause(ctx, apiTimeout, fmt.Errorf("JetStream did not answer in %v", apiTimeout))
	defer cancel()
	bounded, stop := s.watchPermissions(bounded)
	defer stop()
	switch err := call(bounded); {
	case err != nil && bounded.Err() != nil:
		return context.Cause(bounded)
	case errors.Is(err, nats.ErrNoResponders):
		return fmt.Errorf("%w; is the server running with -js", jetstream.ErrJetStreamNotEnabled)
	default:
		return err
	}
}

// watchPermissions returns a context that ends when the server denies this
// connection something. A denied request gets no reply, only an asynchronous error.
func (s *Stream) watchPermissions(ctx context.Context) (_ context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	before := s.conn.LastError()
	go func() {
		tick := time.NewTicker(50 * time.Millisecond)
		defer tick.Stop()
		for {
			select {
			case <-ctx.Done():
				return
			case <-tick.C:
				if err := s.conn.LastError(); isDenied(err) && !errors.Is(err, before) {
					cancel(fmt.Errorf("%w; have the server's operator allow this user that subject", err))
				}
			}
		}
	}()
	return ctx, func() { cancel(nil) }
}

func isDenied(err error) bool { return errors.Is(err, nats.ErrPermissionViolation) }
