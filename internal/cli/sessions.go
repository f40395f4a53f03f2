package cli

import (
	"cmp"
	"database/sql"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/projector/sessions"
)

const tableSessions = 30 // how many a table shows unless told otherwise

func (a *app) sessionsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "sessions",
		Short: "List sessions, the most recently active first",
		Long: `List sessions, the most recently active first. To read one, give its id, or the
start of it, to hookledger show.`,
		Example: `  hookledger sessions --since yesterday
  hookledger sessions --project . --agent codex
  hookledger sessions --file src/cart.ts --json
  hookledger sessions --commit 1a2b3c4`,
	}
	var f sessionFilter
	f.addFlags(a, cmd)
	commit := cmd.Flags().String("commit", "", "only sessions that made the commit `SHA` or wrote its lines, even if its hash has changed")
	asJSON := jsonFlag(cmd)
	limit := limitFlag(cmd, 0, "only the latest `N` sessions; 0 for all (default: 30 in a table, all as JSON)")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if err := refuseEmpty(cmd, "commit", "branch"); err != nil {
			return err
		}
		h, q, err := openFiltered(a, cmd, f.query)
		if err != nil {
			return err
		}
		if !*asJSON {
			defer a.showNotice(cmd.Context(), h)
		}
		page, shorten := sessions.Page{Limit: limit.n}, limit.shortens(*asJSON)
		if shorten {
			page.Limit = tableSessions + 1
		}
		var found []sessions.Session
		var names sessions.FilterChoices
		err = a.readSessions(cmd.Context(), h, func(tx *sql.Tx) (err error) {
			if *commit != "" {
				q.Among, err = a.sessionsOfCommit(cmd.Context(), tx, h, *commit, f.project)
				if err != nil {
					return err
				}
			}
			found, err = sessions.List(cmd.Context(), tx, q, page)
			if err == nil && !*asJSON {
				names, err = sessions.Choices(cmd.Context(), tx)
			}
			return err
		})
		switch {
		case err != nil:
		case len(found) == 0 && *commit != "":
			a.noMatch(cmd, h, "no session made that commit or wrote its lines; unless an agent printed the hash, ask in the commit's repository")
		case len(found) == 0:
			a.noMatch(cmd, h, f.hint(a))
		case *asJSON:
			err = printEach(a, found)
		case shorten && len(found) > tableSessions:
			err = a.printSessions(found[:tableSessions], len(names.Users) > 1)
			a.note("these are the latest %d sessions; --limit 0 shows all", tableSessions)
		default:
			err = a.printSessions(found, len(names.Users) > 1)
		}
		return err
	}
	return cmd
}

// printSessions puts each subagent under its parent, if that is listed too.
func (a *app) printSessions(list []sessions.Session, withUsers bool) error {
	type ref struct{ agent, id string }
	listed, children := map[ref]bool{}, map[ref][]*sessions.Session{}
	for i := range list {
		s := &list[i]
		listed[ref{s.Agent, s.ID}] = true
		children[ref{s.Agent, s.Parent}] = append(children[ref{s.Agent, s.Parent}], s)
	}
	withForks := slices.ContainsFunc(list, func(s sessions.Session) bool { return s.ForkedFrom != "" })
	row := func(id, user, forkOf string, rest ...string) []string {
		cells := []string{id}
		if withUsers {
			cells = append(cells, user)
		}
		if withForks {
			cells = append(cells, forkOf)
		}
		return append(cells, rest...)
	}
	t := a.newTable(row("SESSION", "USER", "FORK OF", "AGENT", "ACTIVE", "PROJECT", "TURNS", "TOOLS", "COST", "TITLE")...)
	done := map[*sessions.Session]bool{}
	ids := shortIDs(list, func(s sessions.Session) string { return s.ID })
	projects := shortProjects(list, func(s sessions.Session) string { return s.Project })
	var total sessions.Counts
	var add func(s *sessions.Session)
	add = func(s *sessions.Session) {
		if done[s] {
			return
		}
		done[s] = true
		id := ids[s.ID]
		if s.Parent != "" {
			id = "└ " + id
		}
		forkOf := cmp.Or(ids[s.ForkedFrom], shortID(s.ForkedFrom), "-")
		t.add(row(id, s.User, forkOf, s.Agent, a.minute(s.ActiveAt), projects[s.Project], strconv.Itoa(s.Turns),
			strconv.FormatInt(s.ToolCalls, 10), cmp.Or(s.ShortCost(), "-"), textx.OneLine(s.Title, 50))...)
		total.Add(s.Counts)
		for _, child := range children[ref{s.Agent, s.ID}] {
			add(child)
		}
	}
	for i := range list {
		if s := &list[i]; !listed[ref{s.Agent, s.Parent}] {
			add(s)
		}
	}
	for i := range list { // sessions that name each other as parent
		add(&list[i])
	}
	err := t.flush()
	if total.Tokens() > 0 {
		a.say("")
		a.explainCosts(&total)
	}
	return err
}
