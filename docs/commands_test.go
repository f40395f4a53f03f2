package docs

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/hookledger/hookledger/adapters/builtin"
	"github.com/hookledger/hookledger/internal/cli"
)

// A flag that at least this many commands describe in the same words is described once.
const sharedByCommands = 4

// A flagRow is a flag's spelling, such as "--limit N", and its description.
type flagRow struct{ name, meaning string }

func TestReferenceOfCommands(t *testing.T) {
	commands := below(cli.Commands(cli.Parts{Adapters: builtin.Adapters()}))
	slices.SortFunc(commands, func(a, b *cobra.Command) int { return strings.Compare(a.CommandPath(), b.CommandPath()) })
	uses := map[flagRow]int{}
	for _, c := range commands {
		for _, f := range flagRows(c) {
			uses[f]++
		}
	}
	shared := table{{"Flag", "Meaning"}}
	var listed []flagRow
	var sections strings.Builder
	for _, c := range commands {
		var common []string
		own := table{{"Flag", "Meaning"}}
		for _, f := range flagRows(c) {
			if uses[f] < sharedByCommands {
				own.add(code(f.name), f.meaning)
				continue
			}
			common = append(common, f.name)
			if !slices.Contains(listed, f) {
				listed = append(listed, f)
				shared.add(code(f.name), f.meaning)
			}
		}
		name := strings.TrimPrefix(c.CommandPath(), "hookledger ")
		usage := c.Parent().CommandPath() + " " + c.Use
		fmt.Fprintf(&sections, "\n### %s\n\n%s: %s.", name, code(usage), c.Short)
		if len(common) > 0 {
			fmt.Fprintf(&sections, " It takes %s.", code(common...))
		}
		sections.WriteString("\n")
		if len(own) > 1 {
			sections.WriteString("\n" + own.String())
		}
	}
	checkGenerated(t, "commands.md", shared.String(), sections.String())
}

// below returns all the commands under parent, except the shells of completion.
func below(parent *cobra.Command) (commands []*cobra.Command) {
	for _, c := range parent.Commands() {
		if !c.Hidden && parent.Name() != "completion" {
			commands = append(commands, c)
			commands = append(commands, below(c)...)
		}
	}
	return commands
}

// flagRows describes the flags that --help shows for a command, except the inherited ones.
func flagRows(c *cobra.Command) (rows []flagRow) {
	c.LocalFlags().VisitAll(func(f *pflag.Flag) {
		if f.Hidden {
			return
		}
		value, meaning := pflag.UnquoteUsage(f)
		name := strings.TrimSpace("--" + f.Name + " " + value)
		if f.Shorthand != "" {
			name = "-" + f.Shorthand + ", " + name
		}
		hasDefault := !slices.Contains([]string{"", "0", "false", "[]"}, f.DefValue)
		if hasDefault {
			meaning += " (default: " + code(f.DefValue) + ")"
		}
		rows = append(rows, flagRow{name, meaning})
	})
	return rows
}
