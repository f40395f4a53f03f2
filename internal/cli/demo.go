package cli

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/internal/demo"
	"github.com/hookledger/hookledger/internal/rescue"
	"github.com/hookledger/hookledger/normalize"
)

func (a *app) demoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "See what hookledger does, without touching anything of yours",
		Long: `Show recording, the veto, restoring a deleted file, blame, costs, search and memory.

Hooks captured from real agents, and a few made-up sessions, go through the same code
as your own would. It all happens in a temporary folder, which is deleted afterwards.
Your ledger, your cache folder and your agents' settings are not touched.`,
		Example: `  hookledger demo
  hookledger demo --ui
  hookledger demo --keep`,
	}
	keep := cmd.Flags().Bool("keep", false, "keep the temporary folder, to try other commands on it")
	ui := cmd.Flags().Bool("ui", false, "show it in your browser, with a made-up month of work added")
	page := addPageFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		hasPageFlag := page.listen != "" || page.noOpen || page.hosts != nil
		if hasPageFlag && !*ui {
			return usageError(cmd, errors.New("--listen, --allow-host and --no-open need --ui"))
		}
		dir, err := os.MkdirTemp("", "hookledger-demo-")
		if err != nil {
			return err
		}
		if !*keep {
			defer os.RemoveAll(dir)
		}
		d, err := a.enterDemo(dir)
		if err != nil {
			return err
		}
		defer d.leave()
		if *ui {
			err = d.showPage(cmd, page)
		} else {
			err = d.showTour(cmd.Context())
		}
		if err == nil && *keep {
			a.say("\nThe folder is kept. In a shell of its own, try:\n")
			a.say("  cd %s", normalize.ShellJoin(d.checkout.Dir))
			a.say("  export HOOKLEDGER_HOME=%s XDG_CACHE_HOME=%s", normalize.ShellJoin(d.home.Dir), normalize.ShellJoin(d.getenv("XDG_CACHE_HOME")))
			a.say("  hookledger show last --project .")
		}
		return err
	}
	return cmd
}

// A demoRun is the program as a made-up user runs it, whose home folder is a scratch one.
type demoRun struct {
	*app
	home     *openedHome
	options  hookledger.Options
	checkout demo.Checkout
	// startDir is the real user's working folder, or "".
	startDir string
}

// demoInherits are the only variables of the real user that the demo sees: those for git and for the terminal.
var demoInherits = []string{"PATH", "SYSTEMROOT", "DEVELOPER_DIR", "TERM", "NO_COLOR"}

// enterDemo sets the made-up user up in dir, and makes their project the working folder.
func (a *app) enterDemo(dir string) (*demoRun, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return nil, err
	}
	env := map[string]string{"HOME": dir, "USERPROFILE": dir, "USER": "dev", "XDG_CACHE_HOME": filepath.Join(dir, ".cache")}
	realEnv := a.getenv
	a.getenv = func(name string) string {
		if slices.Contains(demoInherits, name) {
			return realEnv(name)
		}
		return env[name]
	}
	h, err := a.findHome()
	if err != nil {
		return nil, err
	}
	d := &demoRun{app: a, home: h, options: a.options(h), checkout: demo.Checkout{
		Dir: filepath.Join(dir, "shop"), Getenv: a.getenv, NewKeeper: func() *rescue.Keeper { return h.Keeper(h.Home) },
	}}
	d.options.Ledger, d.options.Machine = h.ledger, "laptop"
	d.options.Files = nil      // the captures come from another machine
	d.startDir, _ = os.Getwd() // a folder that is gone cannot be returned to
	if err := os.Mkdir(d.checkout.Dir, 0o700); err != nil {
		return nil, err
	}
	return d, os.Chdir(d.checkout.Dir)
}

// leave returns to the real user's folder, since Windows cannot delete the working one.
func (d *demoRun) leave() { _ = os.Chdir(d.startDir) }

const pageTour = `Things to look at:
  Overview has what the month cost.
  Sessions has "Make shipping free", where an rm -rf leads to the copy that was kept first.
  Sessions > Files > ` + demo.BlamedFile + ` > Blame shows which prompt wrote each line.`

// showPage fills the scratch home, and serves its page.
func (d *demoRun) showPage(cmd *cobra.Command, flags *pageFlags) error {
	ctx, stop := untilInterrupted(cmd.Context())
	defer stop()
	now := d.now()
	d.options.Memory = d.home.Recall(d.home.Home, nil)
	if err := d.fillMonth(ctx, now); err != nil {
		return err
	}
	var playing sync.WaitGroup
	playing.Go(func() {
		if err := demo.Live(ctx, d.options, now); err != nil && ctx.Err() == nil {
			d.note("warning: %v", err)
		}
	})
	d.note(pageTour)
	err := d.servePage(cmd, d.home, flags)
	stop()
	playing.Wait()
	return err
}

func (d *demoRun) fillMonth(ctx context.Context, now time.Time) error {
	captured, at := d.options, now.Add(-30*time.Hour)
	captured.Now = func() time.Time { // the captures keep no pace of their own
		at = at.Add(400 * time.Millisecond)
		return at
	}
	if _, err := demo.Fire(ctx, captured); err != nil {
		return err
	}
	s := d.syncer(d.home) // now that the home has its origin
	if err := demo.Month(ctx, d.options, now, s.RefreshMemory); err != nil {
		return err
	}
	if _, err := s.Record(ctx, demo.Proposal(now.Add(-22*time.Minute))); err != nil {
		return err
	}
	if err := s.Sync(ctx); err != nil { // which dreams, and drafts a skill
		return err
	}
	if err := demo.Showpiece(ctx, d.options, now); err != nil {
		return err
	}
	return d.playCheckout(ctx, now)
}

// playCheckout records the sessions that change real files as this machine's, so that continue has no warning.
func (d *demoRun) playCheckout(ctx context.Context, now time.Time) error {
	options := d.options
	options.Machine = d.app.options(d.home).Machine
	return d.checkout.Play(ctx, options, now)
}
