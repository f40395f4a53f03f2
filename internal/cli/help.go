package cli

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// helpGroups orders the commands by what a user has come to do. Any other is listed after them.
var helpGroups = []struct{ title, commands string }{
	{"Set up:", "demo install import doctor config verify uninstall"},
	{"Look back:", "ui sessions show search blame digest stats export events sql"},
	{"Protect your work:", "restore veto"},
	{"Carry on from earlier sessions:", "continue handoff memory recall skills dream"},
	{"Control what is stored:", "pause resume purge"},
	{"Maintain the ledger:", "sync check rebuild compress replay"},
	{"Connect other tools, or a team:", "mcp ahp serve token consume"},
}

// Commands are listed in the order in which they were added, with the most useful first.
func init() { cobra.EnableCommandSorting = false }

// builtInExamples are for the commands that come from cobra.
var builtInExamples = map[string]string{
	"help":       "  hookledger help veto check",
	"completion": "  source <(hookledger completion bash)",
	"bash":       "  source <(hookledger completion bash)",
	"zsh":        "  hookledger completion zsh > _hookledger",
	"fish":       "  hookledger completion fish > hookledger.fish",
	"powershell": "  hookledger completion powershell > hookledger.ps1",
}

func addBuiltInExamples(cmd *cobra.Command) {
	cmd.Example = cmp.Or(cmd.Example, builtInExamples[cmd.Name()])
	for _, child := range cmd.Commands() {
		addBuiltInExamples(child)
	}
}

func arrangeHelp(root *cobra.Command) {
	addBuiltInExamples(root)
	byName := map[string]*cobra.Command{}
	for _, cmd := range root.Commands() {
		byName[cmd.Name()] = cmd
	}
	for _, group := range helpGroups {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for name := range strings.FieldsSeq(group.commands) {
			cmd := byName[name]
			cmd.GroupID = group.title
			root.RemoveCommand(cmd)
			root.AddCommand(cmd)
		}
	}
	usage := root.UsageFunc()
	root.SetUsageFunc(func(cmd *cobra.Command) error {
		// pflag writes "[=true|false]" after every switch, which nobody needs to type.
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			if f.Value.Type() == "bool" {
				f.Value = plainSwitch{f.Value}
			}
		})
		return usage(cmd)
	})
}

// A plainSwitch hides a value's IsBoolFlag method, by which pflag's help knows a switch.
type plainSwitch struct{ pflag.Value }
