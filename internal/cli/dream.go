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
		Short: "Tidy the memories: merge duplicates and retire outdated ones",
		Long: `A dream is a clean-up of the memories. It merges duplicates, records which ones a newer
memory has replaced, flags those that may conflict, and ranks unused ones lower. It also
writes the memories as Markdown to memory/ in the home. Nothing is erased, and each
change can be undone.

You rarely need to run it. It starts by itself after five new sessions, or after a day
with at least one.`,
		Example: `  hookledger dream --dry-run
  hookledger dream --force`,
	}
	force := cmd.Flags().Bool("force", false, "run now, even if it is not due")
	dryRun := cmd.Flags().Bool("dry-run", false, "show the changes, and change nothing")
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		h, err := a.openHomeToWrite()
		switch {
		case err != nil:
			return err
		case h.Memory.Mode == config.MemoryOff:
			a.note("memory.mode is off, so there is nothing to tidy")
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
		if err := a.printChanges(report.Store, report.Changes, *asJSON); err != nil || *asJSON {
			return err
		}
		if *dryRun {
			a.say("would make %s; nothing was changed", plural(len(report.Changes), "change"))
		} else {
			a.say("made %s, and wrote %s", plural(len(report.Changes), "change"), h.MemoryView())
		}
		if report.Left > 0 {
			a.note("%d more are left for the next dream, which --force starts now", report.Left)
		}
		return nil
	}
	cmd.AddCommand(a.dreamLogCommand(), a.dreamUndoCommand())
	return cmd
}

func (a *app) printChanges(s *memory.Store, changes []*memory.Change, asJSON bool) error {
	if asJSON {
		return printEach(a, changes)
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
	t := a.newTable("CHANGE", "TIME", "ACTION", "MEMORY", "OTHER")
	for _, r := range changes {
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
	cmd := &cobra.Command{Use: "log", Short: "List the changes to memories, oldest first", Example: "  hookledger dream log --project ."}
	cmd.Flags().String("project", "", "only "+projectHelp)
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		m, err := a.openMemory(cmd, a.openHome, nil)
		if err != nil {
			return err
		}
		changes := m.Applied()
		if len(changes) == 0 {
			a.noMatch(cmd, m.home, "there are no changes to memories")
		}
		return a.printChanges(m.Store, changes, *asJSON)
	}
	return cmd
}

func (a *app) dreamUndoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "undo ID",
		Short: "Undo a change to a memory",
		Long: `Undo a change, given its id from dream log, or the id of the memory that was replaced,
merged or aged. No later dream changes the same two memories again. Undoing one of your
edits brings back the earlier wording.`,
		Example: "  hookledger dream undo 9c1e",
		Args:    oneArg("the id of a change, from hookledger dream log"),
		RunE: func(cmd *cobra.Command, args []string) error {
			m, err := a.openMemory(cmd, a.openHome, nil)
			if err != nil {
				return err
			}
			changes, err := m.toUndo(strings.ToLower(args[0]))
			if err != nil {
				return fmt.Errorf("%w; see hookledger dream log", err)
			}
			if err := m.Undo(cmd.Context(), m.Store, changes...); err != nil {
				return err
			}
			for _, r := range changes {
				what := string(r.Action)
				if r.Edit {
					what = "edit"
				}
				a.say("undid the %s of %s", what, m.mention(r.Memory))
			}
			return nil
		},
	}
}

// toUndo returns the change whose id starts with prefix, or those on the memory whose id does.
func (m *memories) toUndo(prefix string) (changes []*memory.Change, err error) {
	var named string
	for _, r := range m.Applied() {
		for _, id := range slices.Concat(m.ChangeIDs(r), m.IDs(r.Memory)) {
			if prefix == "" || !m.Holds(r) || !strings.HasPrefix(id, prefix) {
				continue
			}
			named = cmp.Or(named, id)
			if named != id {
				return nil, fmt.Errorf("several ids start with %q", prefix)
			}
			changes = append(changes, r)
		}
	}
	if len(changes) == 0 {
		return nil, fmt.Errorf("there is no change %q to undo", prefix)
	}
	return changes, nil
}
