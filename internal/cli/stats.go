package cli

import (
	"cmp"
	"database/sql"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/hookledger/hookledger/projector/sessions"
)

const (
	overviewRows = 10 // of each group, when all groups are shown
	barWidth     = 20
)

var dimensions = []string{
	string(sessions.ByAgent), string(sessions.ByProject), string(sessions.ByModel), string(sessions.ByTool), string(sessions.ByDay),
}

func (a *app) statsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "stats",
		Short: "Count turns, tool calls and tokens by agent, project, model, tool and day",
		Example: `  hookledger stats --since 7d
  hookledger stats --by tool --project .
  hookledger stats --by day --json`,
	}
	var f sessionFilter
	f.addFlags(a, cmd)
	asJSON := jsonFlag(cmd)
	names := cmd.Flags().StringSlice("by", nil, "only these groups, each in full: "+strings.Join(dimensions, ", "))
	complete(cmd, "by", dimensions...)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		overview := len(*names) == 0
		if overview {
			*names = dimensions
		}
		var by []sessions.Dimension
		for _, name := range *names {
			if !slices.Contains(dimensions, name) {
				return usageError(cmd, fmt.Errorf("--by: %w", unknownName("group", name, dimensions)))
			}
			if !slices.Contains(by, sessions.Dimension(name)) {
				by = append(by, sessions.Dimension(name))
			}
		}
		h, q, err := openFiltered(a, cmd, f.query)
		if err != nil {
			return err
		}
		var stats []sessions.Stat
		err = a.readSessions(cmd.Context(), h, func(tx *sql.Tx) (err error) {
			stats, err = sessions.Stats(cmd.Context(), tx, q, a.now().Location(), by...)
			return err
		})
		switch {
		case err != nil:
		case len(stats) == 0:
			a.noMatch(cmd, h, f.hint(a))
		case *asJSON:
			err = printEach(a, stats)
		default:
			err = a.printStats(stats, overview)
		}
		return err
	}
	return cmd
}

func (a *app) printStats(stats []sessions.Stat, shorten bool) error {
	for len(stats) > 0 {
		by, n := stats[0].By, 1
		for n < len(stats) && stats[n].By == by {
			n++
		}
		group := stats[:n]
		if shorten && n > overviewRows {
			group = stats[:overviewRows]
			if by == sessions.ByDay {
				group = stats[n-overviewRows : n]
			}
		}
		if err := a.printGroup(by, group); err != nil {
			return err
		}
		if len(group) < n {
			a.say("and %d more; --by %s shows all", n-len(group), by)
		}
		stats = stats[n:]
		if len(stats) > 0 {
			a.say("")
		}
	}
	return nil
}

// printGroup draws a bar for each row's turns or, for tools, its calls.
func (a *app) printGroup(by sessions.Dimension, group []sessions.Stat) error {
	header := []string{strings.ToUpper(string(by)), "SESSIONS", "TOOLS", "FAILED", "DENIED", "TOKENS", "TURNS"}
	measure := func(s sessions.Stat) int64 { return s.Turns }
	if by == sessions.ByTool {
		header = []string{"TOOL", "SESSIONS", "FAILED", "DENIED", "TIME", "AVERAGE", "CALLS"}
		measure = func(s sessions.Stat) int64 { return s.ToolCalls }
	}
	most := measure(slices.MaxFunc(group, func(a, b sessions.Stat) int { return cmp.Compare(measure(a), measure(b)) }))
	number := func(n int64) string { return strconv.FormatInt(n, 10) }
	t := a.newTable(append(header, "")...)
	for _, s := range group {
		cells := []string{number(s.ToolCalls), number(s.FailedCalls), number(s.DeniedCalls), roughly(s.Tokens())}
		if by == sessions.ByTool {
			cells = []string{number(s.FailedCalls), number(s.DeniedCalls), lasting(s.ToolMS), lasting(s.ToolMS / max(s.ToolCalls, 1))}
		}
		cells = append([]string{cmp.Or(s.Name, "(unknown)"), number(s.Sessions)}, cells...)
		t.add(append(cells, number(measure(s)), bar(measure(s), most))...)
	}
	return t.flush()
}

// bar draws n in eighths of a character. Anything above zero shows.
func bar(n, most int64) string {
	if n <= 0 {
		return ""
	}
	eighths := max(int(n*barWidth*8/most), 1)
	return strings.Repeat("█", eighths/8) + [...]string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}[eighths%8]
}

func between(from, to time.Time) string { return lasting(to.UnixMilli() - from.UnixMilli()) }
