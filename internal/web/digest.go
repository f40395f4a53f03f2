package web

import (
	"database/sql"
	"io"
	"math"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/hookledger/hookledger/internal/export"
	"github.com/hookledger/hookledger/internal/when"
	"github.com/hookledger/hookledger/projector/sessions"
)

// The most that a digest's page lists.
const (
	digestProjects = 40
	digestSessions = 30 // of each project
	digestRequests = 8  // of each session
	digestItems    = 16 // of each project's commits, failures and files
)

type digestPage struct {
	listing
	Period   string
	Periods  []tab
	Download string
	Total    sessions.Counts
	Parts    []projectDigest
	// MoreProjects counts those for which there is no room.
	MoreProjects int
	// LastDay leads from an empty digest to that of the last day with work.
	LastDay *tab
}

// A projectDigest is as much of a project's digest as the page has room for.
type projectDigest struct {
	*export.ProjectDigest
	Label projectLabel
	// AllSessions and AllFiles lead to the whole lists of the period.
	AllSessions, AllFiles string

	Sessions listed[digestSession]
	Commits  listed[export.DigestCommit]
	Failing  listed[export.DigestFailure]
	Files    listed[tab]
}

type digestSession struct {
	*export.DigestSession
	URL      string
	Requests listed[export.Request]
}

func (r *request) digestView() (*page, error) {
	p, d := &digestPage{}, &export.Digest{}
	err := r.readListing(&p.listing, func(tx *sql.Tx, f sessions.Filter) (err error) {
		if f.Since.IsZero() {
			f.Since = export.DefaultDigestStart(f.Until, r.now)
		}
		d, err = export.ReadDigest(r.Context(), export.DigestSource{Tx: tx, Ledger: r.Syncer.Ledger, Zone: time.Local}, f)
		if err != nil || len(d.Projects) > 0 {
			return err
		}
		f.Since = time.Time{}
		earlier, err := sessions.List(r.Context(), tx, f, sessions.Page{Limit: 1})
		if len(earlier) > 0 && earlier[0].ActiveAt.Before(d.Since) {
			day := earlier[0].ActiveAt.Local()
			p.LastDay = &tab{Name: day.Format("Mon 2 Jan 2006"), URL: r.digestURL(day, day)}
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	if r.query.Has("export") && p.Filters.Problem == "" {
		return &page{send: func(w http.ResponseWriter) {
			_, _ = io.WriteString(&download{to: w, name: "digest.md", mediaType: markdownType}, d.Markdown()) // the reader has gone
		}}, nil
	}
	p.Filters.Placeholder = ""
	// The periods take the place of a menu of times, unless that holds one.
	p.Filters.Menus = slices.DeleteFunc(p.Filters.Menus, func(m menu) bool { return m.Name == "since" && m.Chosen == "" })
	p.Total, p.Download, p.Periods = d.Counts, r.here("export", "markdown"), r.digestPeriods()
	if !d.Since.IsZero() {
		p.Period, p.Pager = d.Period(), r.digestPager(d)
	}
	projects := earliest(d.Projects, r.room(digestProjects))
	p.MoreProjects = projects.More
	for _, project := range projects.Items {
		p.Parts = append(p.Parts, r.newProjectDigest(d, project, p.Projects.Of(project.Project)))
	}
	return &page{template: "digest", status: p.status(), Title: "Digest", Section: "digest", Body: p}, nil
}

func (r *request) digestPeriods() (tabs []tab) {
	for _, period := range []struct{ name, since, until string }{
		{"Since yesterday", "", ""}, {"Today", "today", "today"}, {"Yesterday", "yesterday", "yesterday"},
		{"This week", "this week", "this week"}, {"Last week", "last week", "last week"},
	} {
		isCurrent := r.query.Get("since") == period.since && r.query.Get("until") == period.until
		tabs = append(tabs, tab{Name: period.name, URL: r.here("since", period.since, "until", period.until), Current: isCurrent})
	}
	return tabs
}

func (r *request) digestURL(firstDay, lastDay time.Time) string {
	return r.here("since", firstDay.Format(time.DateOnly), "until", lastDay.Format(time.DateOnly))
}

// digestPager leads to as many days before and after. From a period with no end it goes back by one.
func (r *request) digestPager(d *export.Digest) pager {
	p, days := pager{Backward: "Earlier", Onward: "Later"}, 1
	if !d.Until.IsZero() {
		days = max(int(math.Round(d.Until.Sub(d.Since).Hours()/24)), 1)
	}
	p.Previous = r.digestURL(when.StartOfDay(d.Since, -days), when.StartOfDay(d.Since, -1))
	if !d.Until.IsZero() && d.Until.Before(r.now) {
		p.Next = r.digestURL(d.Until, when.StartOfDay(d.Until, days-1))
	}
	return p
}

func (r *request) newProjectDigest(d *export.Digest, project *export.ProjectDigest, label projectLabel) projectDigest {
	p := projectDigest{
		ProjectDigest: project, Label: label,
		Commits: latest(project.Commits, r.room(digestItems)), Failing: latest(project.Failing, r.room(digestItems)),
	}
	if project.Project != "" && len(project.Project) < maxLinked {
		since := r.query.Get("since")
		if since == "" {
			since = d.Since.Format(time.DateOnly)
		}
		p.AllSessions = linkWith("/sessions", r.query, "project", project.Project, "since", since)
		p.AllFiles = linkWith("/files", r.query, "project", project.Project, "since", since)
	}
	shown := latest(project.Sessions, r.room(digestSessions))
	p.Sessions.More = shown.More
	for _, s := range shown.Items {
		requests := latest(s.Requests, r.room(digestRequests))
		p.Sessions.Items = append(p.Sessions.Items, digestSession{s, sessionURL(s.Agent, s.SessionID), requests})
	}
	files := earliest(project.Files, r.room(digestItems))
	p.Files.More = files.More
	for _, name := range files.Items {
		url := historyURL(project.Project, name, "")
		if path.IsAbs(name) || strings.Contains(name, ":/") {
			url = historyURL(project.Project, "", name)
		}
		p.Files.Items = append(p.Files.Items, tab{Name: name, URL: url})
	}
	return p
}
