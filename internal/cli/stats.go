package cli

import (
	"cmp"
	"database/sql"
	"fmt"
	"slices"
	"strconv"
	"strings"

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
		Short: "Show costs, tokens and tool calls by agent, project, model, tool and day",
		Long: `Show costs, tokens, turns and tool calls by agent, project, model, tool and day.

A cost is what the tokens would cost at the provider's list prices. It is not your bill
if you have a subscription. Set your own prices under [prices."MODEL"] in config.toml.`,
		Example: `  hookledger stats --since 7d
  hookledger stats --by project --since 7d
  hookledger stats --by tool --project .
  hookledger stats --by day --json`,
	}
	var f sessionFilter
	f.addFlags(a, cmd)
	asJSON := jsonFlag(cmd)
	names := cmd.Flags().StringSlice("by", nil, "show only these `TABLES`, with all their rows: "+strings.Join(dimensions, ", "))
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
		lastDaysOnly := overview && !*asJSON
		if lastDaysOnly {
			by = slices.DeleteFunc(by, func(d sessions.Dimension) bool { return d == sessions.ByDay })
		}
		var stats, days []sessions.Stat
		var earlierDays int
		err = a.readSessions(cmd.Context(), h, func(tx *sql.Tx) (err error) {
			stats, err = sessions.Stats(cmd.Context(), tx, q, a.now().Location(), by...)
			if err == nil && lastDaysOnly {
				days, earlierDays, err = sessions.LastDays(cmd.Context(), tx, q, a.now().Location(), overviewRows)
			}
			return err
		})
		switch {
		case err != nil:
		case len(stats) == 0:
			a.noMatch(cmd, h, f.hint(a))
		case *asJSON:
			err = printEach(a, stats)
		default:
			err = a.printStats(append(stats, days...), overview, earlierDays)
		}
		return err
	}
	return cmd
}

// printStats prints a table for each dimension. earlierDays are left out of stats already.
func (a *app) printStats(stats []sessions.Stat, shorten bool, earlierDays int) error {
	var total sessions.Counts
	for len(stats) > 0 {
		by, n := stats[0].By, 1
		for n < len(stats) && stats[n].By == by {
			n++
		}
		group := stats[:n]
		omitted := 0
		if by == sessions.ByDay {
			omitted = earlierDays
		}
		if hasAllTokens := by != sessions.ByTool && omitted == 0; hasAllTokens {
			total = totalOf(group)
		}
		if shorten && n > overviewRows {
			group, omitted = stats[:overviewRows], n-overviewRows
		}
		printGroup := a.printWork
		if by == sessions.ByTool {
			printGroup = a.printTools
		}
		if err := printGroup(group); err != nil {
			return err
		}
		if omitted > 0 {
			a.say("and %d more; --by %s shows all", omitted, by)
		}
		stats = stats[n:]
		if len(stats) > 0 {
			a.say("")
		}
	}
	if cost := total.Cost(); cost != "" {
		a.say("")
		a.say("Total: %s; %s", cost, total.TokenSummary())
		a.explainCosts(&total)
	}
	return nil
}

func totalOf(group []sessions.Stat) (total sessions.Counts) {
	for _, s := range group {
		total.Add(s.Counts)
	}
	return total
}

// printWork draws a bar for each row's turns. Unpriced tokens have a column if there are any.
func (a *app) printWork(group []sessions.Stat) error {
	most := slices.MaxFunc(group, func(a, b sessions.Stat) int { return cmp.Compare(a.Turns, b.Turns) }).Turns
	anyUnpriced := totalOf(group).UnpricedTokens > 0
	header := []string{strings.ToUpper(string(group[0].By)), "SESSIONS", "TOOLS", "FAILED", "DENIED", "IN", "OUT", "CACHE READ", "COST"}
	if anyUnpriced {
		header = append(header, "UNPRICED")
	}
	t := a.newTable(append(header, "TURNS", "")...)
	for _, s := range group {
		cells := []string{
			cmp.Or(s.Name, "(unknown)"), decimal(s.Sessions), decimal(s.ToolCalls), decimal(s.FailedCalls), decimal(s.DeniedCalls),
			roughly(s.TokensIn()), roughly(s.OutputTokens), roughly(s.CacheReadTokens), cmp.Or(s.ShortCost(), "-"),
		}
		if anyUnpriced {
			cells = append(cells, roughly(s.UnpricedTokens))
		}
		t.add(append(cells, decimal(s.Turns), bar(s.Turns, most))...)
	}
	return t.flush()
}

// printTools draws a bar for each tool's calls.
func (a *app) printTools(group []sessions.Stat) error {
	most := slices.MaxFunc(group, func(a, b sessions.Stat) int { return cmp.Compare(a.ToolCalls, b.ToolCalls) }).ToolCalls
	t := a.newTable("TOOL", "SESSIONS", "FAILED", "DENIED", "TIME", "AVERAGE", "CALLS", "")
	for _, s := range group {
		t.add(cmp.Or(s.Name, "(unknown)"), decimal(s.Sessions), decimal(s.FailedCalls), decimal(s.DeniedCalls),
			lasting(s.ToolMS), lasting(s.ToolMS/max(s.ToolCalls, 1)), decimal(s.ToolCalls), bar(s.ToolCalls, most))
	}
	return t.flush()
}

func decimal(n int64) string { return strconv.FormatInt(n, 10) }

// bar draws n in eighths of a character. Anything above zero shows.
func bar(n, most int64) string {
	if n <= 0 {
		return ""
	}
	eighths := max(int(n*barWidth*8/most), 1)
	return strings.Repeat("█", eighths/8) + [...]string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}[eighths%8]
}
