package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"os"
	"os/exec"
	"runtime"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/gateway"
	"github.com/hookledger/hookledger/internal/home"
	"github.com/hookledger/hookledger/internal/web"
	"github.com/hookledger/hookledger/projector/sessions"
	"github.com/hookledger/hookledger/sinks/jsonl"
)

const usualPageAddress = "127.0.0.1:7481"

// pageFlags are those of ui and of demo --ui.
type pageFlags struct {
	listen string
	hosts  []string
	noOpen bool
}

func addPageFlags(cmd *cobra.Command) *pageFlags {
	f := &pageFlags{}
	cmd.Flags().StringVar(&f.listen, "listen", "", "the page's `ADDRESS` (default: "+usualPageAddress+", or any port if that one is taken)")
	cmd.Flags().StringSliceVar(&f.hosts, "allow-host", nil, "also accept requests for this host `NAME`, such as a proxy's")
	cmd.Flags().BoolVar(&f.noOpen, "no-open", false, "only print the URL, and start no browser")
	return f
}

func (a *app) uiCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "ui",
		Short: "Browse sessions, costs and memories in your browser",
		Long: `Serve a web page that shows your ledger, and print its URL. On a terminal it also opens
your browser. Ctrl-C stops it.

The page is served only to this machine, unless you give --listen. Its URL holds a token,
without which every request is refused.`,
		Example: `  hookledger ui
  hookledger ui --listen 127.0.0.1:9000 --no-open`,
	}
	flags := addPageFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		h, err := a.openHome()
		if err != nil {
			return err
		}
		return a.servePage(cmd, h, flags)
	}
	return cmd
}

// site returns the pages over a home.
func (a *app) site(found home.Home, warn func(error)) *web.Site {
	return &web.Site{Warn: warn, Open: func() (*web.Home, error) {
		h := &openedHome{Home: found, Settings: found.Load()}
		var err error
		h.ledger, err = jsonl.Open(h.Dir, h.Ledger(adviseRepair(warn)))
		if err != nil {
			return nil, err
		}
		s := a.syncer(h)
		s.Warn = func(err error) {
			if !errors.Is(err, context.Canceled) { // the reader has gone on to another page
				warn(err)
			}
		}
		blame := func(ctx context.Context, path string) ([]sessions.BlamedLine, error) {
			return a.blame(ctx, h, path, 0, 0)
		}
		return &web.Home{
			Settings: h.Settings, Syncer: s, Health: a.checker(h), Editor: a.memoryEditor(h), Blame: blame, Getenv: a.getenv,
		}, nil
	}}
}

// teamPage returns the pages for serve, and what admits a browser to them.
func (a *app) teamPage(h *openedHome, o config.Serve, warn func(error)) (http.Handler, func(http.Handler) http.Handler) {
	site, tokens := a.site(h.Home, warn), gateway.OpenTokens(h.Dir)
	site.Team = true
	gate := &web.Gate{Listen: o.Listen, Hosts: o.AllowHosts, Team: true, Check: func(secret string) error {
		switch t, err := tokens.Check(secret); {
		case errors.Is(err, gateway.ErrUnknownToken), errors.Is(err, gateway.ErrRevokedToken):
			return err
		case err != nil:
			warn(err)
			return errors.New("the server cannot read its tokens; see its log")
		case !t.Has(gateway.ReadRight):
			return web.ErrNoRight
		}
		return nil
	}}
	return site.Handler(), gate.Guard
}

// servePage serves a home's page to its owner, until a signal.
func (a *app) servePage(cmd *cobra.Command, h *openedHome, f *pageFlags) error {
	listener, err := a.listenLocally(cmd, f.listen, usualPageAddress)
	if err != nil {
		return err
	}
	defer listener.Close()
	ctx, stop := untilInterrupted(cmd.Context())
	defer stop()
	a.projectBeforeServing(ctx, h)
	if ctx.Err() != nil {
		return nil // the user has stopped it
	}

	defer collectLessOften()()
	key := web.NewKey()
	gate := &web.Gate{Check: key.Check, Exchange: key.Exchange, Listen: cmp.Or(f.listen, usualPageAddress), Hosts: f.hosts}
	server := &http.Server{
		Handler:           gate.Guard(a.site(h.Home, func(err error) { a.note("warning: %v", err) }).Handler()),
		ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute, ErrorLog: log.New(a.stderr, "", 0),
	}
	url := fmt.Sprintf("http://%s/?token=", reachableAddress(listener))
	a.say("%s", url+key.Token)
	a.note("Open that URL in your browser. Press Ctrl-C to stop.")
	if !f.noOpen && term.IsTerminal(int(os.Stdout.Fd())) {
		openBrowser(url + key.Code)
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	stop()
	// A change that is under way may finish. A browser's spare connections would be waited for too.
	grace, cancel := context.WithTimeout(cmd.Context(), time.Second)
	defer cancel()
	_ = server.Shutdown(grace)
	return nil
}

// openBrowser does what it can. The URL has been printed.
func openBrowser(url string) {
	cmd := exec.Command("xdg-open", url)
	switch {
	case runtime.GOOS == "darwin":
		cmd = exec.Command("open", url)
	case runtime.GOOS == "windows":
		cmd = exec.Command("rundll32", "url.dll,FileProtocolHandler", url)
	case os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") == "":
		return // it would start a text browser on this terminal
	}
	if cmd.Start() == nil {
		go cmd.Wait() //nolint:errcheck // it only reaps the process
	}
}
