package web

import (
	"cmp"
	"database/sql"
	"fmt"
	"slices"
	"time"

	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/projector/sessions"
)

const (
	pageSteps = 100

	outlineTurns = 24
	shownFiles   = 12
	shownCommits = 6

	// Of the subagents that have sessions of their own, a page nests so many, with so many steps each.
	nestedSessions = 12
	nestedSteps    = 30
	maxNesting     = 3
)

type sessionPage struct {
	*sessions.Session
	URL           string
	Label         projectLabel
	Team, Running bool
	// HasOriginal says that the session of which this is a fork is in the ledger.
	HasOriginal bool
	// Continue is the command that reopens the session, if the reader can.
	Continue string
	Filters  []tab
	Files    listed[fileRow]
	Commits  listed[sessions.Commit]

	// Only is set in place of the steps.
	Only *narrowed
	// From is the first step of the page, and Next that of the following one, or 0.
	From, Next   int
	Sections     []*section
	Outline      []sessions.Turn
	Pager        pager
	First, Final string // links to the ends, where they are not this page

	// top is the first step in the reader's document: From, unless a script adds this page below others.
	top int
	// hit is the step that a search has led to, and passage what it found there.
	hit     int
	passage sessions.Passage

	files       []sessions.File
	commitCount int
	turns       map[int]*sessions.Turn
	shown       *stepRange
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
		p.shown = &stepRange{Session: s}
		if err := r.readSummary(tx, p); err != nil {
			return err
		}
		if r.query.Has("only") {
			return r.readNarrowed(tx, p)
		}
		return r.readSteps(tx, p)
	})
	if err != nil {
		return nil, err
	}
	p.Filters = p.counts()
	b := builder{request: r, page: p}
	b.injected, err = r.injected(p.shown.steps)
	if err != nil {
		return nil, err
	}
	b.build()
	return &page{template: "session", Title: cmp.Or(p.Title, p.ID), Section: "sessions", Body: p}, b.addDiffs()
}

// readSummary reads what is said of the whole session, on each of its pages.
func (r *request) readSummary(tx *sql.Tx, p *sessionPage) error {
	ctx, s := r.Context(), p.Session
	if s.ForkedFrom != "" {
		originals, err := sessions.Named(ctx, tx, s.Agent, s.ForkedFrom)
		if err != nil {
			return err
		}
		p.HasOriginal = len(originals) > 0
	}
	choices, err := sessions.Choices(ctx, tx)
	if err != nil {
		return err
	}
	p.Label, p.Continue = labelProjects(choices.Projects).Of(s.Project), r.continueCommand(s)
	p.files, err = sessions.Files(ctx, tx, s, sessions.Page{})
	if err != nil {
		return err
	}
	p.Files = fileRowsOf(s, p.files, shownFiles)
	p.commitCount, err = sessions.CountCommits(ctx, tx, s)
	if err != nil || p.commitCount == 0 {
		return err
	}
	p.Commits.More = max(p.commitCount-shownCommits, 0)
	p.Commits.Items, err = sessions.CommitsOnPage(ctx, tx, s, sessions.Page{Offset: p.Commits.More, Limit: shownCommits})
	return err
}

// pasteableID matches an id that no shell or program takes for anything else.
var pasteableID = textx.LazyRegexp(`^\w[\w.:-]{0,99}$`)

func (r *request) continueCommand(s *sessions.Session) string {
	if r.site.Team || !pasteableID().MatchString(s.ID) {
		return ""
	}
	return "hookledger continue " + s.ID
}

func (r *request) readSteps(tx *sql.Tx, p *sessionPage) (err error) {
	ctx, s := r.Context(), p.Session
	from := min(max(r.number("from"), 1), max(s.Steps, 1))
	p.From, p.top = from, min(cmp.Or(r.number("first"), from), from)
	// Texts are shortened first, so that a link to a step still finds it.
	limit := max(pageSteps>>max(r.halvings-2, 0), 1)
	p.shown.steps, err = sessions.Timeline(ctx, tx, s, sessions.Page{Offset: from - 1, Limit: limit + 1})
	if err != nil {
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
	p.addPager(limit)
	if hit := r.number("hit"); hit > 0 {
		p.hit, p.passage, err = r.findWords(tx, s, hit, hit)
		if err != nil {
			return err
		}
	}
	return r.readTurns(tx, p)
}

func (p *sessionPage) addPager(limit int) {
	to := p.From + len(p.shown.steps) - 1
	p.Pager = pager{
		Label:    fmt.Sprintf("Steps %s–%s of %s", grouped(p.top), grouped(to), grouped(p.Steps)),
		Backward: "Earlier", Onward: "Later",
	}
	if p.top > 1 {
		p.Pager.Previous, p.First = link("", "from", max(p.top-limit, 1)), "?from=1"
	}
	if to < p.Steps {
		p.Next = to + 1
		p.Pager.Next, p.Final = link("", "from", p.Next), "?from=end"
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

// OnPage reports whether a turn begins in the reader's document.
func (p *sessionPage) OnPage(t sessions.Turn) bool {
	return t.Step >= p.top && (p.Next == 0 || t.Step < p.Next)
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
