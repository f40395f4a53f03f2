package web

import (
	"cmp"
	"database/sql"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/hookledger/hookledger/internal/export"
	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/projector/sessions"
)

const blameRows = 500

// A blamePage is a file as it is on this machine now, with the turn that wrote each line.
type blamePage struct {
	Name, Path string
	Tabs       []tab
	Runs       []blameRun
	Pager      pager
}

// A blameRun is some lines in a row that one turn wrote, or that none did.
type blameRun struct {
	Writer       *sessions.Writer
	Heading, URL string
	Lines        []sessions.BlamedLine
}

func (r *request) fileBlame() (*page, error) {
	latest, err := r.latestEditOnDisk()
	if err != nil {
		return nil, err
	}
	lines, err := r.Blame(r.Context(), latest.Path)
	if err != nil {
		return nil, problem{Status: http.StatusUnprocessableEntity, Message: err.Error()}
	}
	r.hideSecrets(lines)
	p := &blamePage{Name: cmp.Or(latest.InProject, export.Within(latest.Project, latest.Path)), Path: latest.Path, Tabs: r.fileTabs()}
	lines, p.Pager = paged(r, lines, blameRows)
	p.Runs = blameRuns(lines)
	return &page{template: "blame", Title: lastWords(p.Name), Section: "sessions", Body: p}, nil
}

// latestEditOnDisk returns the last edit of the request's file in a checkout that is still there.
// The path to read thus comes from the ledger, and never from the request.
func (r *request) latestEditOnDisk() (*sessions.Edit, error) {
	if r.site.Team {
		return nil, missing("Blame reads the files of your own machine, so a team's page does not have it.", "hookledger blame FILE")
	}
	f := r.editFilter()
	if f.InProject == "" && f.Path == "" {
		return nil, missing("The address names no file.", "")
	}
	var edits []sessions.Edit
	err := r.readSessions(func(tx *sql.Tx) (err error) {
		edits, err = sessions.Edits(r.Context(), tx, f, sessions.Page{Limit: editRows})
		return err
	})
	if err != nil {
		return nil, err
	}
	for i := range edits {
		if isOnDisk(edits[i].Path) {
			return &edits[i], nil
		}
	}
	return nil, missing("No file that an agent edited under this name is on this machine now.", "")
}

func isOnDisk(path string) bool {
	isNetworkShare := strings.HasPrefix(filepath.ToSlash(path), "//") // Windows would connect to it
	if !filepath.IsAbs(path) || isNetworkShare {
		return false
	}
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// fileTabs lead to the two views of a file.
func (r *request) fileTabs() []tab {
	view := func(name, path string) tab {
		return tab{Name: name, URL: linkWith(path, r.query, "from", ""), Current: r.URL.Path == path}
	}
	return []tab{view("Edits", "/files/history"), view("Blame", "/files/blame")}
}

// hideSecrets replaces each line that redaction would change. The file is redacted whole, since a key can span lines.
func (r *request) hideSecrets(lines []sessions.BlamedLine) {
	var whole strings.Builder
	for _, line := range lines {
		whole.WriteString(line.Text + "\n")
	}
	intact := map[string]bool{}
	for text := range strings.SplitSeq(r.Settings.Redactor().Text(whole.String()), "\n") {
		intact[text] = true
	}
	for i := range lines {
		if !intact[lines[i].Text] {
			lines[i].Text = normalize.MarkerStart + "line]"
		}
	}
}

func blameRuns(lines []sessions.BlamedLine) (runs []blameRun) {
	for _, line := range lines {
		isBlank := strings.TrimSpace(line.Text) == ""
		startsRun := len(runs) == 0 || !isBlank && !isSameTurn(runs[len(runs)-1].Writer, line.Writer)
		if startsRun {
			run := blameRun{Writer: line.Writer}
			if w := line.Writer; w != nil {
				run.Heading, run.URL = turnName(w.Turn, false), link(sessionURL(w.Agent, w.SessionID), "at", w.Step)
			}
			runs = append(runs, run)
		}
		line.Text = textx.Clip(line.Text, wideLine)
		run := &runs[len(runs)-1]
		run.Lines = append(run.Lines, line)
	}
	return runs
}

func isSameTurn(a, b *sessions.Writer) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Agent == b.Agent && a.SessionID == b.SessionID && a.Turn == b.Turn
}
