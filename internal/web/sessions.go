package web

import (
	"cmp"
	"database/sql"
	"strconv"
	"strings"
	"time"

	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/projector/sessions"
)

const (
	listRows   = 50
	searchRows = 20
	maxHits    = 1000
	// A session that has not ended counts as running for this long after its last event.
	stillRunning = 10 * time.Minute
)

type sessionsPage struct {
	Filters   filters
	Rows      []sessionRow
	ShowUsers bool
	Pager     pager
	// UnpricedTokens are those of all the rows.
	UnpricedTokens int64
}

type sessionRow struct {
	*sessions.Session
	URL     string
	Running bool
}

func (r *request) running(s *sessions.Session) bool {
	return s.EndedAt.IsZero() && r.now.Sub(s.ActiveAt).Abs() < stillRunning
}

func (r *request) sessionList() (*page, error) {
	if strings.TrimSpace(r.query.Get("q")) != "" {
		return r.redirect(linkWith("/search", r.query, "platform", "", "user", "", "parent", ""))
	}
	f, err := r.filter()
	if err != nil {
		return nil, err
	}
	var (
		found   []sessions.Session
		choices sessions.FilterChoices
		among   = f
		limit   = r.room(listRows)
	)
	among.TopLevel, among.After = f.Parent == "", parseCursor(r.query.Get("after"))
	err = r.readSessions(func(tx *sql.Tx) (err error) {
		choices, err = sessions.Choices(r.Context(), tx)
		if err == nil {
			found, err = sessions.List(r.Context(), tx, among, sessions.Page{Limit: limit + 1})
		}
		return err
	})
	p := &sessionsPage{
		Filters:   r.filters(f, choices, ""),
		ShowUsers: r.site.Team || len(choices.Users) > 1,
		Pager:     pager{Backward: "Newest", Onward: "Older"},
	}
	if len(found) > limit {
		found = found[:limit]
		p.Pager.Next = r.here("after", cursor(&found[limit-1]))
	}
	if among.After != nil {
		p.Pager.Previous = r.here("after", "")
	}
	for i := range found {
		s := &found[i]
		row := sessionRow{s, sessionURL(s.Agent, s.ID), r.running(s)}
		if row.Running && s.Steps > pageSteps {
			row.URL += "?from=end"
		}
		p.Rows = append(p.Rows, row)
		p.UnpricedTokens += s.UnpricedTokens
	}
	return &page{template: "sessions", Title: "Sessions", Section: "sessions", OwnSearch: true, Body: p}, err
}

// cursor names a place in the list that new sessions do not move.
func cursor(s *sessions.Session) string {
	return strconv.FormatInt(s.ActiveAt.UnixMilli(), 10) + "." + s.Agent + "." + textx.Head(s.ID, 1000)
}

func parseCursor(text string) *sessions.Session {
	parts := strings.SplitN(text, ".", 3)
	ms, err := strconv.ParseInt(parts[0], 10, 64)
	if err != nil || len(parts) < 3 {
		return nil
	}
	return &sessions.Session{ActiveAt: time.UnixMilli(ms), Agent: parts[1], ID: parts[2]}
}

type searchPage struct {
	Filters filters
	Hits    []hit
	Pager   pager
}

type hit struct {
	sessions.Hit
	Spans []span
}

func (r *request) search() (*page, error) {
	text := textx.Head(strings.TrimSpace(r.query.Get("q")), 1000)
	if text == "" {
		return r.redirect(linkWith("/sessions", r.query, "q", "", "from", ""))
	}
	f, err := r.filter()
	if err != nil {
		return nil, err
	}
	var (
		found   []sessions.Hit
		choices sessions.FilterChoices
	)
	q := sessions.Query{
		Text: text, Now: r.now, Agent: f.Agent, Project: f.Project, Since: f.Since, Until: f.Until,
		Limit: min(r.number("from")+r.room(searchRows)+1, maxHits),
	}
	err = r.readSessions(func(tx *sql.Tx) (err error) {
		choices, err = sessions.Choices(r.Context(), tx)
		if err == nil {
			found, err = sessions.Search(r.Context(), tx, q)
		}
		return err
	})
	p := &searchPage{Filters: r.filters(f, choices, text)}
	found, p.Pager = paged(r, found, searchRows)
	p.Pager.Label = "" // the hits are not counted
	for _, h := range found {
		h.Title = cmp.Or(h.Title, h.SessionID)
		p.Hits = append(p.Hits, hit{h, highlight(&h)})
	}
	return &page{template: "search", Title: text, Section: "sessions", OwnSearch: true, Body: p}, err
}

func highlight(h *sessions.Hit) (spans []span) {
	at := 0
	for _, m := range h.Matches {
		spans = append(spans, span{h.Snippet[at:m.Start], false}, span{h.Snippet[m.Start:m.End], true})
		at = m.End
	}
	return append(spans, span{Text: h.Snippet[at:]})
}
