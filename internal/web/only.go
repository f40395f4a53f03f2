package web

import (
	"cmp"
	"database/sql"
	"net/http"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/internal/export"
	"github.com/hookledger/hookledger/projector/sessions"
)

// What a session's page can be narrowed to, by "only".
const (
	onlyFailed  = "failed"
	onlyDenied  = "denied"
	onlyEdits   = "edits"
	onlyCommits = "commits"
)

const (
	callRows    = 50
	commitRows  = 100
	listedFiles = 400
)

// A narrowed is the part of a session that one of its counts stands for.
type narrowed struct {
	Kind    string
	Calls   []callGroup
	Commits []sessions.Commit
	Edits   []editGroup
	// File is the one whose Edits they are. Without one, Files lists those that were changed.
	File  *fileRow
	Files listed[fileRow]
}

// A callGroup is some calls of one turn, or of one subagent's own session.
type callGroup struct {
	Heading, Prompt, URL string
	Rows                 []*row
}

// A fileRow is a file that a session touched.
type fileRow struct {
	Name    string
	Changed bool
	// Diffs leads to the session's edits of it, and History to those of all sessions.
	Diffs, History string
}

func newFileRow(s *sessions.Session, f sessions.File) fileRow {
	row := fileRow{Name: cmp.Or(f.InProject, export.Within(s.Cwd, f.Path)), Changed: f.Changed}
	if len(f.Path) < maxLinked {
		row.Diffs = link(sessionURL(s.Agent, s.ID), "only", onlyEdits, "file", f.Path)
		row.History = historyURL(s.Project, f.InProject, f.Path)
	}
	return row
}

func fileRowsOf(s *sessions.Session, files []sessions.File, n int) listed[fileRow] {
	rows := listed[fileRow]{More: max(len(files)-n, 0)}
	for _, f := range first(files, n) {
		rows.Items = append(rows.Items, newFileRow(s, f))
	}
	return rows
}

// MoreAreChanged reports whether a changed file is among those that the summary has no room for.
func (p *sessionPage) MoreAreChanged() bool { return p.Files.More > 0 && p.files[shownFiles].Changed }

// counts returns the session's counts that are not zero, each of which narrows the page.
func (p *sessionPage) counts() (tabs []tab) {
	add := func(kind string, n int64, name string) {
		if n > 0 {
			tabs = append(tabs, tab{Name: name, Kind: kind, URL: link(p.URL, "only", kind), Current: p.Only != nil && p.Only.Kind == kind})
		}
	}
	changed := p.changedFiles()
	add(onlyFailed, p.FailedCalls, grouped(p.FailedCalls)+" failed")
	add(onlyDenied, p.DeniedCalls, grouped(p.DeniedCalls)+" denied")
	add(onlyEdits, int64(len(changed)), count(len(changed), "file")+" changed")
	add(onlyCommits, int64(p.commitCount), count(p.commitCount, "commit"))
	return tabs
}

func (p *sessionPage) changedFiles() []sessions.File {
	return slices.DeleteFunc(slices.Clone(p.files), func(f sessions.File) bool { return !f.Changed })
}

// readNarrowed reads what the request narrows the session to.
func (r *request) readNarrowed(tx *sql.Tx, p *sessionPage) error {
	p.Only = &narrowed{Kind: r.query.Get("only")}
	switch p.Only.Kind {
	case onlyFailed, onlyDenied:
		return r.readCallGroups(tx, p)
	case onlyEdits:
		return r.readSessionEdits(tx, p)
	case onlyCommits:
		commits, err := sessions.Commits(r.Context(), tx, p.Session)
		p.Only.Commits, p.Pager = paged(r, commits, commitRows)
		return err
	}
	return problem{Status: http.StatusBadRequest, Message: "A session can be narrowed to failed, denied, edits or commits."}
}

func (r *request) readCallGroups(tx *sql.Tx, p *sessionPage) error {
	read := sessions.FailedCalls
	if p.Only.Kind == onlyDenied {
		read = sessions.DeniedCalls
	}
	calls, err := read(r.Context(), tx, p.Session, r.window(callRows))
	if err != nil {
		return err
	}
	calls, p.Pager = windowed(r, calls, callRows)
	b, owner := builder{request: r, page: p, edits: map[*stepRange][]edit{}}, p.shown
	for i := range calls {
		call := &calls[i]
		if call.SessionID != owner.ID {
			named, err := sessions.Named(r.Context(), tx, p.Agent, call.SessionID)
			if len(named) == 0 {
				return err
			}
			owner = &stepRange{Session: &named[0]}
		}
		beginsGroup := i == 0 || call.SessionID != calls[i-1].SessionID || call.Turn != calls[i-1].Turn
		if beginsGroup {
			group, err := r.newCallGroup(tx, owner.Session, &call.Step, owner != p.shown)
			if err != nil {
				return err
			}
			p.Only.Calls = append(p.Only.Calls, group)
		}
		row := b.newRow(owner, &call.Step)
		row.InContext = link(sessionURL(owner.Agent, owner.ID), "at", call.Number)
		group := &p.Only.Calls[len(p.Only.Calls)-1]
		group.Rows = append(group.Rows, row)
	}
	return nil
}

func (r *request) newCallGroup(tx *sql.Tx, s *sessions.Session, first *sessions.Step, ofSubagent bool) (g callGroup, err error) {
	g = callGroup{Heading: turnName(first.Turn, ofSubagent), URL: link(sessionURL(s.Agent, s.ID), "at", first.Number)}
	g.Prompt, err = r.promptOf(tx, s, first.Turn)
	return g, err
}

func turnName(turn int, ofSubagent bool) string {
	switch {
	case ofSubagent:
		return "Subagent"
	case turn == 0:
		return "In no turn"
	}
	return "Turn " + grouped(turn)
}

// promptOf returns what was asked in a turn, or else the session's title.
func (r *request) promptOf(tx *sql.Tx, s *sessions.Session, turn int) (string, error) {
	prompt, err := sessions.PromptOf(r.Context(), tx, s, turn)
	return strings.TrimSpace(cmp.Or(prompt, s.Title)), err
}

func (r *request) readSessionEdits(tx *sql.Tx, p *sessionPage) (err error) {
	path := r.query.Get("file")
	if path == "" {
		if r.number("from") == 0 {
			p.Only.Files = fileRowsOf(p.Session, p.changedFiles(), r.room(listedFiles))
		}
	} else {
		i := slices.IndexFunc(p.files, func(f sessions.File) bool { return f.Path == path })
		if i < 0 {
			return missing("The session touched no such file.", "")
		}
		p.Only.File = new(newFileRow(p.Session, p.files[i]))
	}
	p.Only.Edits, p.Pager, err = r.readEdits(tx, sessions.EditFilter{Session: p.Session, Path: path})
	return err
}
