package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/home"
	"github.com/hookledger/hookledger/internal/when"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/taxonomy"
)

const longestPermit = time.Hour

func (a *app) vetoAllowOnceCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "allow-once",
		Short: "Let the last denied command run, once",
		Long: `Let the last denied command run once: exactly as it was written, in the same
checkout, and within a few minutes. Run this in your own terminal, then ask the
agent to try again. An agent that runs it is denied.`,
		Example: "  hookledger veto allow-once",
	}
	length := cmd.Flags().String("for", "5m", "the `DURATION` within which it may run, up to 1h")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		d, err := when.Duration(*length)
		if err == nil && d > longestPermit {
			err = errors.New("it can be allowed for an hour at most")
		}
		if err != nil {
			return usageError(cmd, fmt.Errorf("--for: %w", err))
		}
		h, err := a.openHome()
		if err != nil {
			return err
		}
		permits := home.PermitsIn(h.Dir)
		denial, err := permits.Last()
		if err != nil {
			return fmt.Errorf("%w; let the agent try it first", err)
		}
		now, options := a.now(), a.options(h)
		options.Review = nil // the denial holds only what could be recorded
		tool := envelope.Tool{Class: taxonomy.ClassShell, Command: denial.Command}
		if denial.Tool != "" {
			tool = envelope.Tool{Name: denial.Tool, Class: taxonomy.ClassOf(denial.Tool), Paths: denial.Paths}
		}
		e := options.Wrap(&adapters.Occurrence{
			Agent: taxonomy.Product, Kind: taxonomy.VetoAllowOnce, SessionID: "veto", EventID: denial.Match, Time: now,
			Cwd: denial.Dir, Project: denial.Project,
			Data: envelope.Data{
				Tool:    tool,
				Veto:    envelope.Veto{Rule: denial.Rule, Decision: envelope.Permit},
				Targets: denial.Keys,
			},
		}, normalize.Place{})
		if _, err := h.ledger.Append(cmd.Context(), []envelope.HookEventEnvelope{*e}); err != nil {
			return err
		}
		if err := permits.Grant(denial, now.Add(d)); err != nil {
			return err
		}
		toolCall := strings.TrimSpace(denial.Tool + " " + strings.Join(denial.Paths, " "))
		a.say("Allowed once, until %s: what %s was denied at %s (%s)\n  %s", now.Add(d).Format(time.TimeOnly), denial.Agent,
			denial.Time.Local().Format(time.DateTime), denial.Rule, cmp.Or(denial.Command, toolCall, "(its text was not recorded)"))
		a.say("Next: ask the agent to run it again.")
		return nil
	}
	return cmd
}
