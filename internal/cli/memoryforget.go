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
		Short: "Forget memories",
		Long: `Forget memories, with their duplicates, even a global one. They stay forgotten after
a rebuild or an import, unless you tell an agent the same thing again.

The turn that a memory came from stays in the ledger. hookledger purge erases that.`,
		Example: "  hookledger memory forget 3fa2",
		Args:    someArgs(memoryArgument),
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
			a.note("that one applied to every project; hookledger memory add --global brings it back")
		}
		for _, other := range m.ProjectCopies(one) {
			if !slices.Contains(gone, other) {
				a.note("it still applies in %s; hookledger memory forget %s forgets that too", other.Project, other.ID)
			}
		}
	}
	return a.loadMemory(ctx, m, nil)
}

func (a *app) memoryClearCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "clear",
		Short: "Forget all of a project's memories",
		Long: `Forget everything that has been learned so far in the current project: its memories,
and its summaries of recent turns and sessions. The ledger stays as it is.

It shows what it would forget, and asks on a terminal. --apply goes ahead without asking.`,
		Example: `  hookledger memory clear
  hookledger memory clear --all --apply`,
	}
	global := cmd.Flags().Bool("global", false, "forget the global memories instead, which apply to every project")
	all := cmd.Flags().Bool("all", false, "forget the global memories and those of every project")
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
			a.note("nothing was forgotten; --apply goes ahead")
			return nil
		}
	}
	if _, err := m.Apply(cmd.Context(), events...); err != nil {
		return err
	}
	a.say("forgot %s (%s)", countMemories(len(found)), where)
	return nil
}
