package gateway

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"os"
	"strconv"
	"sync"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/hookledger/hookledger/internal/base/fsx"
	"github.com/hookledger/hookledger/internal/gateway/token"
)

// recheckEvery is how long a connection can outlive its token.
const recheckEvery = 200 * time.Millisecond

// A broker is the embedded nats-server, and the keeper of its door.
type broker struct {
	server   *server.Server
	tokens   *token.Store
	consumer string // the gateway's own
	own      string // the secret of the gateway's own connection
	stop     func()

	mu      sync.Mutex
	secrets map[uint64]string // of each client that was let in
}

// startBroker starts a server with JetStream. It opens a port only for --nats-listen.
func (g *gateway) startBroker(ctx context.Context, secure *tls.Config) (*broker, error) {
	b := &broker{tokens: g.tokens, consumer: g.consumerName(), own: rand.Text(), secrets: map[uint64]string{}}
	options := &server.Options{
		ServerName: "hookledger", Host: "127.0.0.1", DontListen: true, NoSigs: true, CustomClientAuthentication: b,
		JetStream: true, StoreDir: g.Home.Path("data", "nats"),
		SyncInterval: time.Second, // in place of two minutes of acknowledged messages that a power cut could lose
	}
	if address := g.Serve.NATSListen; address != "" {
		host, port, _ := net.SplitHostPort(address) // checkAddresses has seen it
		number, _ := strconv.ParseUint(port, 10, 16)
		options.DontListen, options.Host, options.Port = false, cmp.Or(host, "0.0.0.0"), cmp.Or(int(number), server.RANDOM_PORT)
		options.TLSConfig, options.TLSTimeout, options.AuthTimeout = secure, g.headerTimeout.Seconds(), g.headerTimeout.Seconds()
	}
	if err := os.MkdirAll(options.StoreDir, fsx.DirMode); err != nil {
		return nil, err
	}
	if err := b.start(ctx, options, g.newLogWriter()); err != nil {
		return nil, fmt.Errorf("the embedded NATS server: %w", err)
	}
	scheme := map[bool]string{false: "nats", true: "tls"}[secure != nil]
	switch {
	case options.DontListen:
		g.Say("NATS is embedded, with no port; --nats-listen opens one")
	case g.tokens.Unused():
		g.Say(fmt.Sprintf("NATS listening on %s://%s for nobody until there is a token: hookledger token create USER --rights nats", scheme, b.server.Addr()))
	default:
		g.Say(fmt.Sprintf("NATS listening on %s://%s for tokens with the nats right", scheme, b.server.Addr()))
	}
	return b, nil
}

func (b *broker) start(ctx context.Context, options *server.Options, log io.Writer) (err error) {
	if b.server, err = server.NewServer(options); err != nil {
		return err
	}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	b.server.SetLogger(brokerLog{log, fail}, false, false)
	watching, cancel := context.WithCancel(context.WithoutCancel(ctx))
	b.stop = func() {
		cancel()
		b.server.Shutdown()
		b.server.WaitForShutdown()
	}
	b.server.Start()
	for ctx.Err() == nil && !b.server.ReadyForConnections(50*time.Millisecond) {
		continue // a large store takes its time
	}
	if ctx.Err() != nil {
		b.stop()
		return context.Cause(ctx)
	}
	go b.recheck(watching)
	return nil
}

func (b *broker) connect() (*nats.Conn, error) {
	return nats.Connect("", nats.InProcessServer(b.server), nats.Token(b.own), nats.Name("hookledger serve"), nats.Timeout(time.Minute),
		nats.MaxReconnects(-1), nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {})) // the default prints; calls fail instead
}

// admits reports whether a secret gets in now. The other rights do not: the
// stream stamps nothing, and cannot keep one client's replies from another.
func (b *broker) admits(secret string) bool {
	t, err := b.tokens.Check(secret)
	return err == nil && t.Has(token.NATS)
}

// Check implements server.Authentication.
func (b *broker) Check(client server.ClientAuthentication) bool {
	secret := cmp.Or(client.GetOpts().Token, client.GetOpts().Password)
	if subtle.ConstantTimeCompare([]byte(secret), []byte(b.own)) == 1 {
		return true
	}
	if !b.admits(secret) {
		return false
	}
	client.RegisterUser(&server.User{Permissions: b.permissions()})
	b.mu.Lock()
	defer b.mu.Unlock()
	b.secrets[client.GetID()] = secret
	return true
}

// permissions let a client publish and consume, and neither change a stream nor
// touch the gateway's consumer.
func (b *broker) permissions() *server.Permissions {
	return &server.Permissions{
		Publish: &server.SubjectPermission{
			Allow: []string{
				"hookledger.>", "$JS.API.INFO", "$JS.API.STREAM.NAMES", "$JS.API.STREAM.LIST", "$JS.API.STREAM.INFO.*",
				"$JS.API.STREAM.MSG.GET.*", "$JS.API.CONSUMER.>", "$JS.ACK.>", "$JS.FC.>",
			},
			Deny: []string{
				"$JS.API.CONSUMER.*.*." + b.consumer, "$JS.API.CONSUMER.*.*." + b.consumer + ".>",
				"$JS.API.CONSUMER.*.*.*." + b.consumer, "$JS.ACK.*." + b.consumer + ".>",
			},
		},
		Subscribe: &server.SubjectPermission{Allow: []string{"hookledger.>", "_INBOX.>"}},
	}
}

// recheck ends the connections that would no longer be let in.
func (b *broker) recheck(ctx context.Context) {
	for sleep(ctx, recheckEvery) {
		b.mu.Lock()
		var unwanted []uint64
		for id, secret := range b.secrets {
			if b.server.GetClient(id) == nil || !b.admits(secret) {
				unwanted = append(unwanted, id)
				delete(b.secrets, id)
			}
		}
		b.mu.Unlock()
		for _, id := range unwanted {
			_ = b.server.DisconnectClientByID(id) // it may have gone by itself
		}
	}
}

// A brokerLog passes on the embedded server's errors. Without one, a server that
// cannot start would say nothing.
type brokerLog struct {
	log  io.Writer
	fail func(error)
}

func (brokerLog) Noticef(string, ...any) {}
func (brokerLog) Warnf(string, ...any)   {}
func (brokerLog) Debugf(string, ...any)  {}
func (brokerLog) Tracef(string, ...any)  {}

func (l brokerLog) Errorf(format string, args ...any) {
	fmt.Fprintf(l.log, "nats: "+format, args...)
}

func (l brokerLog) Fatalf(format string, args ...any) {
	l.fail(fmt.Errorf("%s; check --nats-listen, and data/nats in the home", fmt.Sprintf(format, args...)))
}
