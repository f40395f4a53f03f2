package web

import (
	"cmp"
	"database/sql"
	"path"
	"strings"

	"github.com/hookledger/hookledger/internal/export"
	"github.com/hookledger/hookledger/projector/sessions"
)

const (
	fileRows  = 50
	editRows  = 20
	editLines = 60 // of each diff in a list of edits
)

// A filesPage lists the files that were edited.
type filesPage struct {
	listing
	Files []editedFile
}

type editedFile struct {
	sessions.EditedFile
	Name, URL string
}

func (r *request) fileList() (*page, error) {
	p := &filesPage{}
	var found []sessions.EditedFile
	err := r.readListing(&p.listing, func(tx *sql.Tx, f sessions.Filter) (err error) {
		found, err = sessions.EditedFiles(r.Context(), tx, f, strings.ReplaceAll(r.searchText(), `\`, "/"), r.window(fileRows))
		return err
	})
	p.Filters.Placeholder = "Find a file by its path"
	found, p.Pager = windowed(r, found, fileRows)
	for _, f := range found {
		p.Files = append(p.Files, editedFile{f, cmp.Or(f.InProject, export.Within(f.Project, f.Path)), historyURL(f.Project, f.InProject, f.Path)})
	}
	return &page{template: "files", status: p.status(), Title: "Files", Section: "sessions", OwnSearch: true, Body: p}, err
}

// historyURL leads to a file's edits, by its name in a project's checkouts or by its whole
// path. It is empty if those are too long for an address.
func historyURL(project, inProject, wholePath string) string {
	if len(project)+len(inProject)+len(wholePath) > 2*maxLinked {
		return ""
	}
	return link("/files/history", "project", project, "name", inProject, "path", wholePath)
}

// A historyPage is the edits of one file in all sessions.
type historyPage struct {
	Name      string
	Project   projectLabel
	ShowUsers bool
	Edits     []editRow
	Pager     pager
}

func (r *request) fileHistory() (*page, error) {
	f := sessions.EditFilter{Project: r.project(), InProject: r.query.Get("name"), Path: r.query.Get("path")}
	if f.InProject == "" && f.Path == "" {
		return r.redirect(link("/files", "project", r.query.Get("project")))
	}
	if f.Path == "" { // a project that is no repository is named by its folder
		f.Path = path.Join(strings.ReplaceAll(f.Project, `\`, "/"), f.InProject)
	}
	p := &historyPage{Name: cmp.Or(f.InProject, export.Within(f.Project, f.Path))}
	var choices sessions.FilterChoices
	err := r.readSessions(func(tx *sql.Tx) (err error) {
		choices, err = sessions.Choices(r.Context(), tx)
		if err != nil {
			return err
		}
		p.Edits, p.Pager, err = r.readEdits(tx, f)
		return err
	})
	p.Project, p.ShowUsers = labelProjects(choices.Projects).Of(f.Project), r.showsUsers(choices)
	for i := range p.Edits {
		p.Edits[i].ShowUser = p.ShowUsers
	}
	return &page{template: "history", Title: lastWords(p.Name), Section: "sessions", Body: p}, err
}

// An editRow is one call's change to one file, with the prompt that led to it.
type editRow struct {
	sessions.Edit
	Heading, Prompt string
	// InContext leads to the call among its session's steps, and StepURL to all of it.
	InContext, StepURL string
	// Diff is nil if the ledger no longer has the call.
	Diff *export.Diff
	// ShowSession and ShowUser are for a list that has several.
	ShowSession, ShowUser bool
}

// readEdits returns the request's page of the edits that a filter picks, the newest first.
func (r *request) readEdits(tx *sql.Tx, f sessions.EditFilter) (rows []editRow, pages pager, err error) {
	found, err := sessions.Edits(r.Context(), tx, f, r.window(editRows))
	if err != nil {
		return nil, pages, err
	}
	found, pages = windowed(r, found, editRows)
	pages.Backward, pages.Onward = "Newer", "Older"
	for i := range found {
		row, err := r.newEditRow(tx, &found[i])
		if err != nil {
			return nil, pages, err
		}
		row.ShowSession = f.Session == nil
		rows = append(rows, row)
	}
	return rows, pages, nil
}

func (r *request) newEditRow(tx *sql.Tx, e *sessions.Edit) (editRow, error) {
	url := sessionURL(e.Agent, e.SessionID)
	row := editRow{Edit: *e, InContext: link(url, "at", e.Step), StepURL: link(url, "step", e.Step)}
	named, err := sessions.Named(r.Context(), tx, e.Agent, e.SessionID)
	if len(named) == 0 {
		return row, err
	}
	s := &named[0]
	row.Heading = turnName(e.Turn, s.Parent != "")
	row.Prompt, err = r.promptOf(tx, s, e.Turn)
	if err != nil {
		return row, err
	}
	events, err := r.Syncer.Ledger.Lookup(r.Context(), e.Agent, e.SessionID, e.Key, cmp.Or(e.ResultKey, e.Key))
	if call := events[e.Key]; call != nil {
		size := export.DiffSize{Files: 1, Lines: r.room(editLines), LineBytes: r.room(wideLine)}
		diff := export.DiffOfEdit(r.toolOf(call, events[e.ResultKey]), e, size)
		for i := range diff.Files {
			diff.Files[i].Path = cmp.Or(e.InProject, e.Path)
		}
		row.Diff = relative(diff, s.Cwd)
	}
	return row, err
}
