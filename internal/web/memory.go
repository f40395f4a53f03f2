package web

import (
	"cmp"
	"database/sql"
	"net/http"
	"slices"

	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/projector/memory"
	"github.com/hookledger/hookledger/projector/skills"
	"github.com/hookledger/hookledger/taxonomy"
)

const (
	memoryRows   = 30
	reviewRows   = 7
	shownRelated = 3 // in a list, of the memories that one replaced or may conflict with
)

// A memoryPage is any of the views under Memory.
type memoryPage struct {
	Tabs     []tab
	ReadOnly bool
	Off      bool // whether memory.mode is off
	Menus    []menu
	// Searchable says that the view has a search box, and Query is what that holds.
	Searchable bool
	Query      string
	Clear      string // a link, if anything is filtered
	Pager      pager

	Rows    []memoryRow
	Changes []changeRow
	Skills  []skillRow
}

type memoryRow struct {
	*memory.Memory
	Label               projectLabel
	Source              source
	Replaced, Conflicts []*memory.Memory
	AtStake             []*memory.Memory // what accepting it would replace
	Duplicates          []*memory.Memory // what forgetting it would take along
	ReadOnly, Review    bool
}

// A source is a turn in which a memory was said. It has no URL if a command added the memory.
type source struct {
	memory.Turn
	URL string
}

func newSource(t memory.Turn) source {
	if t.Agent == taxonomy.Product {
		return source{Turn: t}
	}
	return source{t, link(sessionURL(t.Agent, t.SessionID), "turn", cmp.Or(t.TurnID, t.Key))}
}

// latestTurn prefers a turn to the edits that came after it.
func latestTurn(sources []memory.Turn) source {
	for _, t := range slices.Backward(sources) {
		if t.Agent != taxonomy.Product {
			return newSource(t)
		}
	}
	return source{}
}

type changeRow struct {
	*memory.Change
	Subject, Object *memory.Memory // Object is nil if it is forgotten, or the change has none
	CanUndo         bool
	Labels          projectLabels
}

// memoryPage completes a view with what they all have.
func (r *request) memoryPage(p *memoryPage, m *memories, learned []skills.Skill, template, title string) *page {
	pending := 0
	for i := range learned {
		if learned[i].Status == skills.Pending {
			pending++
		}
	}
	p.ReadOnly, p.Off = r.site.Team, r.memoryIsOff()
	p.Tabs = []tab{
		{Name: "Memories", URL: "/memory"}, {Name: "Review", URL: "/memory/review", Count: len(m.waiting)},
		{Name: "Dream log", URL: "/dreams"}, {Name: "Skills", URL: "/skills", Count: pending},
	}
	for i := range p.Tabs {
		p.Tabs[i].Current = p.Tabs[i].URL == r.URL.Path
	}
	if p.Query != "" || slices.ContainsFunc(p.Menus, func(m menu) bool { return m.Chosen != "" }) {
		p.Clear = r.URL.Path
	}
	return &page{template: template, Title: title, Section: "memory", OwnSearch: p.Searchable, Body: p}
}

func (r *request) memoryIsOff() bool { return r.Settings.Memory.Mode == config.MemoryOff }

func (r *request) view(m *memories) memory.View {
	return memory.View{Store: m.Store, Only: r.project()}
}

func (r *request) projectMenu(m *memories) menu {
	return r.newProjectMenu(m.projects, m.labels)
}

const anyStatus memory.Status = "any"

func (r *request) memoryList() (*page, error) {
	typ, status := memory.Type(r.query.Get("type")), memory.Status(cmp.Or(r.query.Get("status"), string(memory.Live)))
	p := &memoryPage{Searchable: true, Query: textx.Head(r.query.Get("q"), memory.MaxText)}
	matches := memory.Search(p.Query)
	m, learned, err := r.listMemories(p, false, func(m *memories) []*memory.Memory {
		v := r.view(m)
		return v.Pick(func(one *memory.Memory) bool {
			hasStatus := one.Status == status || status == anyStatus
			hasType := typ == "" || one.Type == typ
			passesMenus := hasStatus && hasType && v.Listed(one)
			return passesMenus && matches(one)
		})
	})
	if err != nil {
		return nil, err
	}
	var types []string
	for _, t := range memory.Types() {
		types = append(types, string(t))
	}
	statuses := menu{"status", "Status", "In force", r.query.Get("status"), []option{
		{string(memory.Pending), "Suggested"}, {string(memory.Lapsed), "Lapsed"}, {string(memory.Replaced), "Replaced"},
		{string(memory.Merged), "Merged"}, {string(memory.Retracted), "Retracted"}, {string(anyStatus), "Any status"},
	}}
	p.Menus = []menu{r.projectMenu(m), r.newMenu("type", "Type", "All types", types), statuses}
	return r.memoryPage(p, m, learned, "memories", "Memory"), nil
}

func (r *request) review() (*page, error) {
	p := &memoryPage{}
	m, learned, err := r.listMemories(p, true, func(m *memories) []*memory.Memory {
		if v := r.view(m); v.Only != "" || r.query.Get("all") != "" {
			return v.ToReview(r.query.Get("all") != "")
		}
		return m.waiting
	})
	if err != nil {
		return nil, err
	}
	which := menu{"all", "Which", "Suggestions and conflicts", r.query.Get("all"), []option{{"1", "All not yet accepted"}}}
	p.Menus = []menu{r.projectMenu(m), which}
	return r.memoryPage(p, m, learned, "review", "Review"), nil
}

