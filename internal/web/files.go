package web

import (
	"cmp"
	"database/sql"
	"slices"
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
	URL string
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
		p.Files = append(p.Files, editedFile{f, historyURL(f.Project, f.InProject, f.Path)})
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
	Name    string
	Project projectLabel
	Tabs    []tab // none if the file cannot be blamed
	// Former lead to the edits under the names that it had before.
	Former []tab
	Edits  []editGroup
	Pager  pager
}

// editFilter picks the edits of the file that the request names.
func (r *request) editFilter() sessions.EditFilter {
	return sessions.EditFilter{Project: r.project(), InProject: r.query.Get("name"), Path: r.query.Get("path")}
}

func (r *request) fileHistory() (*page, error) {
	f := r.editFilter()
	if f.InProject == "" && f.Path == "" {
		return r.redirect(link("/files", "project", r.query.Get("project")))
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
	if err != nil {
		return nil, err
	}
	p.Project = labelProjects(choices.Projects).Of(f.Project)
	for i := range p.Edits {
		p.Edits[i].ShowUser = r.showsUsers(choices)
	}
	if len(p.Edits) > 0 {
		p.Name = p.Edits[0].Rows[0].Name
		latest, diskErr := r.latestEditOnDisk()
		if diskErr == nil {
			p.Tabs = r.fileTabs()
			p.Former, err = r.formerHistories(latest)
		}
	}
	return &page{template: "history", Title: lastWords(p.Name), Section: "sessions", Body: p}, err
}

// formerHistories returns links to the edits that an edit's file had before it was renamed in git.
func (r *request) formerHistories(edit *sessions.Edit) (links []tab, err error) {
	top := strings.TrimSuffix(edit.Path, "/"+edit.InProject)
	names := sessions.FormerNames(r.Context(), sessions.Workspace{Getenv: r.Getenv, Top: top}, edit.InProject)
	err = r.readSessions(func(tx *sql.Tx) error {
		for _, name := range names {
			found, err := sessions.Edits(r.Context(), tx, sessions.EditFilter{Project: edit.Project, InProject: name}, sessions.Page{Limit: 1})
			if err != nil {
				return err
			}
			link := tab{Name: name, URL: historyURL(edit.Project, name, "")}
			isOtherName := name != edit.InProject && !slices.Contains(links, link)
			if len(found) > 0 && isOtherName {
				links = append(links, link)
			}
		}
		return nil
	})
	return links, err
}

// An editGroup is some edits of one turn, with the prompt that led to them.
type editGroup struct {
	sessions.Origin // of the latest
	Heading, Prompt string
	// InContext leads to the latest among its session's steps.
	InContext string
	// ShowSession and ShowUser are for a list that has several.
	ShowSession, ShowUser bool
	Rows                  []editRow
}

// An editRow is one call's change to one file.
type editRow struct {
	Name, StepURL string
	// Diff is nil if the ledger no longer has the call.
	Diff *export.Diff
}

// readEdits returns the request's page of the edits that a filter picks, the newest first.
func (r *request) readEdits(tx *sql.Tx, f sessions.EditFilter) (groups []editGroup, pages pager, err error) {
	found, err := sessions.Edits(r.Context(), tx, f, r.window(editRows))
	if err != nil {
		return nil, pages, err
	}
	found, pages = windowed(r, found, editRows)
	pages.Backward, pages.Onward = "Newer", "Older"
	owner := f.Session
	for len(found) > 0 {
		n := 1
		for n < len(found) && inOneTurn(&found[0].Origin, &found[n].Origin) {
			n++
		}
		owner, err = r.ownerOf(tx, &found[0].Origin, f.Session, owner)
		if err != nil {
			return nil, pages, err
		}
		group, err := r.newEditGroup(tx, owner, found[:n])
		if err != nil {
			return nil, pages, err
		}
		group.ShowSession = f.Session == nil
		groups, found = append(groups, group), found[n:]
	}
	return groups, pages, nil
}

func inOneTurn(a, b *sessions.Origin) bool {
	return a.Agent == b.Agent && a.SessionID == b.SessionID && a.Turn == b.Turn
}

// ownerOf returns the session of an edit. It first looks among some that are
// known, which may be nil, since reading a long one adds up all its costs.
func (r *request) ownerOf(tx *sql.Tx, edit *sessions.Origin, known ...*sessions.Session) (*sessions.Session, error) {
	for _, s := range known {
		if s != nil && s.Agent == edit.Agent && s.ID == edit.SessionID {
			return s, nil
		}
	}
	named, err := sessions.Named(r.Context(), tx, edit.Agent, edit.SessionID)
	if len(named) == 0 {
		return nil, cmp.Or(err, missing("The session of an edit is gone.", "hookledger rebuild"))
	}
	return &named[0], nil
}

func (r *request) newEditGroup(tx *sql.Tx, s *sessions.Session, list []sessions.Edit) (g editGroup, err error) {
	origin := list[0].Origin
	url := sessionURL(origin.Agent, origin.SessionID)
	g = editGroup{Origin: origin, InContext: link(url, "at", origin.Step)}
	g.Heading = turnName(origin.Turn, s.Parent != "")
	g.Prompt, err = r.promptOf(tx, s, origin.Turn)
	if err != nil {
		return g, err
	}
	var keys []string
	for i := range list {
		keys = append(keys, list[i].Key, cmp.Or(list[i].ResultKey, list[i].Key))
	}
	events, err := r.Syncer.Ledger.Lookup(r.Context(), s.Agent, s.ID, keys...)
	size := export.DiffSize{Files: 1, Lines: r.room(editLines), LineBytes: r.room(wideLine)}
	for i := range list {
		e := &list[i]
		row := editRow{Name: cmp.Or(e.InProject, export.Within(s.Cwd, e.Path)), StepURL: link(url, "step", e.Step)}
		if call := events[e.Key]; call != nil {
			row.Diff = relative(export.DiffOfEdit(r.toolOf(call, events[e.ResultKey]), e, size), s.Cwd)
			for j := range row.Diff.Files {
				row.Diff.Files[j].Path = row.Name
			}
		}
		g.Rows = append(g.Rows, row)
	}
	return g, err
}
