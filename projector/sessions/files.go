package sessions

import (
	"context"
	"database/sql"
	"path"
	"strings"

	"github.com/hookledger/hookledger/projector"
)

const filesTable = `
CREATE TABLE files (
	session INTEGER, path TEXT, in_project TEXT,
	reads INTEGER, changes INTEGER, -- how many calls did each
	PRIMARY KEY (session, path, in_project)
) WITHOUT ROWID;
CREATE TABLE file_names (
	name TEXT, session INTEGER, -- each part of each path in files, and perhaps of paths that once were
	PRIMARY KEY (name, session)
) WITHOUT ROWID;`

// A File is one that a session's tool calls read or changed. A call that was
// denied or failed did neither. Of a shell command, only its Edits are known.
type File struct {
	// Path has forward slashes, and is absolute if the call's folder is known.
	Path string `json:"path"`
	// InProject is its path from the top of the checkout, if it is in one.
	InProject string `json:"in_project,omitempty"`
	// Changed is false for a file that was only read.
	Changed bool `json:"changed"`
}

// A filePath is a File's names.
type filePath struct{ Path, InProject string }

func (u *update) writeFiles(before, after *replay) {
	type uses struct{ reads, changes int }
	differences := map[filePath]uses{}
	count := func(calls []*call, sign int) {
		for _, c := range calls {
			read, changed := c.usedFiles()
			for _, file := range read {
				differences[file] = uses{differences[file].reads + sign, differences[file].changes}
			}
			for _, file := range changed {
				differences[file] = uses{differences[file].reads, differences[file].changes + sign}
			}
		}
	}
	count(before.calls, -1)
	count(after.calls, 1)
	parts := map[string]bool{}
	for file, difference := range differences {
		if difference == (uses{}) {
			continue
		}
		u.Insert(`INSERT INTO files VALUES (?, ?, ?, ?, ?)
			ON CONFLICT DO UPDATE SET reads = reads + excluded.reads, changes = changes + excluded.changes`,
			u.session, file.Path, file.InProject, difference.reads, difference.changes)
		if difference.reads+difference.changes < 0 {
			u.Exec(`DELETE FROM files WHERE session = ? AND path = ? AND reads + changes = 0`, u.session, file.Path)
		}
		for part := range strings.SplitSeq(file.Path, "/") {
			parts[part] = true
		}
	}
	for part := range parts {
		u.Insert(`INSERT OR IGNORE INTO file_names VALUES (?, ?)`, part, u.session)
	}
}

// usedFiles returns the files that the call read, and those that it changed.
func (c *call) usedFiles() (read, changed []filePath) {
	switch {
	case !c.Call.writes() && len(c.Effects.Edits) > 0:
		for _, edit := range c.appliedEdits() {
			changed = append(changed, filePath{edit.Path, edit.InProject})
		}
		return nil, changed
	case !c.succeeded():
		return nil, nil
	case c.Call.writes():
		return nil, c.Files
	}
	return c.Files, nil
}

// locate works on text alone: the event may come from another system.
func locate(name, cwd, worktree string) filePath {
	name = slashed(name)
	if cwd != "" && !isAbsolute(name) {
		name = slashed(cwd) + "/" + strings.ReplaceAll(name, separatorOf(cwd), "/")
	}
	f := filePath{Path: path.Clean(name)}
	if rest, ok := strings.CutPrefix(f.Path, slashed(worktree)+"/"); ok && worktree != "" {
		f.InProject = rest
	}
	return f
}

func isWindows(name string) bool {
	afterLetter := name[min(1, len(name)):]
	hasDrive := strings.HasPrefix(afterLetter, `:\`) || strings.HasPrefix(afterLetter, ":/")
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
		WHERE s.session_id = ? AND s.agent = ? GROUP BY path ORDER BY 3 DESC, 1`+page.clause(), s.ID, s.Agent)
	return files, err
}
