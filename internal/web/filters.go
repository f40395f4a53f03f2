package web

import (
	"net/http"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/internal/when"
	"github.com/hookledger/hookledger/projector/sessions"
)

const maxOptions = 200

// A menu is one filter.
type menu struct {
	Name, Label, Any string
	Chosen           string
	Options          []option
}

type option struct{ Value, Label string }

// newMenu offers values, and whichever the request has chosen. One too long for
// an address is left out.
func (r *request) newMenu(name, label, all string, values []string) menu {
	m := menu{Name: name, Label: label, Any: all, Chosen: r.query.Get(name)}
	for _, value := range values {
		if value != "" && len(value) < 1000 && len(m.Options) < r.room(maxOptions) {
			m.Options = append(m.Options, option{value, lastWords(value)})
		}
	}
	return m.withChosen("")
}

// withChosen adds the chosen value to the options, after some words, if it is not among them.
func (m menu) withChosen(words string) menu {
	if m.Chosen != "" && !slices.ContainsFunc(m.Options, func(o option) bool { return o.Value == m.Chosen }) {
		m.Options = append(m.Options, option{m.Chosen, words + lastWords(m.Chosen)})
	}
	return m
}

// names returns the most recent choices, in the order of the alphabet.
func names(choices []sessions.Choice) (list []string) {
	for _, c := range first(choices, maxOptions) {
		list = append(list, c.Name)
	}
	slices.Sort(list)
	return list
}

func lastWords(value string) string {
	if end := textx.Tail(value, 60); end != value {
		return "…" + end
	}
	return value
}

// filters are the form above the sessions and the hits.
type filters struct {
	Query  string
	Menus  []menu
	Clear  string // a link, if anything is filtered
	Parent string
}

// project returns today's name of the project that the address asks for, or "".
func (r *request) project() string {
	q, _ := r.Syncer.Projects(r.Settings).QueryNamed(r.Context(), r.query.Get("project")) // reading a projection reports it
	return q.Project
}

func (r *request) filter() (f sessions.Filter, err error) {
	get := r.query.Get
	f = sessions.Filter{
		Agent: strings.ToLower(get("agent")), Project: r.project(), Platform: get("platform"), User: get("user"), Parent: get("parent"),
	}
	span, err := when.Range(textx.Head(get("since"), 100), textx.Head(get("until"), 100), r.now)
	if err != nil {
		return f, problem{Status: http.StatusBadRequest, Message: err.Error()}
	}
	f.Since, f.Until = span.Start, span.End
	return f, nil
}

// filters returns the form. A search goes by agent, project and time only.
func (r *request) filters(f sessions.Filter, c sessions.FilterChoices, text string) filters {
	form := filters{Query: text, Parent: f.Parent, Menus: []menu{
		r.newMenu("agent", "Agent", "All agents", names(c.Agents)), r.newMenu("project", "Project", "All projects", names(c.Projects)),
	}}
	if text == "" {
		form.Menus = append(form.Menus, r.newMenu("platform", "Platform", "All platforms", names(c.Platforms)))
	}
	showUsers := r.site.Team || len(c.Users) > 1 || f.User != ""
	if text == "" && showUsers {
		form.Menus = append(form.Menus, r.newMenu("user", "User", "Everyone", names(c.Users)))
	}
	since := menu{Name: "since", Label: "Since", Any: "Any time", Chosen: r.query.Get("since"), Options: []option{
		{"1h", "Last hour"}, {"today", "Today"}, {"7d", "Last 7 days"}, {"30d", "Last 30 days"}, {"1y", "Last 12 months"},
	}}
	form.Menus = append(form.Menus, since.withChosen("From "))
	if !f.Until.IsZero() {
		until := menu{Name: "until", Label: "Until", Any: "Until now", Chosen: r.query.Get("until")}
		form.Menus = append(form.Menus, until.withChosen("Until "))
	}
	if f != (sessions.Filter{}) {
		form.Clear = link(r.URL.Path, "q", text)
	}
	return form
}
