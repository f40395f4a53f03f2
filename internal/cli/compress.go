package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/internal/when"
)

func (a *app) compressCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "compress",
		Short: "Compress finished sessions now, rather than in a few days",
		Long: `Compress, with zstd, the sessions that have ended or are idle. They can still be
read and resumed, and it is safe to run while agents are working.

You rarely need this, since sessions that have been idle for some days are compressed
in the background.`,
		Example: `  hookledger compress
  hookledger compress --idle 7d`,
	}
	idle := cmd.Flags().String("idle", "1h", "also compress open sessions that have been idle for this `DURATION`; 0 for all")
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		length, err := when.ParseLength(*idle)
		if err != nil && *idle != "0" && *idle != "0s" {
			return usageError(cmd, fmt.Errorf("--idle: %w", err))
		}
		h, err := a.openHome()
		if err != nil {
			return err
		}
		done, err := h.ledger.Compress(cmd.Context(), length.Before(a.now()))
		switch {
		case *asJSON:
			return errors.Join(err, a.printJSON(done))
		case done.Sessions > 0:
			a.say("compressed %s from %s to %s (%.1f times smaller)", plural(done.Sessions, "session"),
				textx.Size(done.Before), textx.Size(done.After), float64(done.Before)/float64(done.After))
		case err == nil:
			a.say("nothing to compress")
		}
		return err
	}
	return cmd
}
