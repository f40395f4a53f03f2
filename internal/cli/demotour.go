package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/internal/demo"
	"github.com/hookledger/hookledger/normalize"
)

// showTour prints the demo, one feature after another.
func (d *demoRun) showTour(ctx context.Context) error {
	hosts, err := demo.Fire(ctx, d.options)
	if err != nil {
		return err
	}
	if err := d.playCheckout(ctx, d.now()); err != nil {
		return err
	}
	parts := []struct {
		title string
		show  func(context.Context) error
	}{
		{"Every agent's hooks go into one ledger", func(context.Context) error { return d.showRecording(hosts) }},
		{"A dangerous command is stopped", func(ctx context.Context) error { return d.showVeto(ctx, hosts) }},
		{"A deleted file comes back", d.showRestore},
		{"Each line leads to the prompt behind it", d.showBlame},
		{"Sessions have a cost, and can be searched", d.showSessions},
		{"What you tell one agent, the others remember", d.showMemory},
	}
	for i, part := range parts {
		d.say("== %d. %s ==\n", i+1, part.title)
		if err := part.show(ctx); err != nil {
			return err
		}
		d.say("")
	}
	d.say("Next: hookledger demo --ui shows this in your browser, and hookledger install sets up your own agents.")
	return nil
}

func (d *demoRun) showRecording(hosts []demo.Host) error {
	d.say("These hooks were captured from %d real agents. Each tool hook is sent twice here, and stored once.\n", len(hosts))
	t := d.newTable("AGENT", "SENT", "RECORDED", "DUPLICATE", "SKIPPED", "DENIED")
	for _, host := range hosts {
		t.add(host.Agent, strconv.Itoa(host.Fired),
			strconv.Itoa(host.Count[hookledger.Recorded]), strconv.Itoa(host.Count[hookledger.Duplicate]),
			strconv.Itoa(host.Count[hookledger.Skipped]), strconv.Itoa(host.Count[hookledger.Vetoed]))
	}
	return t.flush()
}

func (d *demoRun) showVeto(ctx context.Context, hosts []demo.Host) error {
	for _, host := range hosts {
		if host.Denial == "" {
			continue
		}
		d.say("The veto denied one of %s's commands, and told it:\n\n%s", host.Agent, indented(host.Denial))
		if err := d.runCommand(ctx, "events", "--agent", host.Agent); err != nil {
			return err
		}
	}
	return nil
}

func (d *demoRun) showRestore(ctx context.Context) error {
	d.say("From here on the sessions are made up, but they really change the files of a small project.")
	d.say("Asked to clean up, codex ran rm -rf notes. Git did not have %s, so the hook kept a copy first.", demo.LostFile)
	if err := d.runCommand(ctx, "restore", demo.LostFile, "--apply"); err != nil {
		return err
	}
	restored, err := os.ReadFile(demo.LostFile)
	if err == nil {
		d.say("\n$ cat %s", demo.LostFile)
		fmt.Fprint(d.stdout, string(restored))
	}
	return err
}

func (d *demoRun) showBlame(ctx context.Context) error {
	d.say("Two agents worked on this file, and a person typed its first line.")
	return d.runCommand(ctx, "blame", demo.BlamedFile)
}

func (d *demoRun) showSessions(ctx context.Context) error {
	d.say("A cost is the session's tokens at the model's list price.")
	if err := d.runCommand(ctx, "sessions", "--project", "."); err != nil {
		return err
	}
	return d.runCommand(ctx, "search", "--limit", "1", "when did shipping become free")
}

// showMemory tells one agent something, and shows what another is then told.
func (d *demoRun) showMemory(ctx context.Context) error {
	const project, said, asked = "/home/dev/project", "We use pnpm here, never npm.", "Add a date library."
	options := d.options
	options.Memory = d.home.Recall(d.home.Home, nil)
	if _, err := demo.Prompt(ctx, options, "claude", project, said); err != nil {
		return err
	}
	if err := d.syncer(d.home).RefreshMemory(ctx); err != nil { // as the hook's background sync would
		return err
	}
	d.say("You tell claude, in %s: %s", project, said)
	for _, dir := range [...]string{project, "/home/dev/other"} {
		told, err := demo.Prompt(ctx, options, "codex", dir, asked)
		if err != nil {
			return err
		}
		d.say("\nAt its next prompt in %s, codex is told:\n\n%s", dir, indented(cmp.Or(told, "(nothing)")))
	}
	return nil
}

// runCommand prints a command, and runs it as the made-up user.
func (d *demoRun) runCommand(ctx context.Context, args ...string) error {
	d.say("\n$ hookledger %s", normalize.ShellJoin(args...))
	inner := *d.app
	inner.stderr = d.stdout // its notes are part of the tour
	root := inner.rootCommand()
	root.SetArgs(args)
	return root.ExecuteContext(ctx)
}

func indented(text string) string { return "  " + strings.ReplaceAll(text, "\n", "\n  ") }
