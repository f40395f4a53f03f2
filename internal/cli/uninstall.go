package cli

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/hookledger/hookledger/adapters/wiring"
	"github.com/hookledger/hookledger/internal/rescue"
)

func (a *app) uninstallCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "uninstall [AGENT...]",
		Short: "Remove hookledger's hooks from your agents' settings",
		Long: `Remove hookledger's own entries from the settings of the agents that you name, or of all.

It prints one line for each agent, and asks before it changes a file. Answer d, or
give --diff, to see the changes. A file that you have not edited since install comes
back byte for byte.

The agents' copies of learned skills are removed too, except those that you have
edited. The ledger stays.`,
		Example: `  hookledger uninstall
  hookledger uninstall --diff
  hookledger uninstall gemini --apply`,
	}
	flags := a.hostFlags(cmd, "user")
	planning := addPlanFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, names []string) error {
		hosts, o, err := a.pickHosts(cmd, flags, names)
		if err != nil {
			return err
		}
		if len(hosts) == 0 {
			a.say("No agent is wired.")
		}
		plans, planErr := planHosts(hosts, o, wiring.PlanUninstall)
		run := &wiringRun{
			app: a, planFlags: *planning, words: planWords{"not wired", "to be unwired", "unwired"},
			hosts: hosts, plans: plans, userHome: o.User.Home,
		}
		run.showDiffOfNamed(names)
		done, failures := run.carryOut()
		hasChanged := countChanges(done) > 0
		if run.apply || hasChanged {
			failures = errors.Join(failures, a.closeSkillFolders(cmd.Context(), done, o))
		}
		if run.unapplied {
			run.noteUnapplied()
		}
		if hasChanged {
			a.say("\nRestart any agent that is running, so that it drops the hooks.")
			a.say("What was recorded stays in %s. To erase it, delete that folder.", o.Home)
			a.noteKeptCopies(o)
		}
		return errors.Join(planErr, failures)
	}
	return cmd
}

// noteKeptCopies names the folder of restorable copies, if there is one, since it lies outside the home.
func (a *app) noteKeptCopies(o wiring.Options) {
	dir := rescue.Find(a.getenv, o.User.Home).Dir()
	if _, err := os.Stat(dir); err == nil {
		a.say("The copies of files that agents deleted or overwrote stay in %s.", dir)
	}
}
