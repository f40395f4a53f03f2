package cli

import (
	"context"
	"database/sql"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/internal/project/history"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/projector/sessions"
	"github.com/hookledger/hookledger/sinks/jsonl"
)

// projectHelp ends the help of every --project.
const projectHelp = "this `PROJECT`: its exact name, or a folder in it (., ./DIR or a full path)"

// projectQuery returns the query for the events of the project that a --project
// value stands for. An empty value picks them all.
func (h *openedHome) projectQuery(ctx context.Context, name string) (jsonl.Query, error) {
	if name == "" {
		return jsonl.Query{}, nil
	}
	place, isFolder := here(), namesFolder(name)
	if dir, err := filepath.Abs(name); isFolder && err == nil {
		place = normalize.Locate(normalize.LocalFiles{}, dir)
	}
	projects := h.projects()
	notice := projects.NoticeAll
	if isFolder {
		notice = projects.Notice
	}
	if h.Err == nil {
		_ = notice(ctx, place) // a home that cannot be written can still be read
	}
	if isFolder {
		return projects.QueryFor(ctx, place.Project)
	}
	return projects.QueryNamed(ctx, name)
}

func (h *openedHome) projects() history.Home {
	return history.Home{Home: h.Home, Settings: h.Settings, Ledger: h.ledger}
}

// projectNamed returns the project that a --project value stands for.
func (h *openedHome) projectNamed(name string) string {
	q, _ := h.projectQuery(context.Background(), name) // whatever reads a projection reports it
	return q.Project
}

// currentProject returns the project of the working directory.
func (h *openedHome) currentProject() string {
	if here().Project == "" {
		return ""
	}
	return h.projectNamed(".")
}

// namesFolder takes only an absolute path, or one that starts with a dot, for a
// folder. A bare name may be a project's, as a generic agent gives it.
func namesFolder(name string) bool {
	return fsx.IsDir(name) && (filepath.IsAbs(name) || name[0] == '.')
}

// here returns the place of the working directory.
func here() normalize.Place {
	dir, _ := os.Getwd() // a folder that is gone is in no project
	return normalize.Locate(normalize.LocalFiles{}, dir)
}

// noMatch says why nothing was listed, and what --project may have been meant to be.
func (a *app) noMatch(cmd *cobra.Command, h *openedHome, why string) {
	a.note("%s", why)
	a.suggestProjects(cmd, h)
}

func (a *app) suggestProjects(cmd *cobra.Command, h *openedHome) {
	if name, guess := a.unknownProject(cmd, h); guess != "" {
		a.note("no session is in a project named exactly %q%s", name, guess)
	}
}

// unknownProject returns --project if it is a name that no session has. guess,
// which may be empty, ends a sentence with what it may have been meant to be.
func (a *app) unknownProject(cmd *cobra.Command, h *openedHome) (name, guess string) {
	const mostGuesses = 5
	name, _ = cmd.Flags().GetString("project") // "" for a command that has none
	if name == "" || namesFolder(name) {
		return "", ""
	}
	var choices sessions.FilterChoices
	err := a.readSessions(cmd.Context(), h, func(tx *sql.Tx) (err error) {
		choices, err = sessions.Choices(cmd.Context(), tx)
		return err
	})
	known := []string{h.Project(here().Project)}
	for _, project := range choices.Projects {
		if project.Name != known[0] {
			known = append(known, project.Name)
		}
	}
	if err != nil || slices.Contains(known, h.projectNamed(name)) { // a hint is not worth a failure
		return "", ""
	}
	ending := func(s string) string { return "/" + strings.ToLower(strings.Trim(filepath.ToSlash(s), "/")) }
	meant := slices.DeleteFunc(known, func(project string) bool { return !strings.HasSuffix(ending(project), ending(name)) })
	meant = meant[:min(len(meant), mostGuesses)]
	if fsx.IsDir(name) {
		meant = append(meant, "./"+name)
	}
	if len(meant) > 0 {
		guess = "; did you mean " + strings.Join(meant, " or ") + "?"
	}
	return name, guess
}
