package web

import (
	"cmp"
	"database/sql"
	"strings"

	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/projector/sessions"
)

const (
	searchRows = 20
	maxHits    = 1000
)

type searchPage struct {
	listing
	Hits []hit
}

type hit struct {
	sessions.Hit
	URL   string
	Spans []span
}

func (r *request) search() (*page, error) {
	text := r.searchText()
	if text == "" {
		return r.redirect(linkWith("/sessions", r.query, "q", "", "from", ""))
	}
	p := &searchPage{}
	var found []sessions.Hit
	err := r.readListing(&p.listing, func(tx *sql.Tx, f sessions.Filter) (err error) {
		found, err = sessions.Search(r.Context(), tx, sessions.Query{
			Text: text, Now: r.now, Ledger: r.Syncer.Ledger,
			Agent: f.Agent, Project: f.Project, User: f.User, Platform: f.Platform,
			Since: f.Since, Until: f.Until, Limit: min(r.number("from")+r.room(searchRows)+1, maxHits),
		})
		return err
	})
	found, p.Pager = paged(r, found, searchRows)
	p.Pager.Label = "" // the hits are not counted
	for _, h := range found {
		h.Title = cmp.Or(h.Title, h.SessionID)
		p.Hits = append(p.Hits, hit{h, hitURL(&h), highlight(h.Snippet, h.Matches)})
	}
	return &page{template: "search", status: p.status(), Title: text, Section: "sessions", OwnSearch: true, Body: p}, err
}

func (r *request) searchText() string { return textx.Head(strings.TrimSpace(r.query.Get("q")), 1000) }
