package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hookledger/hookledger/projector/memory"
)

func (a *app) memoryReviewCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "review",
		Short: "Accept, edit or reject the memories that need a look",
		Long: `Go through what an agent has asked to remember, which is not recalled until you
accept it, and the memories that may conflict. On a terminal it asks about each.
Otherwise it lists them, for the subcommands.`,
		Example: `  hookledger memory review
  hookledger memory review --all --project .
  hookledger memory review accept 3fa2`,
	}
	all := cmd.Flags().Bool("all", false, "also every memory that you have not added or accepted yourself")
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		m, err := a.openMemory(cmd, a.openHomeToWrite, nil)
		if err != nil {
			return err
		}
		waiting := m.ToReview(*all)
		switch {
		case len(waiting) == 0:
			a.noMatch(cmd, m.home, "nothing waits for review")
		case *asJSON:
			err = printEach(a, waiting)
		case a.canAsk():
			err = a.reviewEach(cmd.Context(), m, waiting)
		default:
			err = a.printMemories(waiting)
			a.note("decide with hookledger memory review accept|edit|reject ID")
		}
		return err
	}
	cmd.AddCommand(&cobra.Command{
		Use: "accept ID...", Short: "Approve memories", Example: "  hookledger memory review accept 3fa2",
		Args: cobra.MinimumNArgs(1), RunE: a.withMemories(a.acceptMemories),
	}, &cobra.Command{
		Use: "reject ID...", Short: "Forget memories", Example: "  hookledger memory review reject 3fa2",
		Args: cobra.MinimumNArgs(1), RunE: a.withMemories(a.forgetMemories),
	}, a.memoryEditCommand())
	return cmd
}

func (a *app) acceptMemories(ctx context.Context, m *memories, named ...*memory.Memory) error {
	if err := m.Accept(ctx, named...); err != nil {
		return err
	}
	for _, one := range named {
		a.say("accepted %s: %s", one.ID, one.Text)
	}
	return nil
}

func (a *app) memoryEditCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "edit ID [TEXT]",
		Short: "Put a memory in your own words, or change its type",
		Example: `  hookledger memory review edit 3fa2 "Use pnpm, never npm"
  hookledger memory review edit 3fa2 --type instruction`,
		Args: cobra.MinimumNArgs(1),
	}
	typ := addTypeFlag(cmd, "its new type")
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		var text string
		if len(args) > 1 || typ.value == "" {
			if text, err = memory.CheckText(strings.Join(args[1:], " ")); err != nil {
				return usageError(cmd, err)
			}
		}
		m, err := a.openMemory(cmd, a.openHomeToWrite, nil)
		if err != nil {
			return err
		}
		one, err := m.find(args[0])
		if err != nil {
			return err
		}
		return a.addMemory(cmd.Context(), m, *asJSON, m.Rewording(one, text, typ.value))
	}
	return cmd
}

func (a *app) reviewEach(ctx context.Context, m *memories, waiting []*memory.Memory) (err error) {
	conflicts := m.Conflicts()
	for i := 0; i < len(waiting) && err == nil; i++ {
		one := waiting[i]
		a.say("\n%d of %d: %s (%s, %s, by %s)", i+1, len(waiting), m.mention(one.ID), one.Type, scopeName(one.Project, one.Global), one.By)
		for _, id := range conflicts[one.ID] {
			a.say("may conflict with %s", m.mention(id))
		}
		answer, ok := a.ask("[a]ccept, [e]dit, [r]eject, [s]kip or [q]uit?")
		answer = strings.ToLower(answer)
		switch {
		case !ok, answer == "q", answer == "quit":
			return nil
		case answer == "a", answer == "accept":
			err = a.acceptMemories(ctx, m, one)
		case answer == "r", answer == "reject":
			err = a.forgetMemories(ctx, m, one)
		case answer == "e", answer == "edit":
			text, _ := a.ask("New text:")
			if text, textErr := memory.CheckText(text); textErr != nil {
				a.note("%v", textErr)
				i--
			} else {
				err = a.addMemory(ctx, m, false, m.Rewording(one, text, ""))
			}
		}
	}
	return err
}
