package web

import (
	"cmp"
	"database/sql"
	"slices"

	"github.com/hookledger/hookledger/projector/memory"
	"github.com/hookledger/hookledger/projector/skills"
	"github.com/hookledger/hookledger/taxonomy"
)

const (
	memoryRows   = 30
	shownRelated = 3 // in a list, of the memories that one replaced or may conflict with
)

// A memoryPage is any of the views under Memory.
type memoryPage struct {
	Tabs     []tab
	ReadOnly bool
	Menus    []menu
	Clear    string // a link, if anything is filtered
	Pager    pager

	Rows    []memoryRow
	Rulings []rulingRow
	Skills  []skillRow
}

type memoryRow struct {
	*memory.Memory
	Source              source
	Replaced, Conflicts []*memory.Memory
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

type rulingRow struct {
	*memory.Ruling
	Subject, Object *memory.Memory // Object is nil if it is forgotten, or the ruling has none
	ReadOnly        bool
}

// memoryPage completes a view with what they all have.
func (r *request) memoryPage(p *memoryPage, m *memories, learned []skills.Skill, template, title string) *page {
	pending := 0
	for i := range learned {
		if learned[i].Status == skills.Pending {
			pending++
		}
	}
	p.ReadOnly = r.site.Team
	p.Tabs = []tab{
		{Name: "Memories", URL: "/memory"}, {Name: "Review", URL: "/memory/review", Count: len(m.waiting)},
		{Name: "Dream log", URL: "/dreams"}, {Name: "Skills", URL: "/skills", Count: pending},
	}
	for i := range p.Tabs {
		p.Tabs[i].Current = p.Tabs[i].URL == r.URL.Path
	}
	if slices.ContainsFunc(p.Menus, func(m menu) bool { return m.Chosen != "" }) {
		p.Clear = r.URL.Path
	}
	return &page{template: template, Title: title, Section: "memory", Body: p}
}

func (r *request) view(m *memories) memory.View {
	return memory.View{Store: m.Store, Only: r.project()}
}

func (r *request) projectMenu(m *memories) menu {
	return r.newMenu("project", "Project", "All projects", m.projects)
}

func (r *request) memoryList() (*page, error) {
	typ, status := memory.Type(r.query.Get("type")), memory.Status(cmp.Or(r.query.Get("status"), string(memory.Live)))
	p := &memoryPage{}
	m, learned, err := r.listMemories(p, false, func(m *memories) []*memory.Memory {
		v := r.view(m)
		return v.Pick(func(one *memory.Memory) bool {
			return one.Status == status && one.Type == cmp.Or(typ, one.Type) && v.Listed(one)
		})
	})
	if err != nil {
		return nil, err
	}
	var types []string
	for _, t := range memory.Types() {
		types = append(types, string(t))
	}
	p.Menus = []menu{
		r.projectMenu(m), r.newMenu("type", "Type", "All types", types),
		r.newMenu("status", "Status", "Live", []string{string(memory.Replaced), string(memory.Merged), string(memory.Pending)}),
	}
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
	which := menu{"all", "Which", "Proposals and conflicts", r.query.Get("all"), []option{{"1", "All not yet accepted"}}}
	p.Menus = []menu{r.projectMenu(m), which}
	return r.memoryPage(p, m, learned, "review", "Review"), nil
}

// listMemories gives p a page of the memories that pick returns.
func (r *request) listMemories(
	p *memoryPage, review bool, pick func(*memories) []*memory.Memory,
) (m *memories, learned []skills.Skill, err error) {
	m, err = r.readMemories(func(tx *sql.Tx, m *memories) error {
		var shown []*memory.Memory
		shown, p.Pager = paged(r, pick(m), memoryRows)
		p.Rows = make([]memoryRow, len(shown))
		for i, one := range shown {
			p.Rows[i] = r.newMemoryRow(m, one, shownRelated)
			p.Rows[i].Review = review
			latest, err := one.Sources(r.Context(), tx, 1)
			if err != nil {
				return err
			} else if len(latest) > 0 {
				p.Rows[i].Source = newSource(latest[0])
			}
		}
		return nil
	})
	if err == nil {
		learned, err = r.Syncer.Skills(r.Context())
	}
	return m, learned, err
}

func (r *request) newMemoryRow(m *memories, one *memory.Memory, maxRelated int) memoryRow {
	row := memoryRow{Memory: one, Replaced: first(m.predecessors[one.ID], maxRelated), ReadOnly: r.site.Team}
	for _, id := range first(m.conflicts[one.ID], maxRelated) {
		row.Conflicts = append(row.Conflicts, m.Get(id))
	}
	return row
}

func first[T any](list []T, n int) []T { return list[:min(len(list), n)] }

func (r *request) newRulingRows(m *memories, rulings []*memory.Ruling) (rows []rulingRow) {
	for _, ruling := range rulings {
		rows = append(rows, rulingRow{ruling, m.Get(ruling.Memory), m.Get(ruling.Other), r.site.Team})
	}
	return rows
}

func (r *request) dreams() (*page, error) {
	m, err := r.readMemories(nil)
	if err != nil {
		return nil, err
	}
	p, rulings := &memoryPage{Menus: []menu{r.projectMenu(m)}}, m.rulings
	if v := r.view(m); v.Only != "" {
		rulings = v.InForce()
		slices.Reverse(rulings)
	}
	rulings, p.Pager = paged(r, rulings, memoryRows)
	p.Rulings = r.newRulingRows(m, rulings)
	learned, err := r.Syncer.Skills(r.Context())
	return r.memoryPage(p, m, learned, "dreams", "Dream log"), err
}

// A provenancePage is one memory.
type provenancePage struct {
	memoryRow
	Injected, Said int
	Heir           *memory.Memory // its successor, unless that is forgotten
	Sources        []source       // the latest first
	Rulings        []rulingRow
	Types          []memory.Type
	MaxText        int
}

var errNoMemory = missing("There is no such memory. It may have been forgotten.", "hookledger memory list --all")

func (r *request) memory() (*page, error) {
	var why *memory.Provenance
	m, err := r.readMemories(func(tx *sql.Tx, m *memories) (err error) {
		if one := m.Get(r.PathValue("id")); one != nil {
			why, err = r.view(m).Why(r.Context(), tx, one)
		}
		return err
	})
	if err != nil || why == nil {
		return nil, cmp.Or(err, errNoMemory)
	}
	maxRelated := r.room(memoryRows)
	p := &provenancePage{
		memoryRow: r.newMemoryRow(m, why.Memory, maxRelated), Injected: why.Injections,
		Said: len(why.SourceKeys), Heir: m.Get(why.Successor),
		Types: memory.Types(), MaxText: memory.MaxText,
	}
	rulings := slices.DeleteFunc(why.Rulings, func(one *memory.Ruling) bool { return !memory.InForce(one) })
	slices.Reverse(rulings)
	p.Rulings = r.newRulingRows(m, first(rulings, maxRelated))
	// Those that it replaced itself are in its rulings.
	p.Replaced = first(slices.DeleteFunc(why.Predecessors, func(old *memory.Memory) bool {
		return slices.ContainsFunc(p.Rulings, func(one rulingRow) bool { return one.Memory == old.ID })
	}), maxRelated)
	for _, t := range slices.Backward(why.Sources) {
		p.Sources = append(p.Sources, newSource(t))
	}
	return &page{template: "memory", Title: why.Text, Section: "memory", Body: p}, nil
}
