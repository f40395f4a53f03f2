package sessions

import (
	"context"
	"database/sql"
	"path"
	"strings"

	"github.com/hookledger/hookledger/projector"
)

// A File is one that a session's tool calls read or changed. A call that was
// denied or failed did neither. What a shell command does to files is not known.
type File struct {
	// Path has forward slashes, and is absolute if the call's folder is known.
	Path string `json:"path"`
	// InProject is its path from the top of the checkout, if it is in one.
	InProject string `json:"in_project,omitempty"`
	// Changed is false for a file that was only read.
	Changed bool `json:"changed"`
}

// A fileKey is a File's names.
type fileKey struct{ Path, InProject string }

// A fileUse is what a block adds to the numbers of calls that read and changed a
// file. It is negative where the block shows that an earlier call came to nothing.
type fileUse struct{ reads, changes int64 }

// isUsed is the condition on a group of one file's rows.
const isUsed = `sum(reads) + sum(changes) > 0`

// locate works on text alone: the event may come from another system.
func locate(name, cwd, worktree string) fileKey {
	name = slashed(name)
	if cwd != "" && !isAbsolute(name) {
		name = slashed(cwd) + "/" + strings.ReplaceAll(name, separatorOf(cwd), "/")
	}
	f := fileKey{Path: path.Clean(name)}
	if rest, ok := strings.CutPrefix(f.Path, slashed(worktree)); ok && worktree != "" && strings.HasPrefix(rest, "/") {
		f.InProject = rest[1:]
	}
	return f
}

func isWindows(name string) bool {
	hasDrive := len(name) > 2 && name[1] == ':' && (name[2] == '\\' || name[2] == '/')
	return hasDrive || strings.HasPrefix(name, `\\`)
}

func isAbsolute(name string) bool { return strings.HasPrefix(name, "/") || isWindows(name) }

func separatorOf(dir string) string {
	if isWindows(dir) {
		return `\`
	}
	return "/"
}

func slashed(name string) string { return strings.ReplaceAll(name, separatorOf(name), "/") }

// Files returns a page of the files that a session and its subagents touched,
// the changed ones first.
func Files(ctx context.Context, tx *sql.Tx, s *Session, page Page) (files []File, err error) {
	err = projector.EachRow(ctx, tx, func(rows *sql.Rows) error {
		var f File
		err := rows.Scan(&f.Path, &f.InProject, &f.Changed)
		files = append(files, f)
		return err
	}, `SELECT path, max(in_project), sum(changes) > 0 FROM sessions s CROSS JOIN files ON session IN (`+familyOf+`)
		WHERE s.session_id = ? AND s.agent = ? GROUP BY path HAVING `+isUsed+` ORDER BY 3 DESC, 1`+page.clause(), s.ID, s.Agent)
	return files, err
}
