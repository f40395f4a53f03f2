package cli

import (
	"context"
	"database/sql"
	"fmt"
	"net/url"
	"os"

	"github.com/spf13/cobra"

	"github.com/hookledger/hookledger/adapters/wiring"
	"github.com/hookledger/hookledger/internal/ahp"
	"github.com/hookledger/hookledger/projector/sessions"
)

const usualAHPAddress = "127.0.0.1:7482"

type ahpFlags struct {
	listen   string
	origins  []string
	allowRun bool
}

func (a *app) ahpCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "ahp",
		Short: "Let VS Code and other Agent Host Protocol clients watch or run sessions",
		Long: `Serve the Agent Host Protocol over WebSocket, and print the URL to give a client.
The client sees every agent's sessions, and each step as it is recorded. Ctrl-C stops it.

The URL holds a token, without which a client is refused. It stays the same from
one run to the next, so that clients can reconnect.

With --allow-run a client can also start sessions of the Pi agent, which are recorded,
vetoed and given memories like any other. Pi does not ask for permission, so whoever has
that URL can run any command as you. That is why it has a different token.`,
		Example: `  hookledger ahp
  hookledger ahp --listen 127.0.0.1:9000
  hookledger ahp --allow-run`,
	}
	var f ahpFlags
	cmd.Flags().StringVar(&f.listen, "listen", "", "listen on this `ADDRESS` (default: "+usualAHPAddress+", or any port if that one is taken)")
	cmd.Flags().StringSliceVar(&f.origins, "allow-origin", nil, "let a web page at this `ORIGIN` connect, such as http://localhost:5173")
	cmd.Flags().BoolVar(&f.allowRun, "allow-run", false, "let clients run Pi, and so any command")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		for _, origin := range f.origins {
			u, err := url.Parse(origin)
			hasHost := err == nil && u.Scheme != "" && u.Host != ""
			if !hasHost || len(u.Path) > 1 {
				return usageError(cmd, fmt.Errorf("--allow-origin %q is not an origin; write it like http://localhost:5173", origin))
			}
		}
		h, err := a.openHome()
		if err != nil {
			return err
		}
		return a.serveAHP(cmd, h, &f)
	}
	return cmd
}

func (a *app) serveAHP(cmd *cobra.Command, h *openedHome, f *ahpFlags) error {
	listener, err := a.listenLocally(cmd, f.listen, usualAHPAddress)
	if err != nil {
		return err
	}
	defer listener.Close()
	options := ahp.Options{
		Ledger: h.ledger, StateDir: h.Path("state", "ahp"), Origins: f.origins, Version: version(),
		Warn: func(err error) { a.note("warning: %v", err) },
	}
	s := a.syncer(h)
	options.Read = func(ctx context.Context, read func(*sql.Tx) error) error {
		return s.ReadCurrent(ctx, sessions.Name, read)
	}
	options.Token, err = ahp.Token(options.StateDir, f.allowRun)
	if err != nil {
		return err
	}
	ctx, stop := untilInterrupted(cmd.Context())
	defer stop()
	a.projectBeforeServing(ctx, h)
	if ctx.Err() != nil {
		return nil // the user has stopped it
	}
	host := ahp.New(options)
	if f.allowRun {
		err = a.allowRun(host, h)
		if err != nil {
			return err
		}
	}
	context.AfterFunc(ctx, stop) // so that a second Ctrl-C does not wait
	a.say("ws://%s/?tkn=%s", reachableAddress(listener), url.QueryEscape(options.Token))
	a.note("Give that URL to your client. Press Ctrl-C to stop.")
	if f.allowRun {
		a.note("Whoever has the URL can run any command as you.")
	}
	return host.Serve(ctx, listener)
}

func (a *app) allowRun(host *ahp.Host, h *openedHome) error {
	hook, err := wiring.HookCommand(!a.Custom)
	if err != nil {
		return err
	}
	return host.AllowRun(ahp.RunOptions{
		Drivers: a.Drivers, Hook: hook, Folder: here().Dir,
		Env: append(os.Environ(), "HOOKLEDGER_HOME="+h.Dir), // which may be relative, and a session has its own folder
	})
}
