package cli

import (
	"context"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hookledger/hookledger/projector/memory"
	"github.com/hookledger/hookledger/projector/memory/recall"
	"github.com/hookledger/hookledger/projector/skills"
)

type recalled struct {
	*memory.Memory
	Standing bool    `json:"standing"`
	Score    float64 `json:"score"`
}

func (a *app) recallCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "recall QUERY",
		Short: "Show the memories that an agent would get with a prompt",
		Long: `Show the memories that an agent would get with this prompt in the current project, the
most relevant first. Instructions and preferences are always included. Facts and
decisions are included if they match the prompt.`,
		Example: `  hookledger recall "which port does staging use?"
  hookledger recall --project github.com/acme/shop --json "add a dependency"`,
		Args: someArgs("the words of a prompt"),
	}
	cmd.Flags().String("project", "", "instead of the current one, use "+projectHelp)
	limit := limitFlag(cmd, 0, "only the first `N`; 0 for all")
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		m, err := a.openMemory(cmd, a.openHome, nil)
		if err != nil {
			return err
		}
		store := m.home.Recall(m.home.Home, a.Embedder)
		if store == nil {
			a.note("memory.mode is off, so no memory is added to a prompt")
			return nil
		}
		if len(m.Memories) > 0 && !recall.IsWhole(store.Dir) {
			if err := a.rebuildMemory(cmd.Context(), m); err != nil {
				return err
			}
		}
		rows, err := a.recallRows(cmd.Context(), m, store, strings.Join(args, " "))
		if err != nil {
			return err
		}
		if len(rows) == 0 {
			a.noMatch(cmd, m.home, "nothing is recalled for that prompt in "+scopeName(m.project, false)+"; see hookledger memory list")
		}
		if limit.n > 0 {
			rows = rows[:min(len(rows), limit.n)]
		}
		if *asJSON {
			return printEach(a, rows)
		}
		return a.printRecalled(rows)
	}
	return cmd
}

// recallRows returns the memories and skills that a prompt would be given.
func (a *app) recallRows(ctx context.Context, m *memories, store *recall.Store, prompt string) (rows []recalled, err error) {
	learned, err := a.syncer(m.home).Skills(ctx)
	if err != nil {
		return nil, err
	}
	notes, err := store.Recall(ctx, m.project, m.home.Redactor().Text(prompt))
	if err != nil {
		a.note("warning: %v", err)
	}
	for _, n := range notes {
		one := m.Get(n.ID)
		if i := slices.IndexFunc(learned, func(s skills.Skill) bool { return s.ID == n.ID }); i >= 0 {
			one = asMemory(&learned[i], n)
		}
		if one != nil {
			rows = append(rows, recalled{one, n.Standing, math.Round(n.Score*1000) / 1000})
		}
	}
	return rows, nil
}

func (a *app) printRecalled(rows []recalled) error {
	t := a.newTable("ID", "TYPE", "MATCH", "TEXT")
	for _, r := range rows {
		match := "standing"
		if r.Score > 0 {
			match = strconv.FormatFloat(r.Score, 'f', 2, 64)
		}
		t.add(r.ID, string(r.Type), match, r.Text)
	}
	return t.flush()
}
