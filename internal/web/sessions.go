package web

import (
	"database/sql"
	"strconv"
	"strings"
	"time"

	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/projector/sessions"
)

const (
	listRows = 50
	// A session that has not ended counts as running for this long after its last event.
	stillRunning = 10 * time.Minute
)

type sessionsPage struct {
	listing
	Rows []sessionRow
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
	if r.searchText() != "" {
		return r.redirect(linkWith("/search", r.query, "parent", "", "after", ""))
	}
	p, limit, after := &sessionsPage{}, r.room(listRows), parseCursor(r.query.Get("after"))
	var found []sessions.Session
	err := r.readListing(&p.listing, func(tx *sql.Tx, f sessions.Filter) (err error) {
		f.TopLevel, f.After = f.Parent == "", after
		found, err = sessions.List(r.Context(), tx, f, sessions.Page{Limit: limit + 1})
		return err
	})
	p.Pager = pager{Backward: "Newest", Onward: "Older"}
	if len(found) > limit {
		found = found[:limit]
		p.Pager.Next = r.here("after", cursor(&found[limit-1]))
	}
	if after != nil {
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
	return &page{template: "sessions", status: p.status(), Title: "Sessions", Section: "sessions", OwnSearch: true, Body: p}, err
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
