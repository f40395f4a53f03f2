package cli

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/taxonomy"
	"github.com/hookledger/hookledger/veto"
)

func (a *app) vetoAuditCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "audit",
		Short: "Show what the policy would have denied in the recorded history",
		Long: `Show, by rule, what the policy would have denied in the recorded history.

Commands are judged as they were stored, after redaction, and by their text alone.`,
		Example: `  hookledger veto audit
  hookledger veto audit --preset destructive --since 30d`,
	}
	var f filter
	f.addFlags(a, cmd)
	asJSON := jsonFlag(cmd)
	preset := presetFlag(cmd)
	examples := cmd.Flags().Int("examples", 3, "show up to `N` different commands for each rule")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *examples < 0 {
			return usageError(cmd, errors.New("--examples cannot be negative"))
		}
		h, err := a.openHome()
		if err != nil {
			return err
		}
		options, err := a.vetoOptions(cmd, h, *preset)
		if err != nil {
			return err
		}
		q, err := f.query(a, cmd, h)
		if err != nil {
			return err
		}
		q.Kinds = []taxonomy.Kind{taxonomy.ToolBefore}
		if h.Settings, err = h.projects().Load(cmd.Context()); err != nil {
			return err
		}
		au := audit{
			home: h, policyAt: options.Policy, examples: *examples,
			policies: map[[2]string]veto.Policy{}, rules: map[string]*auditRow{},
		}
		if err := h.ledger.Events(cmd.Context(), q, au.judge); err != nil {
			return err
		}
		return a.printAudit(&au, *asJSON)
	}
	return cmd
}

type audit struct {
	home     *openedHome
	policyAt func(normalize.Place) veto.Policy
	examples int

	policies         map[[2]string]veto.Policy // by project and folder
	rules            map[string]*auditRow
	commands, broken int
}

type auditRow struct {
	Rule     string   `json:"rule"`
	Count    int      `json:"count"`
	Denied   int      `json:"denied"` // of those, how many were denied at the time
	Examples []string `json:"examples"`
}

func (au *audit) judge(e *envelope.HookEventEnvelope) error {
	if e.Data.Tool.Command == "" {
		return nil
	}
	au.commands++
	v := au.policy(e).Check(e.Data.Tool.Command)
	if v.Rule == "" {
		return nil
	}
	row := au.rules[v.Rule]
	if row == nil {
		row = &auditRow{Rule: v.Rule, Examples: []string{}}
		au.rules[v.Rule] = row
	}
	au.broken++
	row.Count++
	if e.Data.Veto.Decision == envelope.Deny {
		row.Denied++
	}
	if len(row.Examples) < au.examples && !slices.Contains(row.Examples, v.Command) {
		row.Examples = append(row.Examples, strings.Clone(v.Command))
	}
	return nil
}

func (au *audit) policy(e *envelope.HookEventEnvelope) veto.Policy {
	au.home.Rename(e)
	policy, ok := au.policies[[2]string{e.Project, e.Cwd}]
	if !ok {
		// The folder may be gone by now, or belong to another machine.
		place := normalize.Locate(normalize.LocalFiles{}, e.Cwd)
		if au.home.Project(place.Project) != e.Project {
			place = normalize.Place{Project: e.Project}
		}
		policy = au.policyAt(place)
		au.policies[[2]string{strings.Clone(e.Project), strings.Clone(e.Cwd)}] = policy
	}
	return policy
}

func (a *app) printAudit(au *audit, asJSON bool) error {
	t := a.newTable("RULE", "COUNT", "STOPPED", "EXAMPLES")
	for _, row := range slices.SortedFunc(maps.Values(au.rules), func(x, y *auditRow) int {
		return cmp.Or(y.Count-x.Count, cmp.Compare(x.Rule, y.Rule))
	}) {
		if asJSON {
			if err := a.printJSON(row); err != nil {
				return err
			}
			continue
		}
		t.add(row.Rule, strconv.Itoa(row.Count), strconv.Itoa(row.Denied), cmp.Or(row.Examples...))
		for _, example := range row.Examples[min(1, len(row.Examples)):] {
			t.add("", "", "", example)
		}
	}
	err := t.flush()
	a.note("%d of %s broke a rule", au.broken, plural(au.commands, "recorded command"))
	return err
}