// listMemories gives p a page of the memories that pick returns.
func (r *request) listMemories(
	p *memoryPage, review bool, pick func(*memories) []*memory.Memory,
) (m *memories, learned []skills.Skill, err error) {
	m, err = r.readMemories(func(tx *sql.Tx, m *memories) error {
		rows := memoryRows
		if review {
			rows = reviewRows
		}
		var shown []*memory.Memory
		shown, p.Pager = paged(r, pick(m), rows)
		p.Rows = make([]memoryRow, len(shown))
		for i, one := range shown {
			p.Rows[i] = r.newMemoryRow(m, one, shownRelated)
			p.Rows[i].Review = review
			sources, err := one.Sources(r.Context(), tx, memory.MaxSources)
			if err != nil {
				return err
			}
			p.Rows[i].Source = latestTurn(sources)
		}
		return nil
	})
	if err == nil {
		learned, err = r.Syncer.Skills(r.Context())
	}
	return m, learned, err
}

func (r *request) newMemoryRow(m *memories, one *memory.Memory, maxRelated int) memoryRow {
	row := memoryRow{Memory: one, Label: m.labels.Of(one.Project), Replaced: first(m.predecessors[one.ID], maxRelated), ReadOnly: r.site.Team}
	row.AtStake = first(m.AtStake(one), maxRelated)
	others := slices.DeleteFunc(m.GoesWith(one), func(other *memory.Memory) bool { return other == one })
	row.Duplicates = first(others, maxRelated)
	for _, id := range first(m.conflicts[one.ID], maxRelated) {
		row.Conflicts = append(row.Conflicts, m.Get(id))
	}
	return row
}

func (r *request) newChangeRows(m *memories, changes []*memory.Change) (rows []changeRow) {
	for _, change := range changes {
		rows = append(rows, changeRow{change, m.Get(change.Memory), m.Get(change.Other), m.Holds(change) && !r.site.Team, m.labels})
	}
	return rows
}

func (r *request) dreams() (*page, error) {
	m, err := r.readMemories(nil)
	if err != nil {
		return nil, err
	}
	p, changes := &memoryPage{Menus: []menu{r.projectMenu(m)}}, m.changes
	if v := r.view(m); v.Only != "" {
		changes = v.Applied()
		slices.Reverse(changes)
	}
	changes, p.Pager = paged(r, changes, memoryRows)
	p.Changes = r.newChangeRows(m, changes)
	learned, err := r.Syncer.Skills(r.Context())
	return r.memoryPage(p, m, learned, "dreams", "Dream log"), err
}

// A provenancePage is one memory.
type provenancePage struct {
	memoryRow
	Injected, Said int
	Heir           *memory.Memory // its successor, unless that is forgotten
	Sources        []source       // the latest first
	Changes        []changeRow
	Types          []memory.Type
	MaxText        int
	Form           editForm
	Off            bool // whether memory.mode is off
}

// An editForm holds a memory's text and type, or what was typed and could not be saved.
type editForm struct {
	Text    string
	Type    memory.Type
	Problem string
}

var errNoMemory = missing("There is no such memory. It may have been forgotten.", "hookledger memory list --all")

func (r *request) memory() (*page, error) { return r.memoryWithForm(nil) }

// memoryWithForm shows a memory, and a form that was refused unless that is nil.
func (r *request) memoryWithForm(refused *editForm) (*page, error) {
	var provenance *memory.Provenance
	m, err := r.readMemories(func(tx *sql.Tx, m *memories) (err error) {
		if one := m.Get(r.PathValue("id")); one != nil {
			provenance, err = r.view(m).Why(r.Context(), tx, one)
		}
		return err
	})
	if err != nil || provenance == nil {
		return nil, cmp.Or(err, errNoMemory)
	}
	maxRelated := r.room(memoryRows)
	p := &provenancePage{
		memoryRow: r.newMemoryRow(m, provenance.Memory, maxRelated), Injected: provenance.Injections,
		Said: len(provenance.SourceKeys), Heir: m.Get(provenance.Successor),
		Types: memory.Types(), MaxText: memory.MaxText, Form: editForm{Text: provenance.Text, Type: provenance.Type},
		Off: r.memoryIsOff(),
	}
	changes := slices.DeleteFunc(provenance.Changes, func(one *memory.Change) bool { return !one.Applied() })
	slices.Reverse(changes)
	p.Changes = r.newChangeRows(m, first(changes, maxRelated))
	// Those that it replaced itself are in its changes.
	p.Replaced = first(slices.DeleteFunc(provenance.Predecessors, func(old *memory.Memory) bool {
		return slices.ContainsFunc(p.Changes, func(one changeRow) bool { return one.Memory == old.ID })
	}), maxRelated)
	for _, t := range slices.Backward(provenance.Sources) {
		p.Sources = append(p.Sources, newSource(t))
	}
	shown := &page{template: "memory", Title: provenance.Text, Section: "memory", Body: p}
	if refused != nil {
		p.Form, shown.status = *refused, http.StatusBadRequest
	}
	return shown, nil
}
