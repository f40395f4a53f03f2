package cli

import (
	"cmp"
	"database/sql"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hookledger/hookledger/internal/base/textx"
	"github.com/hookledger/hookledger/projector/memory"
)

// layers are a project's three layers of memory.
type layers struct {
	Project  string           `json:"project"`
	Working  []memory.Turn    `json:"working"`
	Episodic []memory.Episode `json:"episodic"`
	Durable  []*memory.Memory `json:"durable"`
}

func (a *app) memoryViewCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "view",
		Short: "Show a project's recent turns, sessions and durable memories",
		Long: `Show the three layers of the current folder's project: working memory, which is
its recent turns; episodic memory, a summary of each session; and the durable memories.`,
		Example: "  hookledger memory view --limit 10",
	}
	limit, asJSON := cmd.Flags().Int("limit", 5, "show the latest `N` turns and sessions"), jsonFlag(cmd, layers{})
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *limit < 1 || *limit > 1000 {
			return usageError(cmd, errors.New("--limit takes 1 to 1000"))
		}
		var l layers
		m, err := a.openMemory(cmd, a.openHome, func(m *memories, tx *sql.Tx) (err error) {
			if l.Working, err = m.Turns(cmd.Context(), tx, m.project, *limit); err == nil {
				l.Episodic, err = m.Episodes(cmd.Context(), tx, m.project, *limit)
			}
			return err
		})
		if err != nil {
			return err
		}
		l.Project, l.Durable = m.project, m.Pick(func(one *memory.Memory) bool { return one.Status == memory.Live && one.In(m.project) })
		switch {
		case len(l.Working)+len(l.Episodic)+len(l.Durable) == 0:
			a.note("nothing is remembered of %s", scopeName(m.project, false))
			return nil
		case *asJSON:
			return a.printJSON(layers{l.Project, orEmpty(l.Working), orEmpty(l.Episodic), orEmpty(l.Durable)})
		}
		return a.printLayers(&l)
	}
	return cmd
}

// orEmpty makes a list show as [] in JSON, rather than null.
func orEmpty[T any](list []T) []T { return append([]T{}, list...) }

func (a *app) printLayers(l *layers) error {
	detail := func(label, text string) {
		if text != "" {
			a.say("    %-8s %s", label, textx.OneLine(text, cellWidth))
		}
	}
	a.say("Memory of %s\n\nWorking: %s", textx.OneLine(scopeName(l.Project, false), cellWidth), plural(len(l.Working), "recent turn"))
	for _, t := range l.Working {
		a.say("  %s  %s", a.minute(t.At), t.Agent)
		detail("you", t.Prompt)
		detail("agent", t.Response)
	}
	a.say("\nEpisodic: %s", plural(len(l.Episodic), "recent session"))
	for _, e := range l.Episodic {
		a.say("  %s  %s  %s  %s", a.minute(e.StartedAt), e.Agent, shortID(e.SessionID), plural(e.Turns, "turn"))
		detail("goal", e.Goal)
		detail("outcome", cmp.Or(e.Summary, e.LastResponse))
		detail("edited", strings.Join(e.Paths, ", "))
	}
	a.say("\nDurable: %s", countMemories(len(l.Durable)))
	err := a.printMemories(l.Durable[:min(len(l.Durable), planRows)])
	if len(l.Durable) > planRows {
		a.note("these are the latest %d; hookledger memory list shows all", planRows)
	}
	return err
}
