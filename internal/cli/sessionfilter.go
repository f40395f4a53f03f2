package cli

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/projector/sessions"
)

// A sessionFilter is the flags that pick sessions.
type sessionFilter struct {
	filter
	platform, model, user, file, branch string
}

func (f *sessionFilter) addFlags(a *app, cmd *cobra.Command) {
	f.filter.addFlags(a, cmd)
	cmd.Flags().StringVar(&f.platform, "platform", "", "only this `PLATFORM`, such as cli or telegram")
	cmd.Flags().StringVar(&f.model, "model", "", "only this `MODEL`")
	cmd.Flags().StringVar(&f.user, "user", "", "only this `USER`, in a team's ledger")
	cmd.Flags().StringVar(&f.branch, "branch", "", "only sessions that worked on the branch `NAME` at any time")
	cmd.Flags().StringVar(&f.file, "file", "", "only sessions that read or changed this file or folder: its `PATH`, or the end of it")
}

func (f *sessionFilter) query(a *app, cmd *cobra.Command, h *openedHome) (sessions.Filter, error) {
	q, err := f.filter.query(a, cmd, h)
	s := sessions.Filter{
		Agent: q.Agent, Project: q.Project, Since: q.Since, Until: q.Until, Platform: f.platform, Model: f.model,
		User: f.user, File: f.file, Branch: strings.TrimPrefix(f.branch, "refs/heads/"),
	}
	if first, _, _ := strings.Cut(filepath.ToSlash(f.file), "/"); first == "." || first == ".." || filepath.IsAbs(f.file) {
		if path, err := filepath.Abs(f.file); err == nil {
			s.File = path
			s.FileProject, s.FileInProject = h.placeOfFile(path)
		}
	}
	return s, err
}

// placeOfFile returns the repository that a file is or was in, and its path there.
func (h *openedHome) placeOfFile(path string) (project, inProject string) {
	dir := filepath.Dir(path)
	for _, err := os.Stat(dir); err != nil && dir != filepath.Dir(dir); _, err = os.Stat(dir) {
		dir = filepath.Dir(dir)
	}
	place := normalize.Locate(normalize.LocalFiles{}, dir)
	resolved, err := filepath.EvalSymlinks(dir)
	if err != nil || place.Worktree == "" {
		return "", ""
	}
	for _, name := range [...]string{path, resolved + strings.TrimPrefix(path, dir)} {
		if rest, ok := fsx.Within(place.Worktree, name); ok {
			return h.projectNamed(place.Worktree), filepath.ToSlash(rest)
		}
	}
	return "", ""
}

func (f *sessionFilter) hint(a *app) string {
	switch {
	case f.file != "":
		return "nothing matches; --file knows the files that an agent read or edited with its tools or a heredoc, not others in shell commands"
	case f.branch != "":
		return "nothing matches; --branch takes a branch's whole name"
	case f.platform+f.model+f.user != "":
		return "nothing matches; hookledger sessions --json shows each session's user, platform and models"
	}
	return f.filter.hint(a)
}
