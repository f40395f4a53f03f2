package cli

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hookledger/hookledger"
	"github.com/hookledger/hookledger/internal/textio"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/veto"
)

func (a *app) vetoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "veto",
		Short: "See and test the rules that stop dangerous commands, or override one",
		Long: `The veto checks each command that an agent is about to run. It denies those that break
a rule, such as git reset --hard, and tells the agent a safer way.

Choose the rules under [veto] in config.toml. Its preset is one of:
  full         Every rule denies. This is the default.
  destructive  Only the rules that protect your work or your history deny.
  warn         Broken rules are recorded, and none denies.`,
		Example: `  hookledger veto check "git reset --hard"
  hookledger veto allow-once`,
	}
	cmd.AddCommand(a.vetoAllowOnceCommand(), a.vetoCheckCommand(), a.vetoRulesCommand(), a.vetoSetsCommand(), a.vetoAuditCommand())
	return cmd
}

// A policyTrial changes the configured policy for one command.
type policyTrial struct {
	preset string
	sets   []string
}

func trialFlags(cmd *cobra.Command) *policyTrial {
	trial := new(policyTrial)
	cmd.Flags().StringVar(&trial.preset, "preset", "", "use this `PRESET` instead of the config's: full, destructive or warn")
	complete(cmd, "preset", string(veto.Full), string(veto.Destructive), string(veto.Warn))
	cmd.Flags().StringSliceVar(&trial.sets, "set", nil, "also apply the rule set `NAME`; see hookledger veto sets")
	complete(cmd, "set", ruleSetNames()...)
	return trial
}

// vetoOptions returns the surroundings of a hook, with the policy that is being tried.
func (a *app) vetoOptions(cmd *cobra.Command, h *openedHome, trial *policyTrial) (hookledger.Options, error) {
	o := a.options(h)
	o.Getenv = h.Getenv
	preset := veto.Preset(trial.preset)
	if err := (veto.Policy{Preset: preset, Sets: trial.sets}).Validate(); err != nil {
		return o, usageError(cmd, err)
	}
	configured := o.Policy
	o.Policy = func(place normalize.Place) veto.Policy {
		policy := configured(place)
		policy.Preset, policy.Sets = cmp.Or(preset, policy.Preset), slices.Concat(policy.Sets, trial.sets)
		return policy
	}
	return o, nil
}

func (a *app) vetoCheckCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check COMMAND|-",
		Short: "Say whether a command would be denied in this folder, without running it",
		Long: `Say whether a command would be denied in this folder, without running it.

The exit status is 0 if it is allowed, 1 if it is denied, and 2 on an error.`,
		Example: `  hookledger veto check "git add . && git commit -m wip"
  hookledger veto check --json - <script.sh`,
		Args: someArgs("a command to check, in quotes, or - to read it from stdin"),
	}
	cmd.Flags().SetInterspersed(false) // the flags of an unquoted command are its own
	asJSON := jsonFlag(cmd)
	trial := trialFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		command, err := a.commandArgument(cmd, args)
		if err != nil {
			return usageError(cmd, err)
		}
		h, err := a.findHome()
		if err == nil {
			err = h.Err
		}
		if err != nil {
			return exit{2, err}
		}
		options, err := a.vetoOptions(cmd, h, trial)
		if err != nil {
			return err
		}
		return a.printVerdict(options.Check(command, here()), *asJSON)
	}
	return cmd
}

// commandArgument takes a command in quotes, with our flags after it, or as
// separate words, or from stdin.
func (a *app) commandArgument(cmd *cobra.Command, args []string) (string, error) {
	ours := false
	if len(args) > 1 {
		name, _, _ := strings.Cut(args[1], "=")
		ours = name == "--json" || name == "--preset" || name == "--set"
	}
	if len(args) > 1 && !ours && !strings.ContainsAny(args[0], " \t\n") {
		return normalize.ShellJoin(args...), nil
	}
	if err := cmd.Flags().Parse(args[1:]); err != nil {
		return "", err
	}
	if len(args) > 1 && cmd.Flags().NArg() > 0 {
		return "", errors.New("put the whole command in one pair of quotes")
	}
	if args[0] != "-" {
		return args[0], nil
	}
	// In any encoding, this much is too long for the veto, which then says so.
	text, err := io.ReadAll(io.LimitReader(a.stdin, 4*veto.MaxCommand))
	return textio.Decode(text), err
}

func (a *app) printVerdict(v veto.Verdict, asJSON bool) error {
	decision := "allow"
	if v.Deny {
		decision = "deny"
	}
	switch {
	case asJSON:
		if err := a.printJSON(verdictRow{decision, v.Rule, v.Reason, v.Command}); err != nil {
			return exit{2, err}
		}
	case v.Rule == "":
		a.say("%s", decision)
	default:
		a.say("%s: %s\n%s", decision, v.Rule, v.Reason)
	}
	if v.Deny {
		return exit{status: 1}
	}
	return nil
}

func (a *app) vetoRulesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rules",
		Short: "List the rules, and whether each applies in this folder",
		Example: `  hookledger veto rules
  hookledger veto rules --preset destructive --json`,
	}
	asJSON := jsonFlag(cmd)
	trial := trialFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		h, err := a.openHome()
		if err != nil {
			return err
		}
		options, err := a.vetoOptions(cmd, h, trial)
		if err != nil {
			return err
		}
		policy, t := options.Policy(here()), a.newTable("RULE", "GROUP", "ACTION", "COMMANDS")
		for _, rule := range policy.Rules() {
			action := "deny"
			if !rule.Enabled {
				action = "off"
			} else if policy.Preset == veto.Warn {
				action = "warn"
			}
			if !*asJSON {
				t.add(rule.Name, string(rule.Group), action, strings.ReplaceAll(rule.Denies, "`", ""))
			} else if err := a.printJSON(ruleRow{rule.Name, rule.Group, action, rule.Denies, rule.Loses, rule.Suggestion}); err != nil {
				return err
			}
		}
		return t.flush()
	}
	return cmd
}

type ruleRow struct {
	Rule       string     `json:"rule"`
	Group      veto.Group `json:"group"`
	Action     string     `json:"action"`
	Denies     string     `json:"denies"`
	Loses      string     `json:"loses,omitempty"`
	Suggestion string     `json:"suggestion"`
}

type verdictRow struct {
	Decision string `json:"decision"`
	Rule     string `json:"rule"`
	Reason   string `json:"reason"`
	Command  string `json:"command,omitempty"`
}
