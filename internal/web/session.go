package web

import (
	"cmp"
	"database/sql"
	"fmt"
	"slices"
	"time"

	"github.com/hookledger/hookledger/internal/export"
	"github.com/hookledger/hookledger/projector/sessions"
)

const (
	pageSteps = 100
	// A page that is watched goes on growing, up to this.
	liveSteps = 400

	outlineTurns = 24
	shownFiles   = 12

	// Of the subagents that have sessions of their own, a page nests so many, with so many steps each.
	nestedSessions = 12
	nestedSteps    = 30
	maxNesting     = 3
)

type sessionPage struct {
	*sessions.Session
	URL           string
	Team, Running bool
	// HasOriginal says that the session of which this is a fork is in the ledger.
	HasOriginal bool
	// Watch is what a script asks for again and again, on the last page.
	Watch    string
	Sections []*section
	Outline  []sessions.Turn
	Files    []sessions.File
	// MoreFiles says that Files are not all.
	MoreFiles    bool
	Pager        pager
	First, Final string // links to the ends, where they are not this page

	turns map[int]*sessions.Turn
	shown *stepRange
}

// A stepRange is some steps of a session, and the sessions of its subagents among them.
type stepRange struct {
	*sessions.Session
	steps    []sessions.Step
	children []*stepRange // oldest first
}

// inSession calls read with the session that the path names.
func (r *request) inSession(read func(*sql.Tx, *sessions.Session) error) error {
	var found []sessions.Session
	err := r.readSessions(func(tx *sql.Tx) (err error) {
		found, err = sessions.Named(r.Context(), tx, r.PathValue("agent"), r.sessionID())
		if len(found) == 0 {
			return err
		}
		return read(tx, &found[0])
	})
	if err == nil && len(found) == 0 {
		return missing("There is no such session. It may have been purged.", "hookledger sessions")
	}
	return err
}

func (r *request) session() (*page, error) {
	switch {
	case r.query.Has("export"):
		return r.export()
	case r.query.Has("step"):
		return r.step()
	case r.query.Has("turn"), r.query.Has("at"), r.query.Get("from") == "end":
		return r.findPlace()
	}
	var p *sessionPage
	err := r.inSession(func(tx *sql.Tx, s *sessions.Session) error {
		p = &sessionPage{Session: s, URL: sessionURL(s.Agent, s.ID), Team: r.site.Team, Running: r.running(s)}
		if s.ForkedFrom != "" {
			originals, err := sessions.Named(r.Context(), tx, s.Agent, s.ForkedFrom)
			if err != nil {
				return err
			}
			p.HasOriginal = len(originals) > 0
		}
		return r.readSession(tx, p)
	})
	if err != nil {
		return nil, err
	}
	b := builder{request: r, page: p}
	if b.injected, err = r.injected(p.shown.steps); err != nil {
		return nil, err
	}
	b.build()
	return &page{template: "session", Title: cmp.Or(p.Title, p.ID), Section: "sessions", Body: p}, b.addDiffs()
}

// findPlace leads to the page that has a turn, a step or the session's end.
func (r *request) findPlace() (*page, error) {
	var to string
	err := r.inSession(func(tx *sql.Tx, s *sessions.Session) error {
		from, step, anchor := max(s.Steps-pageSteps/2+1, 1), s.Steps, "end"
		if r.query.Has("turn") {
			t, err := sessions.TurnNamed(r.Context(), tx, s, r.query.Get("turn"))
			if t == nil {
				return cmp.Or(err, missing("The session has no such turn. It has "+count(s.Turns, "turn")+".", ""))
			}
			from, step, anchor = t.Step, t.LastStep, fmt.Sprint("turn-", t.Number)
		} else if r.query.Has("at") {
			step = r.number("at")
			from, anchor = max(step-10, 1), fmt.Sprint("step-", step)
		}
		if step <= pageSteps/2 { // the first page has it, and what led to it
			from = 1
		}
		to = link(sessionURL(s.Agent, s.ID), "from", from) + "#" + anchor
		return nil
	})
	if err != nil {
		return nil, err
	}
	return r.redirect(to)
}

