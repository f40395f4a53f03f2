package sessions

import (
	"context"
	"database/sql"
	"time"

	"github.com/hookledger/hookledger/projector"
)

// shortName names the file of the row x of edits from the top of its checkout or else, as where
// an import found no checkout, from the folder of its session s.
const shortName = `CASE WHEN x.in_project != '' THEN x.in_project
	WHEN s.cwd != '' AND instr(x.path, replace(s.cwd, '\', '/') || '/') = 1 THEN substr(x.path, length(s.cwd) + 2)
	ELSE x.path END`

// An EditedFile sums up the edits of one file, over all checkouts of its project.
type EditedFile struct {
	// Path and InProject are as a File's. Path is that of the latest edit.
	Project, Path, InProject string
	// Name is its path from its checkout or its session's folder, if it is in one.
	Name            string
	Edits, Sessions int
	EditedAt        time.Time
}

// EditedFiles returns a page of the files that a filter's sessions edited between its
// times, the latest first. Their names must contain a text, in any case of ASCII letters.
func EditedFiles(ctx context.Context, tx *sql.Tx, f Filter, text string, page Page) (files []EditedFile, err error) {
	where, within := f.where(), f.period()
	where.and(`x.at >= ? AND x.at < ?`, within.from, within.to)
	where.andIfSet(`instr(lower(x.path), lower(?)) > 0`, text)
	err = projector.EachRow(ctx, tx, func(rows *sql.Rows) error {
		var file EditedFile
		err := scan(rows, []column{
			{"project", &file.Project}, {"path", &file.Path}, {"in_project", &file.InProject},
			{"name", &file.Name}, {"edits", &file.Edits}, {"sessions", &file.Sessions}, {"edited_at", &file.EditedAt},
		})
		files = append(files, file)
		return err
	}, `SELECT s.project, x.path, x.in_project, `+shortName+`, count(*), count(DISTINCT x.session), max(x.at) AS edited_at
		FROM edits x CROSS JOIN sessions s ON s.id = x.session WHERE `+where.text+`
		GROUP BY s.project, coalesce(nullif(x.in_project, ''), x.path)
		ORDER BY edited_at DESC, x.path`+page.clause(), where.args...)
	return files, err
}

// EditsOfStep returns the edits of one of a session's own calls, in order.
func EditsOfStep(ctx context.Context, tx *sql.Tx, s *Session, step int) (found []Edit, err error) {
	err = projector.EachRow(ctx, tx, func(rows *sql.Rows) error {
		var e Edit
		err := scan(rows, e.columns())
		found = append(found, e)
		return err
	}, `SELECT `+names(new(Edit).columns())+` FROM edits x`+editJoins+`
		WHERE x.session = `+sessionNamed+` AND x.step = ? ORDER BY x.rowid`, s.ID, s.Agent, step)
	return found, err
}
