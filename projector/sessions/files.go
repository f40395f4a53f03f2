package sessions

import (
	"context"
	"database/sql"
	"path"
	"strings"

	"github.com/hookledger/hookledger/internal/base/sqlrows"
)

// A File is one that a session's tool calls named. What a shell command does to
// files is not known.
type File struct {
	// Path has forward slashes, and is absolute if the call's folder is known.
	Path string `json:"path"`
	// InProject is its path from the top of the checkout, if it is in one.
	InProject string `json:"in_project,omitempty"`
	// Changed is false for a file that was only read.
	Changed bool `json:"changed"`
}

// locate works on text alone: the event may come from another system.
func locate(name, cwd, worktree string) File {
	name = slashed(name)
	if cwd != "" && !isAbsolute(name) {
		name = slashed(cwd) + "/" + strings.ReplaceAll(name, separatorOf(cwd), "/")
	}
	f := File{Path: path.Clean(name)}
	if rest, ok := strings.CutPrefix(f.Path, slashed(worktree)); ok && worktree != "" && strings.HasPrefix(rest, "/") {
		f.InProject = rest[1:]
	}
	return f
}

func isWindows(name string) bool {
	return len(name) > 2 && name[1] == ':' && (name[2] == '\\' || name[2] == '/') || strings.HasPrefix(name, `\\`)
}

func isAbsolute(name string) bool { return strings.HasPrefix(name, "/") || isWindows(name) }

func separatorOf(dir string) string {
	if isWindows(dir) {
		return `\`
	}
	return "/"
}

func slashed(name string) string { return strings.ReplaceAll(name, separatorOf(name), "/") }

// Files returns a page of the files that a session touched, the changed ones first.
func Files(ctx context.Context, tx *sql.Tx, s *Session, page Page) (files []File, err error) {
	err = sqlrows.Each(ctx, tx, func(rows *sql.Rows) error {
		var f File
		err := rows.Scan(&f.Path, &f.InProject, &f.Changed)
		files = append(files, f)
		return err
	}, `SELECT path, max(in_project), max(changed) FROM sessions s CROSS JOIN files ON session = s.id
		WHERE s.session_id = ? AND s.agent = ? GROUP BY path ORDER BY 3 DESC, 1`+page.clause(), s.ID, s.Agent)
	return files, err
}
