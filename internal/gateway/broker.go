package gateway

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"crypto/tls"
	"fmt"
	"net"
	"strconv"
	"sync"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/hookledger/hookledger/internal/embedded"
)

// recheckInterval is how long a connection can outlive its token.
const recheckInterval = 200 * time.Millisecond

// A broker is the embedded nats-server, and authenticates its clients.
type broker struct {
	server   embedded.Server
	tokens   *TokenStore
	consumer string // the gateway's own
	own      string // the secret of the gateway's own connection
	stop     func()

	mu      sync.Mutex
	secrets map[uint64]string // of each client that was let in
}

// startBroker starts a server with JetStream. It opens a port only if given an address.
func (g *gateway) startBroker(ctx context.Context, dir, address string, secure *tls.Config) (*broker, error) {
	b := &broker{tokens: g.tokens, consumer: g.consumerName(), own: rand.Text(), secrets: map[uint64]string{}}
	options := embedded.Options(dir)
	options.CustomClientAuthentication = b
	if address != "" {
		host, port, _ := net.SplitHostPort(address) // checkAddresses has seen it
		number, _ := strconv.ParseUint(port, 10, 16)
		options.DontListen, options.Host, options.Port = false, cmp.Or(host, "0.0.0.0"), cmp.Or(int(number), server.RANDOM_PORT)
		options.TLSConfig, options.TLSTimeout, options.AuthTimeout = secure, g.headerTimeout.Seconds(), g.headerTimeout.Seconds()
	}
	var err error
	b.server, err = embedded.Start(ctx, options, g.newLogWriter())
	if err != nil {
		return nil, fmt.Errorf("the embedded NATS server: %w; check --nats-listen, and data/nats in the home", err)
	}
	watching, cancel := context.WithCancel(context.WithoutCancel(ctx))
	b.stop = func() {
		cancel()
		b.server.Stop()
	}
	go b.recheck(watching)
	return b, nil
}

func (b *broker) connect() (*nats.Conn, error) {
	return b.server.Connect(nats.Token(b.own), nats.Name("hookledger serve"), nats.MaxReconnects(-1))
}

// admits reports whether a secret gets in now. The other rights do not: the
// stream stamps nothing, and cannot keep one client's replies from another.
func (b *broker) admits(secret string) bool {
	t, err := b.tokens.Check(secret)
	return err == nil && t.Has(NATSRight)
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
	for sleep(ctx, recheckInterval) {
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
