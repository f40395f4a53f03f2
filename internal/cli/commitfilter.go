package cli

import (
	"context"
	"database/sql"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/hookledger/hookledger/internal/fsx"
	"github.com/hookledger/hookledger/projector/sessions"
)

// maxCommitProjects is how many other projects' repositories are asked for a commit that is not here.
const maxCommitProjects = 20

// sessionsOfCommit looks a commit up in the current repository, or that of --project, and, given a
// hash, in those of the latest sessions.
func (a *app) sessionsOfCommit(ctx context.Context, tx *sql.Tx, h *openedHome, name, project string) (sessions.Selection, error) {
	dir := here().Dir
	if namesFolder(project) {
		dir, _ = filepath.Abs(project) // it is there, so the working directory is too
	}
	name = strings.TrimSpace(name)
	found, known, err := sessions.FindCommit(ctx, tx, a.workspace(h, dir), name)
	if err != nil || known {
		return found, err
	}
	if !sessions.IsHashPrefix(name) {
		return found, fmt.Errorf("--commit: %q names no commit here; give at least %d characters of a hash", name, sessions.MinHashPrefix)
	}
	folders, err := sessions.RecentFolders(ctx, tx, h.projectNamed(project), maxCommitProjects)
	if err != nil {
		return found, err
	}
	for _, dir := range folders {
		if !fsx.IsDir(dir) {
			continue
		}
		elsewhere, known, err := sessions.FindCommit(ctx, tx, a.workspace(h, dir), name)
		if err != nil || known {
			return elsewhere, err
		}
	}
	return found, nil
}
