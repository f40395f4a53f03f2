package gateway

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/internal/home"
	"github.com/hookledger/hookledger/internal/httpx"
	"github.com/hookledger/hookledger/internal/syncer"
	"github.com/hookledger/hookledger/sinks/jsonl"
)

const (
	// Together these stay within the 30 seconds that Kubernetes gives a process.
	drainRequests = 15 * time.Second
	drainTasks    = 10 * time.Second

	maxHeaderBytes = 16<<10 - 4096 // which net/http adds
	idleTimeout    = time.Minute
)

// A Server is one run of serve.
type Server struct {
	Home home.Home
	// Serve is the config's table after the flags, with paths that can be opened.
	// The rest of the config is read from Home whenever it changes.
	Serve config.Serve
	// Ledger must have been opened with SyncAlways.
	Ledger   *jsonl.Ledger
	Adapters adapters.Registry
	// Project and Forward follow the ledger: into the projections, and to the
	// config's sinks. Sync, which also runs the workers, comes once a minute.
	Project, Forward, Sync func(context.Context) error
	// Forwarded, which may be nil, tells when what Forward left under way has ended.
	Forwarded func() <-chan struct{}
	// Page, which may be nil, gets every path that is not the gateway's own, from
	// tokens with the read right.
	Page http.Handler
	// PageGate, which may be nil, goes before that check, to sign browsers in.
	PageGate func(http.Handler) http.Handler

	// Say gets what the operator should know at the start and end, and Warn each
	// problem that the server gets over. Both must be safe for concurrent use.
	Say  func(line string)
	Warn func(error)
}

// Run serves until ctx ends. It then finishes the requests that are under way,
// and passes on and projects what they stored.
func (s *Server) Run(ctx context.Context) error {
	g, err := s.newGateway(ctx)
	if err != nil {
		return err
	}
	secure, err := loadTLS(s.Serve.TLSCert, s.Serve.TLSKey, g.report)
	if err != nil {
		return err
	}
	unlock, err := fsx.Lock(ctx, s.Home.Path("data", "gateway.lock"), time.Second)
	if errors.Is(err, fsx.ErrLocked) {
		return fmt.Errorf("another serve is running on %s; stop it, or set HOOKLEDGER_HOME", s.Home.Dir)
	} else if err != nil {
		return err
	}
	defer unlock()
	listener, err := net.Listen("tcp", s.Serve.Listen)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --listen", err)
	}
	defer listener.Close()
	link, err := g.openLink(ctx, secure)
	if err != nil {
		return err
	}
	defer s.Say("stopped") // once the broker has, which may still log
	defer link.close()

	tasks := g.startTasks(context.WithoutCancel(ctx), link)
	err = g.serveHTTP(ctx, listener, secure)
	tasks.finish(s.Forwarded)
	return err
}

// newGateway checks the settings, before anything listens.
func (s *Server) newGateway(ctx context.Context) (g *gateway, err error) {
	g = &gateway{Server: s, tokens: OpenTokens(s.Home.Dir), metrics: newMetrics(), report: throttle(s.Warn)}
	g.headerTimeout, g.bodyTimeout, err = s.Serve.Timeouts()
	if err != nil {
		return nil, err
	}
	if _, err := g.tokens.List(); err != nil {
		return nil, err
	}
	if err := g.checkAddresses(); err != nil {
		return nil, SettingsError{err}
	}
	g.settings, err = followConfig(s.Home, g.report)
	if err != nil {
		return nil, err
	}
	g.purges.Dir, g.purges.Ledger = s.Home.Dir, s.Ledger
	g.copies.Dir, g.copies.Ledger = s.Home.Dir, s.Ledger
	g.purges.Follower = syncer.Following(g.purges.Dir, g.purges.Ledger)
	g.origin, err = s.Ledger.Origin(ctx)
	return g, err
}

// A SettingsError says that Serve's addresses and TLS files cannot go together.
type SettingsError struct{ error }

func (g *gateway) checkAddresses() error {
	o := &g.Serve
	switch {
	case (o.TLSCert == "") != (o.TLSKey == ""):
		return errors.New("--tls-cert and --tls-key go together")
	case o.NATSListen != "" && o.NATS.URL.Reveal() != "":
		return errors.New("--nats-listen opens the embedded server, which --nats-url replaces; give one of them")
	}
	for _, l := range [...]struct{ flag, address string }{{"--listen", o.Listen}, {"--nats-listen", o.NATSListen}} {
		if l.address == "" && l.flag == "--nats-listen" {
			continue
		}
		host, port, err := net.SplitHostPort(l.address)
		_, portErr := strconv.ParseUint(port, 10, 16)
		switch {
		case err != nil:
			return fmt.Errorf("%s %q is not an address; write it like 127.0.0.1:7480", l.flag, l.address)
		case portErr != nil:
			return fmt.Errorf("%s %q has no port; give a number, as in 127.0.0.1:7480", l.flag, l.address)
		case httpx.IsLoopback(host):
		case o.TLSCert == "" && !o.Insecure:
			return fmt.Errorf("tokens would cross the network to %s unencrypted; "+
				"give --tls-cert and --tls-key, or --insecure behind a proxy or VPN", l.address)
		case o.TLSCert == "":
			g.Say(fmt.Sprintf("warning: %s has no TLS, so anyone on the way to it can read tokens and events", l.address))
		}
	}
	return nil
}

func (g *gateway) serveHTTP(ctx context.Context, listener net.Listener, secure *tls.Config) error {
	server := &http.Server{
		Handler: g.handler(), ErrorLog: log.New(g.newLogWriter(), "", 0), MaxHeaderBytes: maxHeaderBytes,
		// readBody and response move the last two on, for as long as bytes flow.
		IdleTimeout: idleTimeout, ReadHeaderTimeout: g.headerTimeout,
		ReadTimeout: g.headerTimeout + g.bodyTimeout, WriteTimeout: writeTimeout,
	}
	scheme := "http"
	if secure != nil { // it offers no HTTP/2, whose streams those limits would not bound
		scheme, listener = "https", tls.NewListener(listener, secure)
	}
	if g.tokens.Unused() {
		g.Say("the gateway refuses everyone until there is a token: hookledger token create USER")
	}
	g.Say(fmt.Sprintf("gateway listening on %s://%s", scheme, listener.Addr()))

	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	var err error
	select {
	case err = <-failed:
	case <-ctx.Done():
	}
	g.Say("draining")
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainRequests)
	defer cancel()
	if server.Shutdown(ctx) != nil {
		g.Warn(fmt.Errorf("requests that had not ended after %v were cut off, unanswered", drainRequests))
		_ = server.Close() // its listener is closed already
	}
	return err
}
