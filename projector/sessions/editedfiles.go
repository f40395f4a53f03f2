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

// An EditedFile is the latest edit of one file, over all checkouts of its project.
type EditedFile struct {
	// Path and InProject are as a File's.
	Project, Path, InProject string
	// Name is its path from its checkout or its session's folder, if it is in one.
	Name string
	// Agent, User and Title are the session's.
	Agent, User, Title string
	EditedAt           time.Time
}

// EditedFiles returns a page of the files that a filter's sessions edited between its
// times, the latest first. Their names must contain a text, in any case of ASCII letters.
// It reads further back only until the page is full.
func EditedFiles(ctx context.Context, tx *sql.Tx, f Filter, text string, page Page) ([]EditedFile, error) {
	for skipped := 16; ; skipped *= 8 {
		oldest, err := List(ctx, tx, f, Page{Offset: skipped, Limit: 1})
		if err != nil {
			return nil, err
		}
		if len(oldest) == 0 || page.Limit == 0 {
			return editedFiles(ctx, tx, f, text, page)
		}
		recent := f
		recent.Since = oldest[0].ActiveAt
		files, err := editedFiles(ctx, tx, recent, text, page)
		if err != nil || len(files) == page.Limit {
			return files, err
		}
	}
}

func editedFiles(ctx context.Context, tx *sql.Tx, f Filter, text string, page Page) (files []EditedFile, err error) {
	where, within := f.where(), f.period()
	where.and(`x.at >= ? AND x.at < ?`, within.from, within.to)
	where.andIfSet(`instr(lower(x.path), lower(?)) > 0`, text)
	columns := func(file *EditedFile) []column { // max makes the others those of its row
		return []column{
			{"s.project", &file.Project}, {"x.path", &file.Path}, {"x.in_project", &file.InProject}, {shortName, &file.Name},
			{"s.agent", &file.Agent}, {"s.user", &file.User}, {"s.title", &file.Title}, {"max(x.at)", &file.EditedAt},
		}
	}
	err = projector.EachRow(ctx, tx, appendRows(&files, columns),
		`SELECT `+names(columns(new(EditedFile)))+` FROM sessions s CROSS JOIN edits x ON x.session = s.id WHERE `+where.text+`
		GROUP BY s.project, coalesce(nullif(x.in_project, ''), x.path)
		ORDER BY max(x.at) DESC, x.path`+page.clause(), where.args...)
	return files, err
}

// EditsOfStep returns the edits of one of a session's own calls, in order.
func EditsOfStep(ctx context.Context, tx *sql.Tx, s *Session, step int) (found []Edit, err error) {
	err = projector.EachRow(ctx, tx, appendRows(&found, (*Edit).columns), `SELECT `+names(new(Edit).columns())+` FROM edits x`+editJoins+`
		WHERE x.session = `+sessionNamed+` AND x.step = ? ORDER BY x.rowid`, s.ID, s.Agent, step)
	return found, err
}
