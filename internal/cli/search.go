package cli

import (
	"database/sql"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/internal/when"
	"github.com/hookledger/hookledger/projector/sessions"
)

func (a *app) searchCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "search QUERY",
		Short: "Search every session's prompts, replies, commands and code",
		Long: `Find turns by their prompts, replies, commands, errors and file names, by the code
that they wrote, and by the hashes of their commits. The best matches come first.

A query is plain words, and a turn need not have all of them. Put a phrase in double
quotes. A date, such as "in March" or "yesterday", favours the turns from that time.`,
		Example: `  hookledger search what did I do about that migration last month
  hookledger search '"no space left on device"' --project .
  hookledger search --json --limit 3 -- git push --force-with-lease`,
		Args:              someArgs("some words to look for"),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	var f filter
	f.addFlags(a, cmd)
	user := cmd.Flags().String("user", "", "only this `USER`, in a team's ledger")
	asJSON := jsonFlag(cmd)
	limit := limitFlag(cmd, 10, "only the best `N` turns; 0 for all")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		h, among, err := openFiltered(a, cmd, f.query)
		if err != nil {
			return err
		}
		q := sessions.Query{
			Text: strings.Join(args, " "), Now: a.now(), Limit: limit.n, Ledger: h.ledger,
			Agent: among.Agent, Project: among.Project, User: *user, Since: among.Since, Until: among.Until,
		}
		for _, mention := range when.Find(q.Text, q.Now) {
			if mention.Err != nil {
				a.note("not taken as a date: %v", mention.Err)
			}
		}
		var hits []sessions.Hit
		var inScope []sessions.Session
		var names sessions.FilterChoices
		err = a.readSessions(cmd.Context(), h, func(tx *sql.Tx) (err error) {
			hits, err = sessions.Search(cmd.Context(), tx, q)
			if err == nil && len(hits) == 0 {
				scope := sessions.Filter{Agent: q.Agent, Project: q.Project, User: q.User, Since: q.Since, Until: q.Until}
				inScope, err = sessions.List(cmd.Context(), tx, scope, sessions.Page{Limit: 1})
			}
			if err == nil && !*asJSON {
				names, err = sessions.Choices(cmd.Context(), tx)
			}
			return err
		})
		switch {
		case err != nil:
		case len(hits) == 0 && len(inScope) == 0:
			a.noMatch(cmd, h, f.hint(a))
		case len(hits) == 0 && strings.Contains(q.Text, `"`):
			a.note("nothing matches; without quotation marks, the words may be in any order")
		case len(hits) == 0 && looksLikeHash(q.Text):
			a.note("nothing matches; for a commit that a person made, or whose hash has changed, run: hookledger sessions --commit %s", q.Text)
		case len(hits) == 0:
			a.note("nothing matches; only whole words are found, and tools' output is not searched")
		case *asJSON:
			err = printEach(a, hitRows(hits))
		default:
			a.printHits(hits, len(names.Users) > 1, a.colourful())
		}
		return err
	}
	return cmd
}

// looksLikeHash asks for a digit, as words such as "facade" are hexadecimal too.
func looksLikeHash(query string) bool {
	const shortHash = 7
	return len(query) >= shortHash && sessions.IsHashPrefix(query) && strings.ContainsAny(query, "0123456789")
}

// A hitRow is a hit whose offsets name their unit, since jq and JavaScript count others.
type hitRow struct {
	sessions.Hit
	Matches []byteRange `json:"matches,omitempty"`
}

type byteRange struct {
	Start int `json:"start_byte"`
	End   int `json:"end_byte"`
}

func hitRows(hits []sessions.Hit) []hitRow {
	rows := make([]hitRow, len(hits))
	for i, hit := range hits {
		rows[i].Hit = hit
		for _, m := range hit.Matches {
			rows[i].Matches = append(rows[i].Matches, byteRange(m))
		}
	}
	return rows
}

// colourful reports whether stdout is a terminal whose user has nothing against colour.
func (a *app) colourful() bool {
	return a.getenv("NO_COLOR") == "" && a.getenv("TERM") != "dumb" && term.IsTerminal(int(os.Stdout.Fd()))
}

func (a *app) printHits(hits []sessions.Hit, withUsers, colour bool) {
	const faint, bright = "2", "1;33"
	paint := func(style, text string) string {
		if colour {
			return "\x1b[" + style + "m" + text + "\x1b[0m"
		}
		return text
	}
	ids := shortIDs(hits, func(h sessions.Hit) string { return h.SessionID })
	projects := shortProjects(hits, func(h sessions.Hit) string { return h.Project })
	for i, h := range hits {
		if i > 0 {
			fmt.Fprintln(a.stdout)
		}
		if !withUsers {
			h.User = ""
		}
		heading := []string{
			ids[h.SessionID], fmt.Sprint("turn ", h.Turn), h.User, h.Agent, a.minute(h.StartedAt),
			projects[h.Project], textx.OneLine(h.Title, 50),
		}
		for i := range heading {
			heading[i] = textx.OneLine(heading[i], cellWidth)
		}
		fmt.Fprintln(a.stdout, paint(faint, strings.Join(slices.DeleteFunc(heading, func(cell string) bool { return cell == "" }), "  ")))
		if h.Snippet == "" {
			continue
		}
		fmt.Fprintf(a.stdout, "  %s ", paint(faint, h.Field+":"))
		at := 0
		for _, m := range h.Matches {
			fmt.Fprint(a.stdout, h.Snippet[at:m.Start], paint(bright, h.Snippet[m.Start:m.End]))
			at = m.End
		}
		fmt.Fprintln(a.stdout, h.Snippet[at:])
	}
}
