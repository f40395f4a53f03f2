package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hookledger/hookledger/projector/memory"
)

// reviewRows is how many memories a review shows at a time.
const reviewRows = 7

const suggestionArgument = "a suggestion's id, from hookledger memory review"

func (a *app) memoryReviewCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "review",
		Short: "Accept, edit or reject suggested memories",
		Long: `Go through the memories that may conflict, and then the suggestions, the best first.
No agent gets a suggestion until you accept it. One that you leave expires after four weeks.

On a terminal it asks about each one. Otherwise it lists them, with the ids that the
subcommands take.`,
		Example: `  hookledger memory review
  hookledger memory review --all --project .
  hookledger memory review accept 3fa2`,
	}
	all := cmd.Flags().Bool("all", false, "review every suggestion, and every memory that you have not added or accepted yourself")
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		m, err := a.openMemory(cmd, a.openHomeToWrite, nil)
		if err != nil {
			return err
		}
		waiting := m.ToReview(*all)
		best := waiting
		if !*all {
			best = waiting[:min(len(waiting), reviewRows)]
		}
		switch {
		case len(waiting) == 0:
			a.noMatch(cmd, m.home, "nothing is waiting for review")
		case *asJSON:
			return printEach(a, waiting)
		case a.canAsk():
			err = a.reviewEach(cmd.Context(), m, best)
		default:
			err = a.listForReview(m, best)
		}
		if len(best) < len(waiting) {
			a.note("%d more are less likely to matter; --all goes through them", len(waiting)-len(best))
		}
		return err
	}
	cmd.AddCommand(&cobra.Command{
		Use: "accept ID...", Short: "Accept suggestions, so that agents get them", Example: "  hookledger memory review accept 3fa2",
		Args: someArgs(suggestionArgument), RunE: a.withMemories(a.acceptMemories),
	}, &cobra.Command{
		Use: "reject ID...", Short: "Reject suggestions, so that they are not made again", Example: "  hookledger memory review reject 3fa2",
		Args: someArgs(suggestionArgument), RunE: a.withMemories(a.forgetMemories),
	}, a.memoryEditCommand())
	return cmd
}

// listForReview is the review where nobody can be asked.
func (a *app) listForReview(m *memories, waiting []*memory.Memory) error {
	err := a.printMemories(waiting)
	for _, one := range waiting {
		for _, warning := range m.reviewWarnings(one) {
			a.note("%s: %s", one.ID, warning)
		}
	}
	a.note("decide with hookledger memory review accept|edit|reject ID")
	return err
}

// reviewWarnings returns what the user should know before accepting a memory.
func (m *memories) reviewWarnings(one *memory.Memory) (warnings []string) {
	for _, id := range m.Conflicts()[one.ID] {
		warnings = append(warnings, "may conflict with "+m.mention(id))
	}
	for _, old := range m.AtStake(one) {
		warnings = append(warnings, "accepting it replaces "+m.mention(old.ID))
	}
	return warnings
}

// acceptMemories says what has become of each memory, as the store then has it.
func (a *app) acceptMemories(ctx context.Context, m *memories, named ...*memory.Memory) error {
	before := m.Store
	if err := m.Accept(ctx, named...); err != nil {
		return err
	}
	if err := a.loadMemory(ctx, m, nil); err != nil {
		return err
	}
	a.noteMemoryOff(m)
	for _, was := range named {
		one := m.Get(was.ID)
		switch {
		case one == nil:
			a.say("%s was forgotten meanwhile", was.ID)
		case one.Status == memory.Live:
			a.say("accepted %s: %s", one.ID, one.Text)
			a.sayEffects(m, before, one)
		default:
			a.say("%s is not active: it was replaced by %s", one.ID, m.mention(one.Successor))
		}
	}
	return nil
}

func (a *app) memoryEditCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "edit ID [TEXT]",
		Short: "Change a memory's wording or type",
		Example: `  hookledger memory review edit 3fa2 "Use pnpm, never npm"
  hookledger memory review edit 3fa2 --type instruction`,
		Args: someArgs(memoryArgument),
	}
	typ := addTypeFlag(cmd, "its new `TYPE`")
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		var text string
		if len(args) > 1 || typ.value == "" {
			text, err = memory.CheckText(strings.Join(args[1:], " "))
			if err != nil {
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

// reviewEach asks about each memory that an earlier answer has not settled.
func (a *app) reviewEach(ctx context.Context, m *memories, waiting []*memory.Memory) error {
	for i, was := range waiting {
		one := m.Get(was.ID)
		if one == nil || one.Status != was.Status {
			continue
		}
		a.say("\n%d of %d: %s (%s, %s, by %s)", i+1, len(waiting), m.mention(one.ID), one.Type, scopeName(one.Project, one.Global), one.By)
		for _, warning := range m.reviewWarnings(one) {
			a.say("%s", warning)
		}
		quit, err := a.reviewOne(ctx, m, one)
		if quit || err != nil {
			return err
		}
	}
	return nil
}

// reviewOne asks until it gets an answer that it understands. An empty one skips.
func (a *app) reviewOne(ctx context.Context, m *memories, one *memory.Memory) (quit bool, err error) {
	for {
		answer, ok := a.ask("[a]ccept, [e]dit, [r]eject, [s]kip or [q]uit?")
		if !ok {
			return true, nil
		}
		switch strings.ToLower(answer) {
		case "q", "quit":
			return true, nil
		case "s", "skip", "":
			return false, nil
		case "a", "accept", "y", "yes":
			return false, a.acceptMemories(ctx, m, one)
		case "r", "reject", "n", "no":
			return false, a.forgetMemories(ctx, m, one)
		case "e", "edit":
			typed, _ := a.ask("New text:")
			text, err := memory.CheckText(typed)
			if err == nil {
				return false, a.addMemory(ctx, m, false, m.Rewording(one, text, ""))
			}
			a.note("%v", err)
		}
	}
}
