package cli

import (
	"github.com/spf13/cobra"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/internal/hook"
)

// hookCommand is there for help and completion. A real firing is handed to
// package hook before any command is built.
func (a *app) hookCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:                "hook AGENT|auto [EVENT]",
		Short:              "Record one hook event; your agents run this",
		Args:               cobra.ArbitraryArgs,
		DisableFlagParsing: true,
		Run:                func(_ *cobra.Command, args []string) { hook.Main(args, a.Adapters, a.Embedder) },
		ValidArgsFunction: func(_ *cobra.Command, args []string, _ string) (choices []string, _ cobra.ShellCompDirective) {
			if len(args) == 0 {
				choices = append(a.Adapters.Names(), adapters.Auto)
			} else if adapter := a.Adapters.Get(args[0]); adapter != nil && len(args) == 1 {
				for _, event := range adapter.Events {
					choices = append(choices, event.Name)
				}
			}
			return choices, cobra.ShellCompDirectiveNoFileComp
		},
	}
	cmd.SetHelpTemplate(hook.Usage)
	return cmd
}
