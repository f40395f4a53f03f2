package gateway

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"

	natsgo "github.com/nats-io/nats.go"

	"github.com/hookledger/hookledger/internal/embedded"
	"github.com/hookledger/hookledger/sinks/jsonl"
)

const (
	// purgePollInterval is how often the keeper looks for a purge that wants the store.
	purgePollInterval = 100 * time.Millisecond
	// reopenInterval is the pause after the store could not be opened again.
	reopenInterval = 5 * time.Second
)

// errLent ends a round that met the stream while a purge had it. It is no failure.
var errLent = errors.New("a purge is using the embedded stream")

// A keeper runs the embedded broker, and stops it for as long as a purge needs its store.
type keeper struct {
	*gateway
	store   embedded.Store
	secure  *tls.Config
	address string // to listen on, if any; once a port is chosen it stays
	waiting int    // purged messages that the last sweep left

	mu        sync.Mutex
	broker    *broker // nil while the store is lent
	conn      *natsgo.Conn
	release   func()
	timesLent int
	// covered picks what trusted purges name, which the ledger may never have had.
	covered jsonl.Selection
}

func (g *gateway) startKeeper(ctx context.Context, secure *tls.Config) (*keeper, error) {
	k := &keeper{gateway: g, store: embedded.Store{Home: g.Home.Dir, Ledger: g.Ledger}, secure: secure, address: g.Serve.NATSListen}
	if _, err := k.readPurges(ctx); err != nil {
		return nil, err
	}
	if err := k.open(ctx); err != nil {
		return nil, err
	}
	if k.address == "" {
		g.Say("NATS is embedded, with no port; --nats-listen opens one")
		return k, nil
	}
	listening := k.broker.server.Addr().String()
	host, _, _ := net.SplitHostPort(k.address) // checkAddresses has seen it
	_, port, _ := net.SplitHostPort(listening)
	k.address = net.JoinHostPort(host, port)

	scheme, audience := "nats", "tokens with the nats right"
	if secure != nil {
		scheme = "tls"
	}
	if g.tokens.Unused() {
		audience = "nobody until there is a token: hookledger token create USER --rights nats"
	}
	g.Say(fmt.Sprintf("NATS listening on %s://%s for %s", scheme, listening, audience))
	return k, nil
}

// readPurges brings covered up to date. It may carry out a purge, so open must not call it.
func (k *keeper) readPurges(ctx context.Context) (jsonl.Selection, error) {
	covers, err := k.purges.snapshot(ctx, k.settings().Trusted())
	k.mu.Lock()
	defer k.mu.Unlock()
	if err == nil {
		k.covered.Match = covers
	}
	return k.covered, err
}

// open waits for the store, and starts the broker on it.
func (k *keeper) open(ctx context.Context) error {
	k.mu.Lock()
	covered := k.covered
	k.mu.Unlock()
	var started *broker
	release, err := k.store.Open(ctx, covered, func() (err error) {
		started, err = k.startBroker(ctx, k.store.Dir(), k.address, k.secure)
		return err
	})
	k.mu.Lock()
	defer k.mu.Unlock()
	k.broker, k.release = started, release
	return err
}

// close stops the broker and lets go of the store. With the connection closed
// first, nothing that was read from the ledger before a purge is published after it.
func (k *keeper) close() {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.broker == nil {
		return
	}
	k.timesLent++
	k.conn.Close()
	k.broker.stop()
	k.release()
	k.broker = nil
}

func (k *keeper) connect() (conn *natsgo.Conn, err error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.broker == nil {
		return nil, errLent
	}
	k.conn, err = k.broker.connect()
	return k.conn, err
}

// lend gives the store to each purge that asks for it, until the returned function
// is called. That closes the keeper.
func (k *keeper) lend(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var lending sync.WaitGroup
	lending.Go(func() {
		for sleep(ctx, purgePollInterval) {
			if k.store.Wanted(ctx) {
				k.close()
				k.reopen(ctx)
			}
		}
	})
	return func() {
		cancel()
		lending.Wait()
		k.close()
	}
}

func (k *keeper) reopen(ctx context.Context) {
	for {
		err := k.open(ctx)
		if err == nil || ctx.Err() != nil {
			return
		}
		k.report(fmt.Errorf("%w; events wait in the ledger meanwhile", err))
		sleep(ctx, reopenInterval)
	}
}

// ignoreIfLent runs a round, and excuses a failure that a loan of the store may have caused.
func (k *keeper) ignoreIfLent(round func() error) error {
	timesLent := func() int {
		k.mu.Lock()
		defer k.mu.Unlock()
		return k.timesLent
	}
	before := timesLent()
	err := round()
	if err != nil && timesLent() != before {
		return errLent
	}
	return err
}

// sweep erases the purged events that were published to the stream again.
func (k *keeper) sweep(ctx context.Context, l *link) error {
	covered, err := k.readPurges(ctx)
	if err != nil {
		return err
	}
	c, err := l.connect()
	if err != nil {
		return err
	}
	before := k.waiting
	k.waiting, err = k.store.Sweep(ctx, c.Conn, covered, l.options.NoEcho)
	// Erase drops every connection, so it waits until the sender has finished.
	senderHasFinished := k.waiting > 0 && k.waiting == before
	if err == nil && senderHasFinished {
		_, err = k.store.Erase(ctx, covered)
	}
	return err
}
