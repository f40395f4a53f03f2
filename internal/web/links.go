package web

import (
	"fmt"
	"maps"
	"net/url"
	"strings"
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

// A tab is one of some links, of which one is the page itself.
type tab struct {
	Name, URL string
	Kind      string // a word of our own, for a CSS class
	Count     int
	Current   bool
}
