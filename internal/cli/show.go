package cli

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hookledger/hookledger/projector/sessions"
)

// maxNesting bounds the subagents of subagents, since recorded parents may form a cycle.
const maxNesting = 8

func (a *app) showCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "show SESSION",
		Short: "Print a session's prompts, tool calls and replies",
		Long: `Print a session's prompts, tool calls and replies, with its subagents nested.

` + sessionHelp,
		Example: `  hookledger show last
  hookledger show last --project . --agent claude
  hookledger show 3f2a --turn 2 --full`,
		Args:              oneSession,
		ValidArgsFunction: cobra.FixedCompletions([]string{"last"}, cobra.ShellCompDirectiveNoFileComp),
	}
	var f filter
	f.addFlags(a, cmd)
	asJSON := jsonFlag(cmd)
	turn := cmd.Flags().String("turn", "", "only this `TURN`: its number, or its id")
	full := cmd.Flags().Bool("full", false, "print prompts and replies in full, and an excerpt of each tool's output")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		h, q, err := openFiltered(a, cmd, (&sessionFilter{filter: f}).query)
		if err != nil {
			return err
		}
		var found *story
		err = a.readSessions(cmd.Context(), h, func(tx *sql.Tx) error {
			s, err := h.findSession(cmd.Context(), tx, args[0], q)
			if err != nil {
				return err
			}
			found, err = readStory(cmd.Context(), tx, s, *turn, nil)
			return errors.Join(err, a.noteNamesakes(cmd.Context(), tx, s.Agent, s.ID))
		})
		switch {
		case err != nil:
			return err
		case found == nil:
			return errNoSessions
		case *asJSON:
			return found.printJSON(a)
		}
		p := timelinePrinter{app: a, full: *full}
		return p.print(found)
	}
	return cmd
}

const sessionHelp = `SESSION is an id from hookledger sessions, the start of one, or "last" for your latest.
Unattended runs count only if there is no other. The filter flags narrow the choice.`

func oneSession(_ *cobra.Command, args []string) error {
	if len(args) != 1 || args[0] == "" {
		return errors.New(`name one session: its id, the start of it, or "last"`)
	}
	return nil
}

const howToRecord = "hookledger install wires your agents, and hookledger import brings in what they did before"

var errNoSessions = errors.New("no session is recorded yet; " + howToRecord)

// findSession returns the one session that a person means: by its id, the start
// of its id, or "last".
func (h *openedHome) findSession(ctx context.Context, tx *sql.Tx, name string, f sessions.Filter) (*sessions.Session, error) {
	const listed = 5
	found, err := sessions.Named(ctx, tx, f.Agent, name)
	switch {
	case err != nil || len(found) == 1:
	case len(found) > 1:
		return nil, fmt.Errorf("%s and %s both have a session %q; choose one with --agent", found[0].Agent, found[1].Agent, name)
	case name == "last":
		unfiltered := f == sessions.Filter{}
		found, err = sessions.Last(ctx, tx, f, h.User)
		if err == nil && len(found) == 0 && unfiltered {
			return nil, errNoSessions
		}
	default:
		f.ID = name
		found, err = sessions.List(ctx, tx, f, sessions.Page{Limit: listed + 1})
	}
	switch {
	case err != nil:
		return nil, err
	case len(found) == 0:
		return nil, fmt.Errorf("no session matches %q; hookledger sessions lists them", name)
	case len(found) == 1:
		return &found[0], nil
	}
	var choices []string
	for i := range found {
		choices = append(choices, found[i].ID+" ("+found[i].Agent+")")
	}
	if len(choices) > listed {
		choices[listed] = "and more"
	}
	return nil, fmt.Errorf("%q is the start of several sessions: %s; give more of the id", name, strings.Join(choices, ", "))
}

// A story is all that show prints of one session.
type story struct {
	session  *sessions.Session
	turns    []sessions.Turn
	steps    []sessions.Step
	files    []sessions.File
	children []*story // subagents with sessions of their own, oldest first
}

