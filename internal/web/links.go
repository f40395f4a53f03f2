package web

import (
	"fmt"
	"maps"
	"net/url"
	"strings"

	"github.com/hookledger/hookledger/projector/sessions"
)

// sessionURL returns a session's path. A browser would resolve an id such as
// "..", so one that starts with a dot or a tilde gets a tilde before it.
func sessionURL(agent, id string) string {
	if strings.HasPrefix(id, ".") || strings.HasPrefix(id, "~") || id == "/" {
		id = "~" + id
	}
	return "/sessions/" + url.PathEscape(agent) + "/" + url.PathEscape(id)
}

func (r *request) sessionID() string { return strings.TrimPrefix(r.PathValue("id"), "~") }

// link returns a path with parameters, given as names and values in turn. An
// empty value is left out.
func link(path string, pairs ...any) string { return linkWith(path, url.Values{}, pairs...) }

func linkWith(path string, query url.Values, pairs ...any) string {
	query = maps.Clone(query)
	for i := 0; i+1 < len(pairs); i += 2 {
		query.Set(fmt.Sprint(pairs[i]), fmt.Sprint(pairs[i+1]))
	}
	maps.DeleteFunc(query, func(name string, values []string) bool { return values[0] == "" || name == "done" })
	return strings.TrimSuffix(path+"?"+query.Encode(), "?")
}

// here returns this page's URL with some parameters changed.
func (r *request) here(pairs ...any) string { return linkWith(r.URL.EscapedPath(), r.query, pairs...) }

// localURL returns a URL's path and query in a form that cannot name another host.
func localURL(u *url.URL, pairs ...any) string {
	return linkWith("/"+strings.TrimLeft(u.EscapedPath(), "/"), u.Query(), pairs...)
}

// lastValues keeps the last value of each parameter that is not empty. A form has a
// menu and a date for the same time, and sends both.
func lastValues(query url.Values) url.Values {
	kept := url.Values{}
	for name, values := range query {
		for _, value := range values {
			if value != "" {
				kept.Set(name, value)
			}
		}
	}
	return kept
}

// A pager leads through a list. A link is empty where there is nothing more.
type pager struct {
	Label            string
	Previous, Next   string
	Backward, Onward string // the links' words
}

// paged returns the part of a list that the request's "from" asks for.
func paged[T any](r *request, list []T, usual int) ([]T, pager) {
	from := min(r.number("from"), max(len(list)-1, 0))
	to := min(from+r.room(usual), len(list))
	p := pager{Backward: "Previous", Onward: "Next"}
	if from > 0 {
		p.Previous = r.here("from", max(from-r.room(usual), 0))
	}
	if to < len(list) {
		p.Next = r.here("from", to)
	}
	p.Label = fmt.Sprintf("%s–%s of %s", grouped(from+1), grouped(to), grouped(len(list)))
	return list[from:to], p
}

// window returns the part of a list to read for [windowed], which is one row more than is shown.
func (r *request) window(usual int) sessions.Page {
	return sessions.Page{Offset: r.number("from"), Limit: r.room(usual) + 1}
}

// windowed is [paged] for a list of which only the window was read.
func windowed[T any](r *request, window []T, usual int) ([]T, pager) {
	from, shown := r.number("from"), first(window, r.room(usual))
	p := pager{Backward: "Previous", Onward: "Next"}
	if from > 0 {
		p.Previous = r.here("from", max(from-r.room(usual), 0))
	}
	if len(shown) < len(window) {
		p.Next = r.here("from", from+len(shown))
	}
	return shown, p
}

// A tab is one of some links, of which one is the page itself.
type tab struct {
	Name, URL string
	Kind      string // a word of our own, for a CSS class
	Count     int
	Current   bool
}
