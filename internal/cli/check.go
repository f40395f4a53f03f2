package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
)

func (a *app) checkCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Check the ledger's files for damage, and repair them",
		Long: `Check every line of the ledger for damage, and also its stored payloads and its list of sessions.

--repair deletes nothing. It moves a bad line to damaged.txt in its session's folder.
From a damaged compressed file it keeps the lines that can be read, and moves the file to
damaged.*.zst there. hookledger replay --from a backup brings back the rest.`,
		Example: `  hookledger check
  hookledger check --repair`,
	}
	repair := cmd.Flags().Bool("repair", false, "repair what can be repaired")
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		h, err := a.openHome()
		if err != nil {
			return err
		}
		check := h.ledger.Check
		if *repair {
			check = h.ledger.Repair
		}
		report, err := check(cmd.Context())
		if err != nil {
			return err
		}
		var left, repairable int
		for _, p := range report.Problems {
			switch {
			case *asJSON:
				err = errors.Join(err, a.printJSON(p))
			case p.Repaired:
				a.say("%s (repaired)", p)
			default:
				a.say("%s", p)
			}
			if !p.Repaired {
				left++
			}
			if !p.Repaired && p.Repairable {
				repairable++
			}
		}
		switch {
		case repairable > 0:
			return fmt.Errorf("found %s; run hookledger check --repair", plural(left, "problem"))
		case left > 0:
			return fmt.Errorf("found %s that it cannot repair; check the files named above", plural(left, "problem"))
		case !*asJSON:
			a.say("ok: %s in %s", plural(report.Events, "event"), plural(report.Sessions, "session"))
		}
		return err
	}
	return cmd
}
