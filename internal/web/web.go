// Package web is the page over a ledger: "hookledger ui" for one person, and the
// same under "hookledger serve" for a team. A Site renders, and a Gate admits.
//
// Recorded text stays text. It passes through html/template or this package's
// Markdown, every answer loses its control characters, and the policy allows no
// inline script or style and no other host. No page is larger than maxPage.
package web

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"sync"
	"time"

	"github.com/hookledger/hookledger/internal/health"
	"github.com/hookledger/hookledger/internal/home"
	"github.com/hookledger/hookledger/internal/rescue"
	"github.com/hookledger/hookledger/internal/syncer"
	"github.com/hookledger/hookledger/projector/memory"
	"github.com/hookledger/hookledger/projector/sessions"
)

const (
	maxPage     = 450_000
	maxHalvings = 9 // enough to bring every list down to one row
)

// A Home is what the commands have too.
type Home struct {
	Settings *home.Settings
	Syncer   *syncer.Syncer
	Health   *health.Checker
	Editor   memory.Editor
	// Blame reads a file of this machine, and returns its lines with their writers.
	Blame func(ctx context.Context, path string) ([]sessions.BlamedLine, error)
	// Getenv gives the environment in which git is found.
	Getenv func(string) string
}

// A Site is the pages. It admits everyone, so it belongs behind a Gate.
type Site struct {
	// Open is called for each request, as the config may change and the home may
	// not exist yet.
	Open func() (*Home, error)
	// Team says that the readers do not own the home. They see whose each session
	// is, and nothing of this machine's wiring, and they change nothing.
	Team bool
	// Warn is told why a request failed. It must be safe for concurrent use.
	Warn func(error)

	memoryCache memoryCache
	// changing makes the second request of a double click see what the first did.
	changing sync.Mutex
}

// Handler returns the site's routes.
func (s *Site) Handler() http.Handler {
	mux := http.NewServeMux()
	for pattern, v := range routes() {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) { s.serve(w, r, v) })
	}
	return mux
}

func routes() map[string]view {
	return map[string]view{
		"GET /{$}":                   (*request).overview,
		"GET /sessions":              (*request).sessionList,
		"GET /search":                (*request).search,
		"GET /sessions/{agent}/{id}": (*request).session,
		"GET /digest":                (*request).digestView,
		"GET /files":                 (*request).fileList,
		"GET /files/history":         (*request).fileHistory,
		"GET /files/blame":           (*request).fileBlame,
		"GET /memory":                (*request).memoryList,
		"GET /memory/review":         (*request).review,
		"GET /memory/{id}":           (*request).memory,
		"GET /dreams":                (*request).dreams,
		"GET /skills":                (*request).skillList,
		"GET /skills/{id}":           (*request).skill,
		"POST /memory/{id}/forget":   change((*request).forget),
		"POST /memory/{id}/accept":   change((*request).accept),
		"POST /memory/{id}/edit":     change((*request).edit),
		"POST /dreams/{id}/undo":     change((*request).undo),
		"POST /skills/{id}/approve":  change((*request).approveSkill),
		"POST /skills/{id}/remove":   change((*request).removeSkill),
		"/":                          func(*request) (*page, error) { return nil, missing("There is no such page.", "") },
	}
}

// A view answers one route.
type view func(*request) (*page, error)

// A request is one visit to a view.
type request struct {
	*http.Request
	*Home
	site  *Site
	query url.Values
	now   time.Time
	// halvings counts the times that the page came out too large.
	halvings int
	// kept has the records of kept files that have been read, by session.
	kept map[*sessions.Session][]*rescue.Call
}

// room returns how much of a usual number of rows or bytes fits this time.
func (r *request) room(usual int) int { return max(usual>>r.halvings, 1) }

// number returns a parameter that counts something, or 0.
func (r *request) number(name string) int {
	n, _ := strconv.ParseInt(r.query.Get(name), 10, 32) // the nearest, if it is out of range
	return max(int(n), 0)
}

func (r *request) readSessions(read func(*sql.Tx) error) error {
	return r.Syncer.Read(r.Context(), sessions.Name, read)
}

// serve renders a view, with its lists halved until the page is small enough.
func (s *Site) serve(w http.ResponseWriter, req *http.Request, v view) {
	opened, err := s.Open()
	if err != nil {
		s.fail(w, req, err)
		return
	}
	r := &request{Request: req, Home: opened, site: s, query: lastValues(req.URL.Query()), now: time.Now()}
	r.kept = map[*sessions.Session][]*rescue.Call{}
	for ; ; r.halvings++ {
		p, err := v(r)
		if err != nil {
			s.fail(w, req, err)
			return
		}
		if p.send != nil {
			p.send(w)
			return
		}
		p.Team, p.User, p.Notice = s.Team, r.query.Get("user"), notices[r.query.Get("done")]
		body, err := p.render()
		if err != nil {
			s.fail(w, req, err)
			return
		}
		if len(body) <= maxPage || r.halvings == maxHalvings {
			write(w, req, cmp.Or(p.status, http.StatusOK), body)
			return
		}
	}
}

// A problem is an error that is meant for the reader.
type problem struct {
	Status  int
	Message string
	Command string // that may help
}

func (p problem) Error() string { return p.Message }

func missing(message, command string) error { return problem{http.StatusNotFound, message, command} }

func (s *Site) fail(w http.ResponseWriter, r *http.Request, err error) {
	if r.Context().Err() != nil {
		return
	}
	p, isProblem := errors.AsType[problem](err)
	if !isProblem {
		s.Warn(fmt.Errorf("page: %w", err))
		p = problem{http.StatusInternalServerError, err.Error(), "hookledger doctor"}
		if s.Team {
			p.Message, p.Command = "The server cannot do that now. Try again, or see its log.", ""
		}
	}
	(&page{template: "problem", Title: http.StatusText(p.Status), Section: "none", Body: p, Team: s.Team}).answer(w, r, p.Status)
}

func (r *request) redirect(to string) (*page, error) {
	return &page{send: func(w http.ResponseWriter) { http.Redirect(w, r.Request, to, http.StatusSeeOther) }}, nil
}
