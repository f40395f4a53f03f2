package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/internal/syncer"
	"github.com/hookledger/hookledger/internal/when"
	"github.com/hookledger/hookledger/sinks/jsonl"
)

const (
	backgroundDeadline = 5 * time.Minute
	// backgroundGrace is how long work that ignores its deadline is given to end.
	backgroundGrace = 10 * time.Second
)

func (a *app) syncCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "sync",
		Short: "Index new events, and forward them to any servers that you set up",
		Long: `Index the new events, and add what only the agents' transcripts have, such as token counts.
You rarely need to run it: the hooks start it in the background when a session starts or
a turn ends, unless HOOKLEDGER_BACKGROUND=0.

It also sends new events to each sink, which is a server or folder under [[sinks]] in
config.toml. It fails if a sink is still behind, or has refused events. Those are set
aside until you give --retry.`,
		Example: `  hookledger sync
  hookledger sync --dry-run`,
	}
	dryRun := cmd.Flags().Bool("dry-run", false, "show what would leave this machine, and do nothing; with --json, every envelope")
	retry := cmd.Flags().Bool("retry", false, "also resend the events that a sink has refused, and retry a model that has failed")
	asJSON := jsonFlag(cmd)
	background := cmd.Flags().Bool("background", false, "serve the hooks' requests, and log errors instead of printing them")
	deadline := cmd.Flags().String("deadline", backgroundDeadline.String(), "the `DURATION` after which to stop in the background")
	cmd.Flags().Lookup("background").Hidden, cmd.Flags().Lookup("deadline").Hidden = true, true
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if a.getenv(adapters.NestedVariable) != "" {
			a.note("%s is set, so there is no sync", adapters.NestedVariable)
			return nil
		}
		h, err := a.openHome()
		if err != nil {
			return err
		}
		if *dryRun {
			return a.dryRun(cmd.Context(), h, *asJSON)
		}
		defer collectLessOften()() // a turn's sync then ends before its first collection
		if *background {
			limit, err := when.Duration(*deadline)
			if err != nil {
				return usageError(cmd, fmt.Errorf("--deadline: %w", err))
			}
			return a.syncInBackground(cmd.Context(), h, limit)
		}
		if *retry {
			a.resumeModel(cmd.Context(), h)
		}
		s, p := a.syncer(h), a.newProjecting()
		s.Progress = p.add
		f := a.forwarder(h)
		f.Retry, f.Probe = *retry, true
		reports, err := syncer.Round(cmd.Context(), f, s)
		p.end()
		if err == nil && !*asJSON {
			a.say("indexed %s", plural(p.events, "new event"))
		}
		err = errors.Join(err, a.reportForwarded(reports, *asJSON), reports.Behind())
		if err != nil {
			err = fmt.Errorf("%w; the ledger is safe, and the next sync tries again", err)
		}
		return errors.Join(err, reports.Refusing())
	}
	return cmd
}

func (a *app) syncInBackground(ctx context.Context, h *openedHome, deadline time.Duration) (err error) {
	fsx.NeverMake(h.Dir)
	s := a.syncer(h)
	s.Warn = s.Log
	s.Ledger, err = jsonl.Open(h.Dir, h.Ledger(adviseRepair(s.Log)))
	if err != nil {
		return err
	}
	limit := deadline + min(deadline, backgroundGrace)
	// A kill is safe at any moment. Logging could hang too, so it is not waited for.
	watchdog := time.AfterFunc(limit, func() {
		time.AfterFunc(time.Second, func() { os.Exit(1) })
		s.Log(errors.New("a sync hung, and was ended"))
	})
	defer watchdog.Stop()
	// A hook that asked just before the deadline has started nobody, so look again.
	for late := true; late; watchdog.Reset(limit) {
		start := time.Now()
		syncer.RoundsInBackground(ctx, a.forwarder(&openedHome{Home: s.Home, ledger: s.Ledger}), s, deadline)
		late = time.Since(start) >= max(deadline, time.Millisecond)
	}
	return nil
}
