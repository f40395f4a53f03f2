package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/wiring"
	"github.com/hookledger/hookledger/internal/config"
)

func (a *app) installCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "install [AGENT...]",
		Short: "Wire your agents to the ledger",
		Long: `Wire agents to the ledger: those named, or all that are found on this machine.

It shows each change as a diff, and asks before it makes any. Only its own entries
change, and each file is backed up first.

Codex, Hermes and OpenClaw hold a hook back until you approve it. Install records
that approval only with --trust, or your yes at the terminal.

With --model host, your agents' own models also read your turns for memories that
the rules miss. That spends your own quota, under your provider's terms.

Agents: ` + strings.Join(a.wirable().Names(), ", "),
		Example: `  hookledger install
  hookledger install claude codex --apply --trust
  hookledger install --mcp
  hookledger install --model host
  hookledger install claude --scope project`,
	}
	flags := a.hostFlags(cmd, "user")
	apply := cmd.Flags().Bool("apply", false, "make the changes without asking")
	trust := cmd.Flags().Bool("trust", false, "also record your approval of the hook, where an agent wants one")
	mcp := cmd.Flags().Bool("mcp", false, "also register the MCP server, so that agents can search the ledger")
	provider := cmd.Flags().String("model", "", "host also has your agents' own models find memories")
	complete(cmd, "model", config.ProviderHost)
	cmd.RunE = func(cmd *cobra.Command, names []string) error {
		if cmd.Flags().Changed("model") && *provider != config.ProviderHost {
			return usageError(cmd, fmt.Errorf("--model is %q; use host, or set up another provider under [model] in config.toml", *provider))
		}
		flags.scope = cmp.Or(flags.scope, string(wiring.UserScope))
		hosts, o, err := a.pickHosts(cmd, flags, names)
		if err != nil {
			return err
		}
		if len(hosts) == 0 {
			return errNoHosts(cmd)
		}
		h, err := a.findHome()
		if err != nil {
			return err
		}
		var modelPlan *wiring.SettingsPlan
		if *provider != "" {
			modelPlan, err = planHostModel(h)
			if err != nil {
				return err
			}
			o.Model = true
		}
		o.Trust = *trust
		plans, planErr := planHosts(hosts, o, func(host *adapters.Adapter, o wiring.Options) (*wiring.Plan, error) {
			o.MCP = *mcp
			if o.MCP && len(names) == 0 && host.Wiring(o.User).MCP.Shared {
				a.note("%s: whoever chats with it could search your ledger, so it gets the MCP server only if you name it", host.Name)
				o.MCP = false
			}
			return wiring.PlanInstall(host, o)
		})
		held, failures := a.carryOut(plans, *apply, outcome{"already wired", "to be wired", "wired"})
		failures = errors.Join(failures, reopenSkillFolders(held, o))
		for _, p := range plans {
			if p.Approval != "" {
				ask := !*apply && a.canAsk() && slices.Contains(held, p)
				failures = errors.Join(failures, a.seekApproval(p, o, ask))
			}
		}
		if modelPlan != nil {
			failures = errors.Join(failures, a.switchHostModelOn(h, modelPlan, *apply))
		} else if len(plans) > 0 {
			a.offerHostModel(h, hosts)
		}
		if changed(held) {
			a.say("Next: hookledger import brings in what your agents did before, and hookledger doctor checks on them.")
		}
		return errors.Join(planErr, failures)
	}
	return cmd
}

// seekApproval asks for the user's approval of a wired hook, or says how to give it.
func (a *app) seekApproval(p hostPlan, o wiring.Options, ask bool) error {
	name := p.host.Name
	o.Trust = true
	if ask {
		approval, err := wiring.PlanInstall(p.host, o)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		a.showPlans(hostPlan{p.host, approval})
		if a.confirm(name + " holds the hook back until you approve it. Record your approval, as above?") {
			if err := approval.Apply(); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			a.say("%s: approved", name)
			return nil
		}
	}
	a.say("%s: the hook stays inactive until you approve it: install with --trust, or %s", name, p.Approval)
	return nil
}