func (r *request) readSession(tx *sql.Tx, p *sessionPage) (err error) {
	ctx, s := r.Context(), p.Session
	from, limit := min(max(r.number("from"), 1), max(s.Steps, 1)), pageSteps
	if r.query.Has("live") {
		limit = liveSteps
	}
	// Texts are shortened first, so that a link to a step still finds it.
	limit = max(limit>>max(r.halvings-2, 0), 1)
	p.shown = &stepRange{Session: s}
	if p.shown.steps, err = sessions.Timeline(ctx, tx, s, sessions.Page{Offset: from - 1, Limit: limit + 1}); err != nil {
		return err
	}
	var since, until time.Time // of the subagents that belong on this page
	if steps := p.shown.steps; len(steps) > limit {
		p.shown.steps, until = steps[:limit], steps[limit].At
	}
	if from > 1 && len(p.shown.steps) > 0 {
		since = p.shown.steps[0].At
	}
	left := r.room(nestedSessions)
	if err := r.readChildren(tx, p.shown, since, until, []string{s.ID}, &left); err != nil {
		return err
	}
	p.page(from, limit)
	p.Files, err = sessions.Files(ctx, tx, s, sessions.Page{Limit: shownFiles + 1})
	if len(p.Files) > shownFiles {
		p.Files, p.MoreFiles = p.Files[:shownFiles], true
	}
	return cmp.Or(err, r.readTurns(tx, p))
}

func (p *sessionPage) page(from, limit int) {
	to := from + len(p.shown.steps) - 1
	p.Pager = pager{
		Label:    fmt.Sprintf("Steps %s–%s of %s", grouped(from), grouped(to), grouped(p.Steps)),
		Backward: "Earlier", Onward: "Later",
	}
	if from > 1 {
		p.Pager.Previous, p.First = link("", "from", max(from-min(limit, pageSteps), 1)), "?from=1"
	}
	if to < p.Steps {
		p.Pager.Next, p.Final = link("", "from", to+1), "?from=end"
	} else {
		p.Watch = link("", "from", from, "live", 1)
	}
}

// readTurns reads the turns that the steps are of, and some around them for the outline.
func (r *request) readTurns(tx *sql.Tx, p *sessionPage) error {
	var first, last int
	for _, step := range p.shown.steps {
		if step.Turn > 0 {
			first, last = min(cmp.Or(first, step.Turn), step.Turn), max(last, step.Turn)
		}
	}
	start := max(min(first-4, p.Turns-outlineTurns), 0)
	turns, err := sessions.Turns(r.Context(), tx, p.Session, sessions.Page{Offset: start, Limit: max(last-start, outlineTurns)})
	p.Outline, p.turns = turns[:min(len(turns), outlineTurns)], map[int]*sessions.Turn{}
	for i := range turns {
		p.turns[turns[i].Number] = &turns[i]
	}
	return err
}

// OnPage reports whether a turn has a section here.
func (p *sessionPage) OnPage(turn int) bool {
	return slices.ContainsFunc(p.Sections, func(s *section) bool { return s.Turn != nil && s.Turn.Number == turn })
}

// readChildren reads the subagents' sessions that began between two times. ancestors
// are the ids that they are nested in, since recorded parents may form a cycle.
func (r *request) readChildren(tx *sql.Tx, st *stepRange, since, until time.Time, ancestors []string, left *int) error {
	if st.Subagents == 0 || len(ancestors) > maxNesting || *left == 0 {
		return nil
	}
	among := sessions.Filter{Agent: st.Agent, Parent: st.ID, Since: since, Until: until}
	found, err := sessions.List(r.Context(), tx, among, sessions.Page{Limit: *left})
	slices.SortStableFunc(found, func(a, b sessions.Session) int { return a.StartedAt.Compare(b.StartedAt) })
	for i := 0; err == nil && i < len(found) && *left > 0; i++ {
		child := &stepRange{Session: &found[i]}
		if slices.Contains(ancestors, child.ID) {
			continue
		}
		*left--
		st.children = append(st.children, child)
		child.steps, err = sessions.Timeline(r.Context(), tx, child.Session, sessions.Page{Limit: r.room(nestedSteps)})
		if err == nil {
			err = r.readChildren(tx, child, time.Time{}, time.Time{}, append(ancestors, child.ID), left)
		}
	}
	return err
}

// HasChildren reports whether the page nests a subagent's own session.
func (p *sessionPage) HasChildren() bool { return len(p.shown.children) > 0 }

// Within names a file from the session's folder.
func (p *sessionPage) Within(path string) string { return export.Within(p.Cwd, path) }
