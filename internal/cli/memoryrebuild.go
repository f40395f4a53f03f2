package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/hookledger/hookledger/projector"
	"github.com/hookledger/hookledger/projector/memory"
)

func (a *app) memoryRebuildCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "rebuild",
		Short: "Rebuild the memories from the ledger",
		Long: `Rebuild the memories of every project, their index and their Markdown files from the
ledger. What was forgotten stays forgotten, and no model is called.

--project has no effect here.`,
		Example: "  hookledger memory rebuild",
		RunE: func(cmd *cobra.Command, _ []string) error {
			h, err := a.openHome()
			m := a.newMemories(h)
			if err == nil {
				err = a.rebuildMemory(cmd.Context(), m)
			}
			if err == nil {
				a.say("rebuilt %s", countMemories(len(m.Pick(func(one *memory.Memory) bool { return one.Status == memory.Live }))))
			}
			return err
		},
	}
}

func (a *app) rebuildMemory(ctx context.Context, m *memories) error {
	s, p := a.syncer(m.home), a.newProjecting()
	s.Projectors, s.Progress = []projector.Projector{a.memoryProjector(m.home)}, p.add
	err := s.Rebuild(ctx)
	p.clear()
	if err != nil {
		return err
	}
	return a.loadMemory(ctx, m, nil)
}
