package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/internal/demo"
	"github.com/hookledger/hookledger/internal/home"
	"github.com/hookledger/hookledger/normalize"
)

func (a *app) demoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Run real captures from several agents through a scratch ledger",
		Long: `Run payloads captured from real agents through the real pipeline, in a scratch
home. Your own ledger and your agents' settings are not touched.`,
		Example: `  hookledger demo
  hookledger demo --ui
  hookledger demo --keep`,
	}
	keep := cmd.Flags().Bool("keep", false, "keep the scratch home, to try other commands on it")
	ui := cmd.Flags().Bool("ui", false, "open the web page on it, with a made-up month of work besides")
	page := addPageFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		hasPageFlag := page.listen != "" || page.noOpen || page.hosts != nil
		if hasPageFlag && !*ui {
			return usageError(cmd, errors.New("--listen, --allow-host and --no-open go with --ui"))
		}
		dir, err := os.MkdirTemp("", "hookledger-demo-")
		if err != nil {
			return err
		}
		if !*keep {
			defer os.RemoveAll(dir)
		}
		if *ui {
			err = a.demoPage(cmd, dir, page)
		} else {
			err = a.showDemo(cmd, dir)
		}
		if err != nil {
			return err
		}
		if !*ui {
			a.say("\nNext: hookledger demo --ui shows this in your browser, and hookledger install wires your own agents.")
		}
		if *keep {
			a.say("\nThe scratch home is kept. Try: HOOKLEDGER_HOME=%s hookledger events --json", dir)
		}
		return nil
	}
	return cmd
}

func (a *app) showDemo(cmd *cobra.Command, dir string) error {
	h, err := a.homeAt(home.Home{Dir: dir, Getenv: a.getenv})
	if err != nil {
		return err
	}
	options := a.options(h)
	options.Ledger, options.Files = h.ledger, nil // the captures come from another machine
	hosts, err := demo.Fire(cmd.Context(), options)
	if err != nil {
		return err
	}
	a.say("Fired hooks captured from %d real agents, and every tool hook twice:\n", len(hosts))
	t := a.newTable("AGENT", "FIRED", "RECORDED", "DUPLICATE", "NOISE", "DENIED")
	var denial string
	for _, host := range hosts {
		t.add(host.Agent, strconv.Itoa(host.Fired),
			strconv.Itoa(host.Count[hookledger.Recorded]), strconv.Itoa(host.Count[hookledger.Duplicate]),
			strconv.Itoa(host.Count[hookledger.Skipped]), strconv.Itoa(host.Count[hookledger.Vetoed]))
		if host.Denial != "" {
			denial = fmt.Sprintf("The veto stopped %s, and told it:\n\n  %s", host.Agent, strings.ReplaceAll(host.Denial, "\n", "\n  "))
		}
	}
	if err := t.flush(); err != nil {
		return err
	}
	if err := a.demoStep(cmd, h, "One ledger holds them all, each event once:", "events"); err != nil {
		return err
	}
	a.say("\n%s", denial)
	if err := a.demoMemory(cmd.Context(), h, options); err != nil {
		return err
	}
	if err := a.demoStep(cmd, h, "Every session is indexed:", "sessions"); err != nil {
		return err
	}
	return a.demoStep(cmd, h, "And can be searched, whichever agent it was in:", "search", "--limit", "3", "who wrote notes.txt")
}

// demoMemory tells one agent something, and shows what another is then told.
func (a *app) demoMemory(ctx context.Context, h *openedHome, options hookledger.Options) error {
	const project, said, asked = "/home/dev/project", "We use pnpm here, never npm.", "Add a date library."
	options.Memory = h.Recall(h.Home, nil)
	if _, err := demo.Prompt(ctx, options, "claude", project, said); err != nil {
		return err
	}
	if err := a.syncer(h).RefreshMemory(ctx); err != nil { // as the hook's background sync would
		return err
	}
	a.say("\nNow you tell claude, in %s: %s", project, said)
	for _, dir := range [...]string{project, "/home/dev/other"} {
		told, err := demo.Prompt(ctx, options, "codex", dir, asked)
		if err != nil {
			return err
		}
		a.say("\nAt its next prompt in %s, codex is told:\n\n  %s", dir, strings.ReplaceAll(cmp.Or(told, "(nothing)"), "\n", "\n  "))
	}
	return nil
}

// demoStep shows a command, and runs it on the scratch home.
func (a *app) demoStep(cmd *cobra.Command, h *openedHome, caption string, args ...string) error {
	a.say("\n%s\n\n$ hookledger %s", caption, normalize.ShellJoin(args...))
	inner := *a
	inner.getenv = func(name string) string {
		if name == "HOOKLEDGER_HOME" {
			return h.Dir
		}
		return a.getenv(name)
	}
	root := inner.rootCommand()
	root.SetArgs(args)
	return root.ExecuteContext(cmd.Context())
}

// demoPage fills the scratch home, and serves its page.
func (a *app) demoPage(cmd *cobra.Command, dir string, flags *pageFlags) error {
	// The user is made up too, so that a skill that is approved reaches no real agent.
	a.getenv = func(name string) string {
		return map[string]string{"HOME": dir, "USERPROFILE": dir, "USER": "dev"}[name]
	}
	h, err := a.homeAt(home.Home{Dir: dir, Getenv: a.getenv})
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	options, now := a.options(h), a.now()
	options.Ledger, options.Files = h.ledger, nil
	options.Machine = "laptop"
	options.Memory = h.Recall(h.Home, nil)
	if err := a.fillDemo(ctx, h, options, now); err != nil {
		return err
	}
	var playing sync.WaitGroup
	playing.Go(func() {
		if err := demo.Live(ctx, options, now); err != nil && ctx.Err() == nil {
			a.note("warning: %v", err)
		}
	})
	err = a.servePage(cmd, h, flags)
	stop()
	playing.Wait()
	return err
}

func (a *app) fillDemo(ctx context.Context, h *openedHome, options hookledger.Options, now time.Time) error {
	captured, at := options, now.Add(-30*time.Hour)
	captured.Now = func() time.Time { // the captures keep no pace of their own
		at = at.Add(400 * time.Millisecond)
		return at
	}
	if _, err := demo.Fire(ctx, captured); err != nil {
		return err
	}
	s := a.syncer(h) // now that the home has its origin
	if err := demo.Month(ctx, options, now, s.RefreshMemory); err != nil {
		return err
	}
	if _, err := s.Record(ctx, demo.Proposal(now.Add(-22*time.Minute))); err != nil {
		return err
	}
	if err := s.Sync(ctx); err != nil { // which dreams, and drafts a skill
		return err
	}
	return demo.Showpiece(ctx, options, now)
}
