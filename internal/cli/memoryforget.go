package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/hookledger/hookledger/projector/memory"
)

func (a *app) memoryForgetCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "forget ID...",
		Short: "Take memories back, until you say them again",
		Long: `Take memories back. They stay forgotten after a rebuild or an import, until you
say them again. Their duplicates go with them, a global one included.
The start of an id is enough.

The turn in which one was said stays in the ledger; hookledger purge erases that.`,
		Example: "  hookledger memory forget 3fa2",
		Args:    cobra.MinimumNArgs(1),
		RunE:    a.withMemories(a.forgetMemories),
	}
}

// withMemories makes a command of a change to the memories that its arguments name.
func (a *app) withMemories(change func(context.Context, *memories, ...*memory.Memory) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, ids []string) error {
		m, err := a.openMemory(cmd, a.openHome, nil)
		named := make([]*memory.Memory, len(ids))
		for i := 0; i < len(ids) && err == nil; i++ {
			named[i], err = m.find(ids[i])
		}
		if err != nil {
			return err
		}
		return change(cmd.Context(), m, named...)
	}
}

func (a *app) forgetMemories(ctx context.Context, m *memories, named ...*memory.Memory) error {
	gone, err := m.Forget(ctx, m.Store, named...)
	if err != nil {
		return err
	}
	for _, one := range gone {
		verb := "forgot"
		if one.Suggested() {
			verb = "rejected"
		}
		a.say("%s %s: %s", verb, one.ID, one.Text)
		if one.Global && !slices.ContainsFunc(named, func(asked *memory.Memory) bool { return asked.Global }) {
			a.note("that one held everywhere; hookledger memory add --global brings it back")
		}
		for _, other := range m.ProjectCopies(one) {
			if !slices.Contains(gone, other) {
				a.note("it still holds in %s; hookledger memory forget %s ends that", other.Project, other.ID)
			}
		}
	}
	return a.loadMemory(ctx, m, nil)
}

func (a *app) memoryClearCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "clear",
		Short: "Forget all of a project's memory",
		Long: `Forget all that was said until now in the current folder's project: its durable
memories, and its working and episodic memory. The ledger stays as it is.

It shows what it would forget, and asks on a terminal. --apply goes ahead without asking.`,
		Example: `  hookledger memory clear
  hookledger memory clear --all --apply`,
	}
	global := cmd.Flags().Bool("global", false, "the memories that hold everywhere, instead")
	all := cmd.Flags().Bool("all", false, "those, and every project's")
	apply := cmd.Flags().Bool("apply", false, "forget without asking")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		withProject := cmd.Flags().Changed("project") && (*all || *global)
		if withProject || *all && *global {
			return usageError(cmd, errors.New("give only one of --project, --global and --all"))
		}
		m, err := a.openMemory(cmd, a.openHome, nil)
		if err != nil {
			return err
		}
		return a.clearMemories(cmd, m, *global, *all, *apply)
	}
	return cmd
}

func (a *app) clearMemories(cmd *cobra.Command, m *memories, global, all, apply bool) error {
	events, where := m.Clear(m.project, global, a.now()), scopeName(m.project, global)
	if all {
		events, where = m.ClearAll(a.now()), "all projects"
	}
	found := m.Pick(func(one *memory.Memory) bool {
		inScope := all || one.Global == global && one.In(m.project)
		return inScope && (one.Status == memory.Live || one.Status == memory.Pending)
	})
	if m.home.origin() == "" {
		a.note("nothing is recorded yet")
		return nil
	}
	if len(found) == 0 {
		a.suggestProjects(cmd, m.home)
	}
	if !apply {
		if err := a.printMemories(found[:min(len(found), planRows)]); err != nil {
			return err
		}
		a.say("would forget %s (%s)", countMemories(len(found)), where)
		if !a.confirm("Forget them?") {
			a.note("nothing was forgotten; --apply forgets")
			return nil
		}
	}
	if _, err := m.Apply(cmd.Context(), events...); err != nil {
		return err
	}
	a.say("forgot %s (%s)", countMemories(len(found)), where)
	return nil
}
