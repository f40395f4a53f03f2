package cli

import (
	"cmp"
	"database/sql"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hookledger/hookledger/internal/textx"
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
		Short: "Show a project's recent turns, session summaries and memories",
		Long: `Show the three layers of the current project's memory:

  working   its recent turns
  episodic  a summary of each session
  durable   the memories that agents get`,
		Example: "  hookledger memory view --limit 10",
	}
	limit := limitFlag(cmd, 5, "only the latest `N` turns and sessions; 0 for all")
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		most := cmp.Or(limit.n, math.MaxInt)
		var l layers
		m, err := a.openMemory(cmd, a.openHome, func(m *memories, tx *sql.Tx) (err error) {
			l.Working, err = m.Turns(cmd.Context(), tx, m.project, most)
			if err == nil {
				l.Episodic, err = m.Episodes(cmd.Context(), tx, m.project, most)
			}
			return err
		})
		if err != nil {
			return err
		}
		l.Project = m.project
		l.Durable = m.Pick(func(one *memory.Memory) bool { return one.Status == memory.Live && one.In(m.project) })
		empty := len(l.Working)+len(l.Episodic)+len(l.Durable) == 0
		if empty {
			a.noMatch(cmd, m.home, "nothing is remembered of "+scopeName(m.project, false))
		}
		switch {
		case *asJSON:
			return a.printJSON(layers{l.Project, orEmpty(l.Working), orEmpty(l.Episodic), orEmpty(l.Durable)})
		case empty:
			return nil
		}
		return a.printLayers(&l, max(most, planRows))
	}
	return cmd
}

// orEmpty makes a list show as [] in JSON, rather than null.
func orEmpty[T any](list []T) []T { return append([]T{}, list...) }

func (a *app) printLayers(l *layers, mostDurable int) error {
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
	err := a.printMemories(l.Durable[:min(len(l.Durable), mostDurable)])
	if len(l.Durable) > mostDurable {
		a.note("these are the latest %d; --limit 0 shows all", mostDurable)
	}
	return err
}
