package cli

import (
	"context"
	"errors"
	"fmt"
	"os/signal"
	"path/filepath"
	"sync"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/gateway"
	"github.com/hookledger/hookledger/internal/home"
	"github.com/hookledger/hookledger/internal/syncer"
	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/sinks/jsonl"
)

func (a *app) serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run a server that collects a team's events",
		Long: `Receive a team's hooks and events over HTTP, and store them in this home. The same address
serves the web page, to those whose token has the read right. The home is kept in step
with a NATS JetStream stream: an embedded one, or the one at --nats-url.

Every request needs a token: see hookledger token create. An address other than loopback
needs TLS. The [serve] table in config.toml can set each flag, and the limits.

On SIGTERM or Ctrl-C it finishes the requests in progress, and then stops.`,
		Example: `  hookledger serve
  hookledger serve --listen :7480 --tls-cert cert.pem --tls-key key.pem
  hookledger serve --nats-listen 127.0.0.1:4222
  hookledger serve --nats-url tls://nats.example.com:4222`,
	}
	flags := cmd.Flags()
	flags.String("listen", config.Default().Serve.Listen, "the `ADDRESS` to listen on")
	flags.String("nats-listen", "", "open the embedded NATS server on this `ADDRESS`")
	natsURL := flags.String("nats-url", "", "use the NATS server at this `URL` instead of the embedded one")
	flags.String("tls-cert", "", "the PEM `FILE` of the certificate, for both addresses")
	flags.String("tls-key", "", "the PEM `FILE` of its key")
	insecure := flags.Bool("insecure", false, "listen on a network without TLS, such as behind a proxy or VPN")
	hosts := flags.StringSlice("allow-host", nil, "let the page also accept requests for this host `NAME`, such as a proxy's")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		h, err := a.openHomeToWrite()
		if err != nil {
			return err
		}
		o := serveSettings(cmd, h)
		if flags.Changed("nats-url") {
			o.NATS.URL = config.NewURL(*natsURL)
			if *natsURL != "" && !o.NATS.URL.IsNATS() {
				return usageError(cmd, errors.New("--nats-url must be like nats://HOST:PORT or tls://HOST:PORT"))
			}
		}
		if flags.Changed("insecure") {
			o.Insecure = *insecure
		}
		o.AllowHosts = append(o.AllowHosts, *hosts...)
		server, err := a.newServer(h, o)
		if err != nil {
			return err
		}
		// Whoever reads the log may go away, and a second signal ends the drain.
		signal.Ignore(syscall.SIGPIPE)
		ctx, stop := untilInterrupted(cmd.Context())
		defer stop()
		context.AfterFunc(ctx, stop)
		err = server.Run(ctx)
		if errors.As(err, new(gateway.SettingsError)) && flags.NFlag() > 0 { // else the config is at fault
			return usageError(cmd, err)
		}
		return err
	}
	return cmd
}

// serveSettings returns the config's [serve] table, with the addresses and TLS files that flags give.
func serveSettings(cmd *cobra.Command, h *openedHome) config.Serve {
	o := h.Serve
	for _, path := range [...]*string{&o.TLSCert, &o.TLSKey} { // the config's paths start from the home
		*path = h.ExpandTilde(*path)
		if *path != "" && !filepath.IsAbs(*path) {
			*path = h.Path(*path)
		}
	}
	byFlag := map[string]*string{"listen": &o.Listen, "nats-listen": &o.NATSListen, "tls-cert": &o.TLSCert, "tls-key": &o.TLSKey}
	for name, value := range byFlag {
		if flag := cmd.Flags().Lookup(name); flag.Changed {
			*value = flag.Value.String()
		}
	}
	return o
}

func (a *app) newServer(h *openedHome, o config.Serve) (s *gateway.Server, err error) {
	var mu sync.Mutex
	s = &gateway.Server{Home: h.Home, Serve: o, Adapters: a.Adapters}
	s.Say = func(line string) {
		mu.Lock()
		defer mu.Unlock()
		fmt.Fprintln(a.stderr, textx.OneLine(h.Redactor().Text(line), 2000))
	}
	s.Warn = func(problem error) {
		s.Say("warning: " + textx.Inline(problem.Error()))
		_ = home.WriteLog(h.Dir, h.Redactor(), home.LogEntry{Time: a.now(), Event: "serve", Message: problem.Error()}) // it has been said
	}
	options := h.Ledger(adviseRepair(s.Warn))
	options.SyncAlways = true
	s.Ledger, err = jsonl.Open(h.Dir, options)
	if err != nil {
		return nil, err
	}
	h = &openedHome{Home: h.Home, Settings: h.Settings, ledger: s.Ledger}
	local, forwarder := a.syncer(h), a.forwarder(h)
	local.Warn = s.Warn
	s.Project, s.Sync = local.Project, local.Sync
	s.Forward = func(ctx context.Context) error { return syncer.ForwardOnly(ctx, forwarder) }
	s.Forwarded = forwarder.Idle
	s.Page, s.PageGate = a.teamPage(h, o, s.Warn)
	return s, nil
}
