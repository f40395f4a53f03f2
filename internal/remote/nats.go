package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"strings"
	"time"

	natsgo "github.com/nats-io/nats.go"

	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/sinks/nats"
)

// ErrUnreachable says that no server answered. It may yet.
var ErrUnreachable = errors.New("no NATS server answers")

var errCredentials = errors.New("the server refused the credentials; check the token, user, nkey or credentials file")

func (o *Opener) openNATS(_ context.Context, s *config.Sink) (Endpoint, error) {
	options, err := StreamOptions(&s.Stream)
	if err != nil {
		return Endpoint{}, err
	}
	options.Rejected = o.Rejected
	conn, err := o.Connect(s)
	if err != nil {
		return Endpoint{}, err
	}
	stream, err := nats.New(conn, options)
	if err != nil {
		conn.Close()
		return Endpoint{}, err
	}
	return Endpoint{Sink: stream, Source: stream, Stream: stream, close: conn.Close}, nil
}

// StreamOptions returns the options that a [sinks.stream] table stands for.
func StreamOptions(s *config.Stream) (nats.Options, error) {
	maxAge, window, err := s.Durations()
	return nats.Options{
		Name: s.Name, Replicas: s.Replicas, MaxAge: maxAge, MaxBytes: s.MaxBytes, MaxMsgs: s.MaxEvents, DuplicateWindow: window,
	}, err
}

// Connect connects to the NATS servers in s.URL, with s's credentials. Once it
// has, the connection comes back by itself after any outage.
func (o *Opener) Connect(s *config.Sink) (*natsgo.Conn, error) {
	if err := checkServers(s.URL); err != nil {
		return nil, err
	}
	options, err := o.authentication(&s.Credentials)
	if err != nil {
		return nil, err
	}
	conn, err := natsgo.Connect(s.URL.Reveal(), append(options,
		natsgo.Name("hookledger"),
		natsgo.Timeout(3*time.Second),
		natsgo.FlusherTimeout(30*time.Second),
		natsgo.PingInterval(20*time.Second),
		natsgo.MaxReconnects(-1),
		natsgo.ReconnectWait(500*time.Millisecond),
		natsgo.ReconnectBufSize(-1),                                             // the ledger is the buffer
		natsgo.ErrorHandler(func(*natsgo.Conn, *natsgo.Subscription, error) {}), // the default prints; calls fail instead
	)...)
	failure, isNetwork := errors.AsType[*net.OpError](err)
	switch {
	case errors.Is(err, natsgo.ErrAuthorization):
		err = errCredentials
	case errors.Is(err, natsgo.ErrNoServers), errors.Is(err, io.EOF): // a proxy with nothing behind it hangs up
		err = fmt.Errorf("%w; check that it runs, and the address", ErrUnreachable)
	case isNetwork && (failure.Op == "dial" || failure.Timeout()):
		err = fmt.Errorf("%w (%w); check that it runs, and the address", ErrUnreachable, failure.Err)
	}
	return conn, Scrub(s.URL, err)
}

// checkServers keeps a malformed URL from the client, which would quote it, or
// take a piece of its password for a host to look up.
func checkServers(list config.URL) error {
	for server := range strings.SplitSeq(list.Reveal(), ",") {
		if !isServerURL(strings.TrimSpace(server)) {
			return errors.New("write the address as nats://HOST:PORT, with commas between a cluster's, " +
				"and percent-encode any password in it")
		}
	}
	return nil
}

func isServerURL(text string) bool {
	u, err := url.Parse(text)
	if err != nil {
		return false
	}
	knownScheme := u.Scheme == "nats" || u.Scheme == "tls"
	endsAtPort := strings.Trim(u.Path, "/")+u.RawQuery+u.Fragment == ""
	return knownScheme && u.Hostname() != "" && endsAtPort
}

func (o *Opener) authentication(c *config.Credentials) (options []natsgo.Option, err error) {
	token, tokenErr := o.secret("token", c.TokenEnv, c.TokenFile)
	password, passwordErr := o.secret("password", c.PasswordEnv, c.PasswordFile)
	secure, tlsErr := o.tlsConfig(c)
	if err := cmp.Or(c.Check(), tokenErr, passwordErr, tlsErr); err != nil {
		return nil, err
	}
	if token != "" {
		options = append(options, natsgo.Token(token))
	}
	if c.User != "" {
		options = append(options, natsgo.UserInfo(c.User, password))
	}
	if c.NkeyFile != "" {
		pair, err := o.nkey("nkey_file", c.NkeyFile)
		if err != nil {
			return nil, err
		}
		defer pair.Wipe()
		public, err := pair.PublicKey()
		if err != nil {
			return nil, fmt.Errorf("nkey_file: %w", err)
		}
		options = append(options, natsgo.Nkey(public, o.signer("nkey_file", c.NkeyFile)))
	}
	if c.CredsFile != "" {
		options = append(options, natsgo.UserJWT(o.userJWT(c.CredsFile), o.signer("creds_file", c.CredsFile)))
	}
	if secure != nil {
		options = append(options, natsgo.Secure(secure))
	}
	return options, nil
}
