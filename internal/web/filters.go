package web

import (
	"database/sql"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/internal/when"
	"github.com/hookledger/hookledger/projector/sessions"
)

const (
	maxOptions = 200
	// maxLinked bounds the bytes of a recorded name that goes into an address.
	maxLinked = 1000
)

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
		if value != "" && len(value) < maxLinked && len(m.Options) < r.room(maxOptions) {
			m.Options = append(m.Options, option{value, lastWords(value)})
		}
	}
	return m.withChosen("")
}

func (r *request) newProjectMenu(projects []string, labels projectLabels) menu {
	m := r.newMenu("project", "Project", "All projects", projects)
	for i := range m.Options {
		m.Options[i].Label = labels.Of(m.Options[i].Value).Short
	}
	slices.SortStableFunc(m.Options, func(a, b option) int { return strings.Compare(strings.ToLower(a.Label), strings.ToLower(b.Label)) })
	return m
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

// A listing is what every view that can be filtered has.
type listing struct {
	// Tabs lead between the sessions and their files, with the same filters.
	Tabs      []tab
	Filters   filters
	Projects  projectLabels
	ShowUsers bool
	Pager     pager
}

// filters are the form above a listing.
type filters struct {
	Action string
	// Query is in the search box. Without a Placeholder there is none.
	Query, Placeholder string
	Menus              []menu
	// FirstDay and LastDay are "since" and "until", where those are dates. A menu has any other time.
	FirstDay, LastDay string
	Clear             string // a link, if anything is filtered
	Parent            string
	Problem           string // with the times, so that nothing is listed
}

func (l *listing) status() int {
	if l.Filters.Problem != "" {
		return http.StatusBadRequest
	}
	return http.StatusOK
}

// readListing fills in a listing, and calls read with the request's filter unless that has a problem.
func (r *request) readListing(l *listing, read func(*sql.Tx, sessions.Filter) error) error {
	get := r.query.Get
	span, spanErr := when.Range(textx.Head(get("since"), 100), textx.Head(get("until"), 100), r.now)
	f := sessions.Filter{
		Agent: strings.ToLower(get("agent")), Project: r.project(), Platform: get("platform"), User: get("user"), Parent: get("parent"),
		Since: span.Start, Until: span.End,
	}
	var choices sessions.FilterChoices
	err := r.readSessions(func(tx *sql.Tx) (err error) {
		choices, err = sessions.Choices(r.Context(), tx)
		if err != nil || spanErr != nil {
			return err
		}
		return read(tx, f)
	})
	l.Projects, l.ShowUsers = labelProjects(choices.Projects), r.showsUsers(choices) || f.User != ""
	l.Filters = filters{
		Action: r.URL.Path, Query: r.searchText(), Placeholder: "Search prompts, replies, commands and code",
		Menus: r.menus(l, choices), Parent: f.Parent,
	}
	r.addTimes(&l.Filters)
	l.Tabs = []tab{r.listTab("Sessions", "/sessions"), r.listTab("Edited files", "/files")}
	if spanErr != nil {
		l.Filters.Problem = spanErr.Error()
	}
	if f != (sessions.Filter{}) || spanErr != nil {
		l.Filters.Clear = link(r.URL.Path, "q", l.Filters.Query)
	}
	return err
}

func (r *request) listTab(name, path string) tab {
	return tab{Name: name, URL: linkWith(path, r.query, "q", "", "from", "", "after", ""), Current: r.URL.Path == path}
}

// showsUsers reports whether a list says whose each row is.
func (r *request) showsUsers(c sessions.FilterChoices) bool { return r.site.Team || len(c.Users) > 1 }

// project returns today's name of the project that the address asks for, or "".
func (r *request) project() string {
	q, _ := r.Syncer.Projects(r.Settings).QueryNamed(r.Context(), r.query.Get("project")) // reading a projection reports it
	return q.Project
}

func (r *request) menus(l *listing, c sessions.FilterChoices) []menu {
	menus := []menu{r.newMenu("agent", "Agent", "All agents", names(c.Agents)), r.newProjectMenu(names(c.Projects), l.Projects)}
	if len(c.Platforms) > 1 || r.query.Has("platform") {
		menus = append(menus, r.newMenu("platform", "Platform", "All platforms", names(c.Platforms)))
	}
	if l.ShowUsers {
		menus = append(menus, r.newMenu("user", "User", "Everyone", names(c.Users)))
	}
	return menus
}

func (r *request) addTimes(form *filters) {
	since := menu{Name: "since", Label: "Since", Any: "Any time", Chosen: r.query.Get("since"), Options: []option{
		{"1h", "Last hour"}, {"today", "Today"}, {"7d", "Last 7 days"}, {"30d", "Last 30 days"}, {"1y", "Last 12 months"},
	}}
	until := menu{Name: "until", Label: "Until", Any: "Until now", Chosen: r.query.Get("until")}
	if isDate(since.Chosen) {
		form.FirstDay, since.Chosen = since.Chosen, ""
	}
	if isDate(until.Chosen) {
		form.LastDay, until.Chosen = until.Chosen, ""
	}
	if form.FirstDay != "" || form.LastDay != "" {
		since.Any = "By date"
	}
	form.Menus = append(form.Menus, since.withChosen("From "))
	if until.Chosen != "" {
		form.Menus = append(form.Menus, until.withChosen("Until "))
	}
}

func isDate(text string) bool {
	_, err := time.Parse(time.DateOnly, text)
	return err == nil
}
