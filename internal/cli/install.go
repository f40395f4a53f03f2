package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/adapters/history"
	"github.com/hookledger/hookledger/adapters/wiring"
	"github.com/hookledger/hookledger/internal/config"
)

func (a *app) installCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "install [AGENT...]",
		Short: "Add hookledger's hooks to your agents' settings",
		Long: `Add hookledger's hooks to the agents that you name, or to all that are found on
this machine. An agent that has the hooks is "wired": its sessions are recorded,
and its commands are checked before they run.

It prints one line for each agent, and asks before it changes a file. Answer d, or
give --diff, to see the changes. Only hookledger's own entries change, and uninstall
takes them out again. Then it offers to import the agents' earlier sessions.

With no terminal it changes nothing unless you give --apply. If you name an agent,
it then prints that agent's diff.

Codex, Hermes and OpenClaw do not run a hook until you approve it. Install records
that approval only with --trust, or if you say yes when it asks.

With --model host, your agents' own models also read your turns for memories that
the rules miss. That spends your own quota, under your provider's terms.

Agents: ` + strings.Join(a.wirable().Names(), ", "),
		Example: `  hookledger install
  hookledger install --diff
  hookledger install claude codex --apply --trust
  hookledger install --mcp
  hookledger install --model host
  hookledger install claude --scope project`,
	}
	flags := a.hostFlags(cmd, "user")
	planning := addPlanFlags(cmd)
	trust := cmd.Flags().Bool("trust", false, "also record your approval of the hook, for the agents that require one")
	mcp := cmd.Flags().Bool("mcp", false, "also register the MCP server, so that agents can search the ledger")
	provider := cmd.Flags().String("model", "", "give `host` to have your agents' own models find memories too")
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
		plans, planErr := planHosts(hosts, o, installPlanner(*mcp, len(names) > 0))
		if errors.Is(planErr, wiring.ErrTemporary) {
			return planErr
		}
		run := &wiringRun{
			app: a, planFlags: *planning, words: planWords{"already wired", "to be wired", "wired"},
			hosts: hosts, plans: plans, userHome: o.User.Home,
		}
		run.showDiffOfNamed(names)
		held, failures := run.carryOut()
		failures = errors.Join(planErr, failures, reopenSkillFolders(held, o))
		hasDeclined := run.unapplied && a.canAsk()
		if hasDeclined && modelPlan == nil {
			run.noteUnapplied()
			return failures
		}
		failures = errors.Join(failures, run.seekApprovals(o, held))
		if modelPlan != nil {
			failures = errors.Join(failures, a.switchHostModelOn(h, modelPlan, run.apply))
		} else if len(plans) > 0 {
			a.offerHostModel(h, hosts)
		}
		if run.unapplied {
			run.noteUnapplied()
		} else if len(held) > 0 {
			failures = errors.Join(failures, run.offerNextStep(cmd.Context(), o, held))
		}
		return failures
	}
	return cmd
}

// installPlanner returns what plans one host's wiring. A host that others chat with gets the MCP server only if it was named.
func installPlanner(withMCP, isNamed bool) planner {
	return func(host *adapters.Adapter, o wiring.Options) (*wiring.Plan, error) {
		withholdsMCP := withMCP && !isNamed && host.Wiring(o.User).MCP.Shared
		o.MCP = withMCP && !withholdsMCP
		plan, err := wiring.PlanInstall(host, o)
		if err == nil && withholdsMCP {
			plan.Notes = append(plan.Notes, "whoever chats with it could search your ledger, so it gets the MCP server only if you name it")
		}
		return plan, err
	}
}

func (r *wiringRun) seekApprovals(o wiring.Options, held []hostPlan) (failures error) {
	for _, p := range r.plans {
		if p.Approval != "" {
			failures = errors.Join(failures, r.seekApproval(p, o, slices.Contains(held, p)))
		}
	}
	return failures
}

// seekApproval asks for the user's approval of a hook that is wired, or says how to give it.
func (r *wiringRun) seekApproval(p hostPlan, o wiring.Options, isWired bool) error {
	name := p.host.Name
	o.Trust = true
	if isWired && !r.apply && r.canAsk() {
		plan, err := wiring.PlanInstall(p.host, o)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		approval := hostPlan{p.host, plan}
		if r.diff {
			r.showDiffs(approval)
		}
		question := name + " does not run a hook until you approve it. Record your approval?"
		if r.confirmPlans(question, approval) {
			if err := approval.Apply(); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			r.say("%s: approved", name)
			return nil
		}
	}
	r.say("%s: the hook stays inactive until you approve it: install with --trust, or %s", name, p.Approval)
	return nil
}

// offerNextStep offers to import the history of the agents that have just been wired, and says what to try next.
func (r *wiringRun) offerNextStep(ctx context.Context, o wiring.Options, held []hostPlan) (failures error) {
	wired := changedHosts(held)
	if len(wired) == 0 {
		r.say("\nNext: hookledger sessions lists what has been recorded, and hookledger doctor checks each agent.")
		return nil
	}
	machine := history.Machine{Adapters: r.Adapters, Home: o.User.Home, Getenv: r.getenv}
	withHistory := slices.DeleteFunc(wired, func(agent string) bool { return len(machine.Files(agent)) == 0 })
	question := fmt.Sprintf("Import the earlier sessions of %s? Their files are only read.", strings.Join(withHistory, ", "))
	var next string
	switch {
	case len(withHistory) == 0:
		next = "work with an agent as usual, and hookledger sessions then lists what it did"
	case r.apply || !r.confirm(question):
		next = "hookledger import brings in what your agents did before, and hookledger doctor checks on them"
	default:
		for _, agent := range withHistory {
			r.note("importing from %s", agent)
			_, err := r.runImport(ctx, importRequest{agent: agent})
			failures = errors.Join(failures, err)
		}
		next = afterImport
	}
	r.say("\nRestart any agent that is running, so that it loads the hooks.\nNext: %s.", next)
	return failures
}
