package cli

import (
	"database/sql"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/hookledger/hookledger/internal/export"
)

func (a *app) digestCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "digest",
		Short: "Summarize a day or a week of work, as for a stand-up",
		Long: `Print a summary in Markdown. For each project it gives what was asked and how it ended,
the commits, what is still failing, the changed files and the cost.

With no --since it covers yesterday and today, or the day of --until.`,
		Example: `  hookledger digest
  hookledger digest --since yesterday --until yesterday
  hookledger digest --since "this week" --project .`,
	}
	var f sessionFilter
	f.filter.addFlags(a, cmd)
	cmd.Flags().StringVar(&f.user, "user", "", "only this `USER`, in a team's ledger")
	full := cmd.Flags().Bool("full", false, "list every request, commit, failure and file")
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		h, q, err := openFiltered(a, cmd, f.query)
		if err != nil {
			return err
		}
		if q.Since.IsZero() {
			q.Since = export.DefaultDigestStart(q.Until, a.now())
		}
		var digest *export.Digest
		err = a.readSessions(cmd.Context(), h, func(tx *sql.Tx) (err error) {
			digest, err = export.ReadDigest(cmd.Context(), export.DigestSource{Tx: tx, Ledger: h.ledger, Zone: a.now().Location()}, q)
			return err
		})
		switch {
		case err != nil:
			return err
		case digest == nil, len(digest.Projects) == 0 && f.hasUnknownAgent(a):
			a.noMatch(cmd, h, f.hint(a))
		case len(digest.Projects) == 0:
			a.noMatch(cmd, h, "nothing was recorded for this digest ("+digest.Period()+"); --since takes an earlier start")
		case *asJSON:
			return printEach(a, digest.Projects)
		default:
			digest.Full = *full
			fmt.Fprint(a.stdout, digest.Markdown())
		}
		return nil
	}
	return cmd
}
