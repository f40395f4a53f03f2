package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/hookledger/hookledger/internal/health"
)

func (a *app) verifyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "verify [AGENT...]",
		Short: "Check only your agents' hooks, for use in a script",
		Long: `Check that the hooks are in the settings of the agents that you name, or of all that are
found on this machine. It changes nothing, and exits 1 unless every agent is ok.

hookledger doctor checks this and everything else.`,
		Example: `  hookledger verify
  hookledger verify codex --json`,
	}
	flags := a.hostFlags(cmd, "whichever is wired")
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, names []string) error {
		hosts, o, err := a.pickHosts(cmd, flags, names)
		if err != nil {
			return err
		}
		if len(hosts) == 0 {
			return errNoHosts(cmd)
		}
		findings := make([]health.Finding, len(hosts))
		for i, host := range hosts {
			findings[i], err = health.Verify(host, o)
			if err != nil {
				return err
			}
		}
		if err := a.printFindings(findings, *asJSON); err != nil {
			return err
		}
		if i := slices.IndexFunc(findings, func(f health.Finding) bool { return f.Code != health.OK }); i >= 0 {
			return fmt.Errorf("%s: %s; %s", findings[i].Agent, findings[i].Code, findings[i].Next)
		}
		return nil
	}
	return cmd
}
