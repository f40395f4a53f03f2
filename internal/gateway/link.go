package gateway

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	natsgo "github.com/nats-io/nats.go"

	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/remote"
	"github.com/hookledger/hookledger/sinks/nats"
)

// A link is the way to the stream, embedded or outside. It connects whenever it
// is needed and has no connection, so the gateway can start while NATS is down.
type link struct {
	address string // it holds no secret
	options nats.Options
	dial    func() (*natsgo.Conn, error)
	stop    func()
	keeper  *keeper // nil for an outside stream

	mu      sync.Mutex
	current atomic.Pointer[connection]
}

type connection struct {
	*natsgo.Conn
	stream *nats.Stream
}

func (g *gateway) openLink(ctx context.Context, secure *tls.Config) (l *link, err error) {
	outside := &g.Serve.NATS
	l = &link{address: outside.URL.String(), stop: func() {}}
	l.options, err = remote.StreamOptions(&outside.Stream)
	if err != nil {
		return nil, err
	}
	// It is this run's alone, so a ledger that is restored gets the rest back.
	l.options.NoEcho = rand.Text()
	if l.address == "" {
		l.keeper, err = g.startKeeper(ctx, secure)
		if err != nil {
			return nil, err
		}
		l.address, l.dial, l.stop = "embedded", l.keeper.connect, l.keeper.close
	} else {
		opener := remote.Opener{Home: g.Home, Dir: g.Home.Dir}
		l.dial = func() (*natsgo.Conn, error) {
			return opener.Connect(&config.Sink{URL: outside.URL, Credentials: outside.Credentials})
		}
	}
	g.metrics.streamUp = func() bool { c := l.current.Load(); return c != nil && c.IsConnected() }

	// The stream has to be there for whoever connects first.
	c, err := l.connect()
	if err == nil {
		err = c.stream.Ensure(ctx)
	}
	switch {
	case err == nil && l.address != "embedded":
		g.Say("NATS is at " + l.address)
	case errors.Is(err, remote.ErrUnreachable), err != nil && c != nil && l.address != "embedded":
		g.Warn(fmt.Errorf("%s: %w; events wait in the ledger meanwhile", l.address, err))
	case err != nil:
		l.close()
		return nil, fmt.Errorf("NATS (%s): %w", l.address, err)
	}
	if l.keeper != nil {
		l.stop = l.keeper.lend(ctx)
	}
	return l, nil
}

func (l *link) connect() (*connection, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if c := l.current.Load(); c != nil && !c.IsClosed() {
		return c, nil
	}
	conn, err := l.dial()
	if err != nil {
		return nil, err
	}
	stream, err := nats.New(conn, l.options)
	if err != nil {
		conn.Close()
		return nil, err
	}
	l.current.Store(&connection{conn, stream})
	return l.current.Load(), nil
}

// round makes a task's round of something that uses the stream.
func (l *link) round(use func(context.Context, *link) error) func(context.Context) error {
	return func(ctx context.Context) error {
		if l.keeper == nil {
			return use(ctx, l)
		}
		return l.keeper.ignoreIfLent(func() error { return use(ctx, l) })
	}
}

func (l *link) close() {
	if c := l.current.Load(); c != nil {
		c.Close()
	}
	l.stop()
}
