package cli

import (
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/hookledger/hookledger/adapters/builtin"
)

func TestEveryCommandHasHelp(t *testing.T) {
	var visit func(*cobra.Command)
	visit = func(cmd *cobra.Command) {
		if cmd.Short == "" || cmd.Example == "" && cmd.Name() != "hook" { // the hook has its own help
			t.Errorf("%s lacks a summary or an example", cmd.CommandPath())
		}
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			value, _ := pflag.UnquoteUsage(f)
			if value == "string" || value == "strings" || value == "int" {
				t.Errorf("%s --%s: name its value in backquotes, such as `FILE`", cmd.CommandPath(), f.Name)
			}
		})
		for _, child := range cmd.Commands() {
			visit(child)
		}
	}
	visit((&app{Parts: Parts{Adapters: builtin.Adapters()}}).rootCommand())
}
