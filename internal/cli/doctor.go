package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/hookledger/hookledger/adapters/history"
	"github.com/hookledger/hookledger/adapters/wiring"
	"github.com/hookledger/hookledger/internal/health"
	"github.com/hookledger/hookledger/internal/home"
	"github.com/hookledger/hookledger/taxonomy"
)

func (a *app) checker(h *openedHome) *health.Checker {
	return &health.Checker{
		Home: h.Home, Settings: h.Settings, Ledger: h.ledger, Forwarder: a.forwarder(h), OwnModel: a.Model, Place: here(), Now: a.now(),
		Adapters: a.Adapters, Hosts: a.wirable(), Wiring: func() (wiring.Options, error) { return a.wiringOptions(h.Home) },
	}
}

func (a *app) doctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check that everything works, and say how to fix what does not",
		Long: `Check each agent's hooks and history, the home and its size, the config, the servers
that events are forwarded to, and recent hook errors. Each problem comes with a next step.

It exits 1 if something is broken. An agent that is not wired does not count as broken.`,
		Example: `  hookledger doctor
  hookledger doctor --json`,
	}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		found, err := home.Find(a.getenv)
		if err != nil {
			return err
		}
		h, err := a.homeAt(found)
		if err != nil {
			h.ledger = nil
		}
		findings, err := a.checker(h).All(cmd.Context())
		if err != nil {
			return err
		}
		machine := history.Machine{Adapters: a.Adapters, Home: h.UserHome(), Getenv: h.Getenv}
		inHistory, err := health.History(cmd.Context(), machine)
		if err != nil {
			return err
		}
		findings = append(findings, inHistory...)
		if !*asJSON {
			defer a.showNotice(cmd.Context(), h)
		}
		broken := 0
		for _, f := range findings {
			if f.Broken {
				broken++
			}
		}
		if err := a.printFindings(findings, *asJSON); err != nil {
			return err
		}
		if !*asJSON && !slices.ContainsFunc(findings, showsRecording) {
			a.say("\nNo agent is wired, so nothing is being recorded. Next: hookledger install")
		}
		if broken == 0 {
			return nil
		}
		return fmt.Errorf("found %s; each has its next step above", plural(broken, "problem"))
	}
	return cmd
}

// showsRecording reports whether a finding is of an agent that is wired, or whose hooks have fired.
func showsRecording(f health.Finding) bool {
	return f.Check == "wiring" && (f.Code != wiring.NotInstalled || !f.LastEvent.IsZero())
}

// printFindings gives the cause and the next step lines of their own, since a
// table would cut them short.
func (a *app) printFindings(findings []health.Finding, asJSON bool) error {
	for _, f := range findings {
		if asJSON {
			f.Agent = cmp.Or(f.Agent, taxonomy.Product)
			if err := a.printJSON(f); err != nil {
				return err
			}
			continue
		}
		about := f.Path
		if !f.LastEvent.IsZero() {
			about = "last event " + f.LastEvent.Local().Format(time.DateTime)
		}
		if f.Next == "" {
			about = strings.Trim(about+"; "+f.Detail, "; ")
		}
		a.say("%s", strings.TrimSpace(fmt.Sprintf("%-9s %-15s %s", cmp.Or(f.Agent, string(f.Check)), f.Code, about)))
		if f.Next != "" {
			a.say("          %s\n          next: %s", f.Detail, f.Next)
		}
	}
	return nil
}
