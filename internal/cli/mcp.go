package cli

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/export"
	"github.com/hookledger/hookledger/internal/mcp"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/projector/memory"
	"github.com/hookledger/hookledger/projector/memory/recall"
	"github.com/hookledger/hookledger/projector/sessions"
	"github.com/hookledger/hookledger/projector/skills"
)

// maxProposals keeps an agent in a loop from burying the user's review.
const maxProposals = 50

func (a *app) mcpCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Let an agent search your sessions and memories, as an MCP server",
		Long: `Serve the tools search, show_session, blame, recall and remember to an agent, over
the Model Context Protocol on stdin and stdout. You do not run this yourself:
hookledger install --mcp has your agents start it.

What an agent asks to remember has no effect until you accept it in hookledger memory review.`,
		Example: `  hookledger install --mcp
  claude mcp add hookledger -- hookledger mcp`,
	}
	dir := cmd.Flags().String("home", "", "the home's `FOLDER`, for an agent that does not pass on HOOKLEDGER_HOME")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		getenv := a.getenv
		a.getenv = func(name string) string {
			if name == "HOOKLEDGER_HOME" && *dir != "" {
				return *dir
			}
			return getenv(name)
		}
		if _, err := a.findHome(); err != nil {
			return err
		}
		if a.canAsk() {
			a.note("this speaks MCP, and is for an agent to start; see hookledger install --mcp")
		}
		return mcp.Serve(cmd.Context(), a.stdin, os.Stdout, version(), func() (mcp.Home, error) {
			h, err := a.openHome()
			return servedHome{a, h}, err
		})
	}
	return cmd
}

// A servedHome answers the MCP tools as the commands of the same names would.
type servedHome struct {
	app  *app
	home *openedHome
}

func (s servedHome) Project(name string) string {
	if name == "" {
		return s.home.currentProject()
	}
	return s.home.projectNamed(name)
}

func (s servedHome) Search(ctx context.Context, q sessions.Query) (hits []sessions.Hit, err error) {
	q.Now, q.Ledger = s.app.now(), s.home.ledger
	err = s.app.readSessions(ctx, s.home, func(tx *sql.Tx) (err error) {
		hits, err = sessions.Search(ctx, tx, q)
		return err
	})
	return hits, err
}

func (s servedHome) Blame(ctx context.Context, file string, first, last int) ([]sessions.BlamedLine, error) {
	return s.app.blame(ctx, s.home, file, first, last)
}

func (s servedHome) Brief(ctx context.Context, session string, among sessions.Filter) (*export.Brief, error) {
	return s.app.readBrief(ctx, s.home, session, among)
}

func (s servedHome) Turn(ctx context.Context, session string, among sessions.Filter, number int) ([]sessions.Step, error) {
	var found *story
	err := s.app.readSessions(ctx, s.home, func(tx *sql.Tx) error {
		one, err := s.home.findSession(ctx, tx, session, among)
		if err == nil {
			found, err = readStory(ctx, tx, one, strconv.Itoa(number), nil)
		}
		return err
	})
	if err != nil || found == nil {
		return nil, cmp.Or(err, errNoSessions)
	}
	return found.allSteps(), nil
}

// allSteps returns a story's steps, and after them the calls in its subagents' own sessions.
func (st *story) allSteps() []sessions.Step {
	steps := slices.Clone(st.steps)
	for _, child := range st.children {
		for _, step := range child.allSteps() {
			if step.Call != nil {
				step.Subagent = cmp.Or(step.Subagent, child.session.ID)
				steps = append(steps, step)
			}
		}
	}
	return steps
}

func (s servedHome) Recall(ctx context.Context, project, prompt string) ([]recall.Note, error) {
	store := s.home.Recall(s.home.Home, s.app.Embedder)
	if store == nil {
		return nil, errors.New("the user has switched memory off")
	}
	for _, name := range [...]string{memory.Name, skills.Name} { // catching up publishes the index
		if err := s.app.readProjection(ctx, s.home, name, func(*sql.Tx) error { return nil }); err != nil {
			return nil, err
		}
	}
	return store.Recall(ctx, project, s.home.Redactor().Text(prompt))
}

func (s servedHome) Remember(ctx context.Context, p memory.Proposal) (*memory.Memory, error) {
	p.Text, p.At = s.home.Redactor().Text(p.Text), s.app.now()
	m := s.app.newMemories(s.home)
	if err := s.mayRemember(p); err != nil {
		return nil, fmt.Errorf("nothing was remembered: %w", err)
	}
	if err := s.app.loadMemory(ctx, m, nil); err != nil {
		return nil, err
	}
	waiting := m.Pick(func(one *memory.Memory) bool { return one.Status == memory.Pending && one.By == memory.ByAgent })
	if len(waiting) >= maxProposals {
		return nil, fmt.Errorf("nothing was remembered: %d proposals are already waiting; ask the user to run hookledger memory review",
			len(waiting))
	}
	_, err := m.Apply(ctx, memory.Add(p))
	if err == nil {
		err = s.app.loadMemory(ctx, m, nil)
	}
	if err != nil {
		return nil, err
	}
	known := m.Get(p.ID())
	if known == nil {
		return nil, errors.New("it does not become a memory; the user has rejected it before")
	}
	return known, nil
}

// mayRemember holds an agent's words to the rules on what is captured.
func (s servedHome) mayRemember(p memory.Proposal) error {
	h := s.home
	if _, paused := h.Paused(p.At); paused {
		return errors.New("the user has paused capture")
	}
	switch {
	case h.Err != nil:
		return h.Err
	case h.Memory.Mode != config.MemoryFull:
		return fmt.Errorf("memory.mode is %s", h.Memory.Mode)
	}
	options, event, place := s.app.options(h), memory.Add(p), normalize.Place{}
	if p.Project == s.Project("") {
		place = here()
		event.Cwd = place.Dir
	}
	if e := options.Wrap(&event, place); e == nil || e.Partial {
		return errors.New("the user keeps no content from this project")
	}
	return nil
}
