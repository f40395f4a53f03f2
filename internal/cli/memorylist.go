package cli

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/hookledger/hookledger/projector/memory"
)

const tableMemories = 50

func (a *app) memoryListCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "list [WORD...]",
		Short: "List the active memories, the latest first",
		Long: `List the active memories of all projects, the latest first. With --project, list
that project's and the global ones, which apply to every project.

With words, list only the memories that have them all, in any letter case or form.`,
		Example: `  hookledger memory list --project .
  hookledger memory list --all staging port
  hookledger memory list --type instruction --json`,
		Args: cobra.ArbitraryArgs,
	}
	typ := addTypeFlag(cmd, "only this `TYPE`")
	asJSON := jsonFlag(cmd)
	all := cmd.Flags().Bool("all", false, "also list suggestions, and memories that are no longer active")
	global := cmd.Flags().Bool("global", false, "only the global memories")
	limit := limitFlag(cmd, 0, "only the latest `N`; 0 for all (default: 50 in a table, all as JSON)")
	cmd.RunE = func(cmd *cobra.Command, words []string) error {
		m, err := a.openMemory(cmd, a.openHome, nil)
		if err != nil {
			return err
		}
		if !*asJSON {
			defer a.showNotice(cmd.Context(), m.home)
		}
		matches := memory.Search(strings.Join(words, " "))
		found := m.Pick(func(one *memory.Memory) bool {
			inScope := m.Listed(one) && (one.Global || !*global)
			hasStatus := *all || one.Status == memory.Live
			hasType := typ.value == "" || one.Type == typ.value
			return inScope && hasStatus && hasType && matches(one)
		})
		shown := found[:min(len(found), cmp.Or(limit.n, len(found)))]
		switch {
		case len(m.Memories) == 0:
			a.note("there are no memories yet; tell an agent how you work, or run hookledger memory add")
		case len(found) == 0 && !*all && slices.ContainsFunc(m.ToReview(false), matches):
			a.noMatch(cmd, m.home, "no active memory matches; hookledger memory review has suggestions")
		case len(found) == 0:
			a.noMatch(cmd, m.home, "no memory matches")
		case *asJSON:
			return printEach(a, shown)
		case !limit.given && len(found) > tableMemories:
			err = a.printMemories(found[:tableMemories])
			a.note("these are the latest %d of %d memories; --limit 0 shows all", tableMemories, len(found))
		default:
			err = a.printMemories(shown)
		}
		return err
	}
	return cmd
}

func (a *app) printMemories(list []*memory.Memory) error {
	t := a.newTable("ID", "TYPE", "SAID", "PROJECT", "TEXT")
	scope := func(m *memory.Memory) string { return scopeName(m.Project, m.Global) }
	scopes := shortProjects(list, scope)
	for _, m := range list {
		text := m.Text
		if m.Status != memory.Live {
			text = "[" + string(m.Status) + "] " + text
		} else if m.Aged {
			text = "[aged] " + text
		}
		said := m.LastSaid.In(a.now().Location()).Format(time.DateOnly)
		t.add(m.ID, string(m.Type), said, scopes[scope(m)], text)
	}
	return t.flush()
}
