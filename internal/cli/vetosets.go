package cli

import (
	"io"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/hookledger/hookledger/veto"
)

type ruleSetRow struct {
	Set     string   `json:"set"`
	Enabled bool     `json:"enabled"`
	Covers  string   `json:"covers"`
	Rules   []string `json:"rules"`
}

func ruleSetNames() (names []string) {
	for _, set := range veto.RuleSets() {
		names = append(names, set.Name)
	}
	return names
}

func (a *app) vetoSetsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "sets [SET]",
		Short: "List the rule sets that you can switch on, or print one",
		Long: `List the rule sets that you can switch on, or print the rules of one.

Try one on your history with "hookledger veto audit --set SET". To switch it on,
add its name to sets under [veto] in config.toml.`,
		Example: `  hookledger veto sets
  hookledger veto sets terraform`,
		Args:      atMostOneArg,
		ValidArgs: ruleSetNames(),
	}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return a.listRuleSets(veto.RuleSets(), *asJSON)
		}
		set, err := veto.FindRuleSet(args[0])
		if err != nil {
			return usageError(cmd, err)
		}
		if *asJSON {
			return a.listRuleSets([]*veto.RuleSet{set}, true)
		}
		_, err = io.WriteString(a.stdout, set.Source())
		return err
	}
	return cmd
}

func (a *app) listRuleSets(sets []*veto.RuleSet, asJSON bool) error {
	h, err := a.openHome()
	if err != nil {
		return err
	}
	enabled := a.options(h).Policy(here()).Sets
	t := a.newTable("SET", "STATE", "RULES", "DENIES")
	for _, set := range sets {
		row := ruleSetRow{Set: set.Name, Enabled: slices.Contains(enabled, set.Name), Covers: set.Covers}
		for _, rule := range set.Rules() {
			row.Rules = append(row.Rules, rule.Name)
		}
		state := "off"
		if row.Enabled {
			state = "on"
		}
		if !asJSON {
			t.add(row.Set, state, strconv.Itoa(len(row.Rules)), row.Covers)
		} else if err := a.printJSON(row); err != nil {
			return err
		}
	}
	return t.flush()
}
