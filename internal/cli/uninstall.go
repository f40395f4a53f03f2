package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/hookledger/hookledger/adapters/wiring"
)

func (a *app) uninstallCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "uninstall [AGENT...]",
		Short: "Take the wiring out of your agents' files",
		Long: `Take hookledger's own entries out of the files of the agents named, or of all.

A file that you have not changed since comes back byte for byte. The copies of
learned skills go too, but for those that you have edited. The ledger stays.`,
		Example: `  hookledger uninstall
  hookledger uninstall gemini --apply`,
	}
	flags := a.hostFlags(cmd, "user")
	apply := cmd.Flags().Bool("apply", false, "make the changes without asking")
	cmd.RunE = func(cmd *cobra.Command, names []string) error {
		hosts, o, err := a.pickHosts(cmd, flags, names)
		if err != nil {
			return err
		}
		if len(hosts) == 0 {
			a.say("No agent is wired.")
		}
		plans, planErr := planHosts(hosts, o, wiring.PlanUninstall)
		done, failures := a.carryOut(plans, *apply, outcome{"not wired", "to be unwired", "unwired"})
		if *apply || changed(done) {
			failures = errors.Join(failures, a.closeSkillFolders(cmd.Context(), done, o))
		}
		if changed(done) {
			a.say("What was recorded stays. To erase it, delete the home that hookledger doctor names.")
		}
		return errors.Join(planErr, failures)
	}
	return cmd
}
