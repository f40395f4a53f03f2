package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/projector/dream"
	"github.com/hookledger/hookledger/projector/memory"
)

func (a *app) dreamCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "dream",
		Short: "Consolidate the memories, and write them out as Markdown",
		Long: `Merge duplicates, record which values have changed, keep both where it is unsure,
age what is unused, and write the Markdown view in the home's memory/ folder.
Nothing is erased, and each ruling can be undone.

A dream starts by itself after five new sessions, or a day with at least one.`,
		Example: `  hookledger dream --dry-run
  hookledger dream --force`,
	}
	force := cmd.Flags().Bool("force", false, "dream even if it is not due")
	dryRun := cmd.Flags().Bool("dry-run", false, "show the rulings, and change nothing")
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		h, err := a.openHomeToWrite()
		switch {
		case err != nil:
			return err
		case h.Memory.Mode == config.MemoryOff:
			a.note("memory.mode is off, so there is no dream")
			return nil
		case h.origin() == "":
			a.note("there are no memories yet")
			return nil
		}
		report, err := a.syncer(h).Dreamer(h.Memory).Run(cmd.Context(), dream.Request{Now: a.now(), Force: *force, DryRun: *dryRun})
		if errors.Is(err, dream.ErrBusy) {
			return fmt.Errorf("%w; try again in a moment", err)
		} else if err != nil {
			return err
		}
		if report.Store == nil {
			a.note("no dream is due: %s; --force dreams anyway", report.Closed)
			return nil
		}
		a.dreamWithModel(cmd.Context(), h, &report, *dryRun)
		if err := a.printRulings(report.Store, report.Rulings, *asJSON); err != nil || *asJSON {
			return err
		}
		if *dryRun {
			a.say("would make %s; nothing was changed", plural(len(report.Rulings), "ruling"))
		} else {
			a.say("made %s, and wrote %s", plural(len(report.Rulings), "ruling"), h.MemoryView())
		}
		if report.Left > 0 {
			a.note("%d more are left for the next dream, which --force starts now", report.Left)
		}
		return nil
	}
	cmd.AddCommand(a.dreamLogCommand(), a.dreamUndoCommand())
	return cmd
}

func (a *app) printRulings(s *memory.Store, rulings []*memory.Ruling, asJSON bool) error {
	if asJSON {
		return printEach(a, rulings)
	}
	text := func(id string) string {
		if one := s.Get(id); one != nil {
			return textx.OneLine(one.Text, cellWidth/2)
		}
		if id == memory.Purged {
			return "(purged)"
		}
		return "(forgotten)"
	}
	t := a.newTable("RULING", "TIME", "ACTION", "MEMORY", "OTHER")
	for _, r := range rulings {
		action, other := string(r.Action), "-"
		if !r.Undone.IsZero() {
			action += ", undone"
		}
		if r.Other != "" {
			other = text(r.Other)
		}
		t.add(r.ID, a.minute(r.At), action, text(r.Memory), other)
	}
	return t.flush()
}

func (a *app) dreamLogCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "log", Short: "List the rulings, oldest first", Example: "  hookledger dream log --project ."}
	cmd.Flags().String("project", "", "only "+projectHelp)
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		m, err := a.openMemory(cmd, a.openHome, nil)
		if err != nil {
			return err
		}
		rulings := m.InForce()
		if len(rulings) == 0 {
			a.noMatch(cmd, m.home, "there are no rulings")
		}
		return a.printRulings(m.Store, rulings, *asJSON)
	}
	return cmd
}

func (a *app) dreamUndoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "undo ID",
		Short: "Take a ruling back",
		Long: `Take a ruling back, given its id or that of the memory that was replaced, merged or
aged. No later dream rules on the same two memories again.`,
		Example: "  hookledger dream undo 9c1e",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			m, err := a.openMemory(cmd, a.openHome, nil)
			if err != nil {
				return err
			}
			rulings, err := m.toUndo(strings.ToLower(args[0]))
			if err != nil {
				return fmt.Errorf("%w; see hookledger dream log", err)
			}
			if err := m.TakeBack(cmd.Context(), m.Store, rulings...); err != nil {
				return err
			}
			for _, r := range rulings {
				a.say("undid the %s of %s", r.Action, m.mention(r.Memory))
			}
			return nil
		},
	}
}

// toUndo returns the ruling whose id starts with prefix, or those on the memory whose id does.
func (m *memories) toUndo(prefix string) (rulings []*memory.Ruling, err error) {
	var named string
	for _, r := range m.InForce() {
		for _, id := range slices.Concat(m.RulingIDs(r), m.IDs(r.Memory)) {
			if prefix == "" || !r.Undone.IsZero() || !strings.HasPrefix(id, prefix) {
				continue
			}
			named = cmp.Or(named, id)
			if named != id {
				return nil, fmt.Errorf("several ids start with %q", prefix)
			}
			rulings = append(rulings, r)
		}
	}
	if len(rulings) == 0 {
		return nil, fmt.Errorf("there is no ruling %q to undo", prefix)
	}
	return rulings, nil
}
