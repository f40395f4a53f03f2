package cli

import (
	"cmp"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/taxonomy"
	"github.com/hookledger/hookledger/veto"
)

func (a *app) vetoAuditCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "audit",
		Short: "Show which recorded commands the rules would have denied",
		Long: `Show, by rule, which of the recorded commands and file operations the rules would have
denied. Use it to try a preset or a rule set before you switch it on.

They are checked as they were stored, after redaction, and by their text alone.`,
		Example: `  hookledger veto audit
  hookledger veto audit --preset destructive --since 30d
  hookledger veto audit --set secrets --set terraform`,
	}
	var f filter
	f.addFlags(a, cmd)
	asJSON := jsonFlag(cmd)
	trial := trialFlags(cmd)
	examples := cmd.Flags().Int("examples", 3, "show up to `N` different commands for each rule")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *examples < 0 {
			return usageError(cmd, errors.New("--examples cannot be negative"))
		}
		h, err := a.openHome()
		if err != nil {
			return err
		}
		options, err := a.vetoOptions(cmd, h, trial)
		if err != nil {
			return err
		}
		q, err := f.query(a, cmd, h)
		if err != nil {
			return err
		}
		q.Kinds = []taxonomy.Kind{taxonomy.ToolBefore}
		h.Settings, err = h.projects().Load(cmd.Context())
		if err != nil {
			return err
		}
		au := audit{
			home: h, adapters: a.Adapters, policyAt: options.Policy, examples: *examples,
			places: map[[2]string]auditedPlace{}, rules: map[string]*auditRow{},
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
	adapters adapters.Registry
	policyAt func(normalize.Place) veto.Policy
	examples int

	places              map[[2]string]auditedPlace // by project and folder
	rules               map[string]*auditRow
	commands, fileCalls tally
}

type auditedPlace struct {
	policy veto.Policy
	site   veto.Site
}

type tally struct{ judged, broken int }

type auditRow struct {
	Rule     string   `json:"rule"`
	Count    int      `json:"count"`
	Denied   int      `json:"denied"` // of those, how many were denied at the time
	Examples []string `json:"examples"`
}

func (au *audit) judge(e *envelope.HookEventEnvelope) error {
	tool := &e.Data.Tool
	call := veto.Call{Command: au.adapters.Traits(e.Agent).ShellText(tool)}
	if adapter := au.adapters.Get(e.Agent); adapter != nil {
		call.Files = adapter.FileUses(tool)
	}
	if call.Command == "" && len(call.Files) == 0 {
		return nil
	}
	count := &au.commands
	if call.Command == "" {
		count = &au.fileCalls
	}
	count.judged++
	place := au.place(e)
	call.Site = place.site
	if filepath.IsAbs(tool.Dir) {
		call.Dir = tool.Dir
	} else if call.Dir != "" {
		call.Dir = filepath.Join(call.Dir, tool.Dir)
	}
	v, _ := place.policy.Judge(call)
	if v.Rule == "" {
		return nil
	}
	row := au.rules[v.Rule]
	if row == nil {
		row = &auditRow{Rule: v.Rule, Examples: []string{}}
		au.rules[v.Rule] = row
	}
	count.broken++
	row.Count++
	if e.Data.Veto.Decision == envelope.Deny {
		row.Denied++
	}
	if len(row.Examples) < au.examples && !slices.Contains(row.Examples, v.Command) {
		row.Examples = append(row.Examples, strings.Clone(v.Command))
	}
	return nil
}

func (au *audit) place(e *envelope.HookEventEnvelope) auditedPlace {
	au.home.Rename(e)
	if known, ok := au.places[[2]string{e.Project, e.Cwd}]; ok {
		return known
	}
	// The folder may be gone by now, or belong to another machine.
	cwd := strings.Clone(e.Cwd)
	place := normalize.Locate(normalize.LocalFiles{}, cwd)
	if au.home.Project(place.Project) != e.Project {
		place = normalize.Place{Project: e.Project}
	}
	site := veto.Site{Home: au.home.UserHome(), Repos: []string{cmp.Or(strings.Clone(e.Git.Worktree), place.Worktree), place.Main}}
	if filepath.IsAbs(cwd) {
		site.Dir = cwd
	}
	found := auditedPlace{au.policyAt(place), site}
	au.places[[2]string{strings.Clone(e.Project), cwd}] = found
	return found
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
	if au.commands.judged+au.fileCalls.judged == 0 {
		a.note("there is no recorded command to check; hookledger import brings in what your agents did before")
		return err
	}
	a.note("%d of %s broke a rule", au.commands.broken, plural(au.commands.judged, "recorded command"))
	if au.fileCalls.broken > 0 {
		a.note("%d of %s broke a rule", au.fileCalls.broken, plural(au.fileCalls.judged, "recorded file tool call"))
	}
	return err
}