// readStory reads a session, or only the turn that has the given number or id.
// ancestors are the ids of the sessions that it is nested in.
func readStory(ctx context.Context, tx *sql.Tx, s *sessions.Session, turn string, ancestors []string) (st *story, err error) {
	st = &story{session: s}
	if turn == "" {
		err = st.readWhole(ctx, tx)
	} else {
		err = st.readTurn(ctx, tx, turn)
	}
	if err != nil || s.Subagents == 0 || len(ancestors) == maxNesting {
		return st, err
	}
	children, err := sessions.List(ctx, tx, sessions.Filter{Agent: s.Agent, Parent: s.ID}, sessions.Page{})
	slices.SortStableFunc(children, func(a, b sessions.Session) int { return a.StartedAt.Compare(b.StartedAt) })
	for i := 0; err == nil && i < len(children); i++ {
		if child := &children[i]; !slices.Contains(ancestors, child.ID) && (turn == "" || st.began(child)) {
			var nested *story
			nested, err = readStory(ctx, tx, child, "", append(ancestors, s.ID))
			st.children = append(st.children, nested)
		}
	}
	return st, err
}

func (st *story) readWhole(ctx context.Context, tx *sql.Tx) (err error) {
	st.turns, err = sessions.Turns(ctx, tx, st.session, sessions.Page{})
	if err != nil {
		return err
	}
	st.steps, err = sessions.Timeline(ctx, tx, st.session, sessions.Page{})
	if err != nil {
		return err
	}
	st.files, err = sessions.Files(ctx, tx, st.session, sessions.Page{})
	return err
}

func (st *story) readTurn(ctx context.Context, tx *sql.Tx, name string) error {
	t, err := sessions.TurnNamed(ctx, tx, st.session, name)
	if err != nil {
		return err
	} else if t == nil {
		return fmt.Errorf("there is no turn %q; the session has %s", name, plural(st.session.Turns, "turn"))
	}
	st.turns = []sessions.Turn{*t}
	st.steps, err = sessions.Timeline(ctx, tx, st.session, sessions.Page{Offset: t.Step - 1, Limit: max(t.LastStep-t.Step+1, 1)})
	st.steps = slices.DeleteFunc(st.steps, func(step sessions.Step) bool { return step.Turn != t.Number })
	return err
}

// began reports whether a subagent began during the story's steps.
func (st *story) began(child *sessions.Session) bool {
	if len(st.steps) == 0 {
		return false
	}
	named := slices.ContainsFunc(st.steps, func(step sessions.Step) bool { return step.Subagent == child.ID })
	during := !child.StartedAt.Before(st.steps[0].At) && !child.StartedAt.After(st.steps[len(st.steps)-1].At)
	return named || during
}

// printJSON writes the session, each turn before its steps, the files, and then
// the same for each subagent's session.
func (st *story) printJSON(a *app) (err error) {
	put := func(line any) {
		if err == nil {
			err = a.printJSON(line)
		}
	}
	id, turns := st.session.ID, st.turns
	put(sessionLine{"session", st.session})
	for _, step := range st.steps {
		for ; len(turns) > 0 && turns[0].Step <= step.Number; turns = turns[1:] {
			put(turnLine{lineLabel{"turn", id}, turns[0]})
		}
		put(stepLine{lineLabel{"step", id}, step})
	}
	for _, file := range st.files {
		put(fileLine{lineLabel{"file", id}, file})
	}
	for i := 0; err == nil && i < len(st.children); i++ {
		err = st.children[i].printJSON(a)
	}
	return err
}

// A lineLabel says what a line of JSON is, and of which session.
type lineLabel struct {
	Type    string `json:"type"`
	Session string `json:"session_id"`
}

type sessionLine struct {
	Type string `json:"type"`
	*sessions.Session
}

type turnLine struct {
	lineLabel
	sessions.Turn
}

type stepLine struct {
	lineLabel
	sessions.Step
}

type fileLine struct {
	lineLabel
	sessions.File
}
