package remote

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/sinks"
)

const (
	// A sink that has not been reached is soon left to the next sync. One that has
	// is given time to get over a restart or an election.
	unreachedRetryTime = 700 * time.Millisecond
	reachedRetryTime   = 12 * time.Second
	// callTimeout ends a call that a sink itself does not bound.
	callTimeout  = 45 * time.Second
	closeTimeout = time.Second
)

// A link is the way to one sink. It connects when first used, and tries again
// after a failure, with growing pauses.
type link struct {
	opener *Opener
	sink   *config.Sink

	to      *Endpoint
	reached bool
}

// connect opens the sink, unless it is open.
func (l *link) connect(ctx context.Context) error {
	if l.to != nil {
		return nil
	}
	return l.retry(ctx, func() error { return l.open(ctx) })
}

// open makes one try.
func (l *link) open(ctx context.Context) error {
	to, err := callWithTimeout(ctx, func(ctx context.Context) (Endpoint, error) { return l.opener.Open(ctx, l.sink) })
	if err == nil {
		l.to, l.reached = &to, to.Stream != nil // other kinds do not connect when they are opened
	}
	return err
}

// append needs the link to be connected.
func (l *link) append(ctx context.Context, batch []sinks.Encoded) (results []sinks.Result, err error) {
	send := func(ctx context.Context) ([]sinks.Result, error) { return l.to.Stream.AppendEncoded(ctx, batch) }
	if l.to.Stream == nil {
		whole := make([]envelope.HookEventEnvelope, len(batch))
		for i := range batch {
			if err := decode(&batch[i]); err != nil {
				return nil, err
			}
			whole[i] = batch[i].Head
		}
		send = func(ctx context.Context) ([]sinks.Result, error) { return l.to.Append(ctx, whole) }
	}
	err = l.retry(ctx, func() (err error) {
		results, err = callWithTimeout(ctx, send)
		if err == nil && len(results) != len(batch) {
			err = fmt.Errorf("it answered for %d of %d events", len(results), len(batch))
		}
		return err
	})
	l.reached = l.reached || err == nil
	return results, err
}

func (l *link) retry(ctx context.Context, try func() error) error {
	retryTime := unreachedRetryTime
	if l.reached {
		retryTime = reachedRetryTime
	}
	for began, pause := time.Now(), 100*time.Millisecond; ; pause = min(2*pause, 2*time.Second) {
		err := try()
		if err == nil || isPermanent(err) || time.Since(began)+pause > retryTime {
			return Scrub(l.sink.URL, err)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause/2 + rand.N(pause/2)): // so that a team does not come back in step
		}
	}
}

func (l *link) close() {
	if l.to == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
	defer cancel()
	// Whatever counts was acknowledged before.
	_, _ = callWithTimeout(ctx, func(context.Context) (struct{}, error) { l.to.Close(); return struct{}{}, nil })
}

// callWithTimeout returns in time, with an error, even from a call that hangs or panics.
func callWithTimeout[T any](ctx context.Context, call func(context.Context) (T, error)) (T, error) {
	type answer struct {
		value T
		err   error
	}
	ctx, cancel := context.WithTimeoutCause(ctx, callTimeout, fmt.Errorf("it did not answer in %v", callTimeout))
	defer cancel()
	answers := make(chan answer, 1)
	go func() {
		var a answer
		defer func() {
			if p := recover(); p != nil {
				a.err = fmt.Errorf("it panicked: %v", p)
			}
			answers <- a
		}()
		a.value, a.err = call(ctx)
	}()
	select {
	case a := <-answers:
		return a.value, a.err
	case <-ctx.Done():
		return *new(T), context.Cause(ctx)
	}
}
