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
	unreachedPatience = 700 * time.Millisecond
	reachedPatience   = 12 * time.Second
	// callLimit ends a call that a sink itself does not bound.
	callLimit = 45 * time.Second
	closeWait = time.Second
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
	to, err := bounded(ctx, func(ctx context.Context) (Endpoint, error) { return l.opener.Open(ctx, l.sink) })
	if err == nil {
		l.to, l.reached = &to, to.Stream != nil // other kinds open without a word to anyone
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
		results, err = bounded(ctx, send)
		if err == nil && len(results) != len(batch) {
			err = fmt.Errorf("it answered for %d of %d events", len(results), len(batch))
		}
		return err
	})
	l.reached = l.reached || err == nil
	return results, err
}

func (l *link) retry(ctx context.Context, try func() error) error {
	patience := unreachedPatience
	if l.reached {
		patience = reachedPatience
	}
	for began, pause := time.Now(), 100*time.Millisecond; ; pause = min(2*pause, 2*time.Second) {
		err := try()
		if err == nil || Lasting(err) || time.Since(began)+pause > patience {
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
	ctx, cancel := context.WithTimeout(context.Background(), closeWait)
	defer cancel()
	// Whatever counts was acknowledged before.
	_, _ = bounded(ctx, func(context.Context) (struct{}, error) { l.to.Close(); return struct{}{}, nil })
}

// bounded returns in time, with an error, even from a call that hangs or panics.
func bounded[T any](ctx context.Context, call func(context.Context) (T, error)) (T, error) {
	type answer struct {
		value T
		err   error
	}
	ctx, cancel := context.WithTimeoutCause(ctx, callLimit, fmt.Errorf("it did not answer in %v", callLimit))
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
