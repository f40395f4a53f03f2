package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// helpGroups orders the commands by what a user has come to do. Any other is listed after them.
var helpGroups = []struct{ title, commands string }{
	{"Set up:", "demo install import doctor verify config uninstall"},
	{"Look back:", "search blame digest sessions show stats sql events ui ahp export"},
	{"Guard and guide your agents:", "veto restore memory recall dream skills handoff continue mcp"},
	{"Keep the ledger:", "pause resume purge check compress rebuild replay"},
	{"Share it:", "sync serve token consume"},
}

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
	for _, group := range helpGroups {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, cmd := range root.Commands() {
			if slices.Contains(strings.Fields(group.commands), cmd.Name()) {
				cmd.GroupID = group.title
			}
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
