package cli

import (
	"fmt"

	"github.com/spf13/cobra"
)

func (a *app) rebuildCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "rebuild",
		Short: "Rebuild every index from the ledger",
		Long: `Rebuild every index from the ledger. The old ones are used until the new ones are
complete. The ledger is only read, and nothing is sent anywhere.

Run it after adding or removing files under sessions/ by hand.`,
		Example: "  hookledger rebuild",
		RunE: func(cmd *cobra.Command, _ []string) error {
			h, err := a.openHome()
			if err != nil {
				return err
			}
			s, p := a.syncer(h), a.newProjecting()
			s.Progress = p.add
			err = s.Rebuild(cmd.Context())
			p.end()
			if err != nil {
				return fmt.Errorf("%w; what could not be rebuilt stays as it was", err)
			}
			a.say("indexed %s", plural(p.events, "event"))
			return nil
		},
	}
}
