package dream

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/hookledger/hookledger/internal/markdown"
	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/projector/memory"
)

const (
	indexFile = "MEMORY.md"
	dailyDir  = "Daily"
	maxDays   = 90
	// indexLines is how many of the latest memories the index shows.
	indexLines = 100

	generatedNotice = "Written by hookledger from the ledger. Edits here are lost: use `hookledger memory`.\n"
)

// render returns the view's files by name. Dates are in UTC.
func render(ctx context.Context, tx *sql.Tx) (map[string][]byte, error) {
	s, err := memory.Load(ctx, tx)
	if err != nil {
		return nil, err
	}
	timeline, err := memory.Timeline(ctx, tx)
	if err != nil {
		return nil, err
	}
	live := slices.DeleteFunc(slices.Clone(s.Memories), func(m *memory.Memory) bool { return m.Status != memory.Live })
	files := map[string][]byte{}
	index := []byte("# Memory\n\n" + generatedNotice + "\n")
	for _, typ := range memory.Types() {
		ofType := slices.DeleteFunc(slices.Clone(live), func(m *memory.Memory) bool { return m.Type != typ })
		name, title := string(typ)+"s.md", strings.ToUpper(string(typ[:1]))+string(typ[1:])+"s"
		files[name] = appendByProject([]byte("# "+title+"\n\n"+generatedNotice), "##", ofType)
		index = fmt.Appendf(index, "- [%s](%s): %d\n", title, name, len(ofType))
	}
	if len(live) > 0 {
		index = appendByProject(append(index, "\n## Latest\n"...), "###", live[:min(len(live), indexLines)])
	}
	days := dailyPages(s, timeline)
	if len(days) > 0 {
		index = append(index, "\n## Days\n\n"...)
	}
	dates := slices.Sorted(maps.Keys(days))
	for _, date := range slices.Backward(dates[max(len(dates)-maxDays, 0):]) {
		files[filepath.Join(dailyDir, date+".md")] = days[date].page(date)
		index = fmt.Appendf(index, "- [%s](%s/%[1]s.md)\n", date, dailyDir)
	}
	files[indexFile] = index
	return files, nil
}

func appendByProject(b []byte, heading string, memories []*memory.Memory) []byte {
	groups := map[string][]*memory.Memory{}
	for _, m := range memories {
		groups[scopeHeading(m)] = append(groups[scopeHeading(m)], m)
	}
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		b = fmt.Appendf(b, "\n%s %s\n\n", heading, name)
		for _, m := range groups[name] {
			b = fmt.Appendf(b, "- %s %s\n", m.LastSaid.Format(time.DateOnly), formatMemory(m))
		}
	}
	return b
}

func scopeHeading(m *memory.Memory) string {
	if m.Global {
		return "Everywhere"
	}
	return inProject(m.Project)
}

func inProject(project string) string { return "In " + markdown.Escape(cmp.Or(project, "no project")) }

func formatMemory(m *memory.Memory) string {
	if m == nil {
		return "a memory that is now forgotten"
	}
	return "`" + m.ID + "` " + markdown.Escape(m.Text)
}

// A day is the lines of one page. It has no prompts, which may hold what is later forgotten.
type day struct{ sessions, learned, changes []string }

func dailyPages(s *memory.Store, timeline []memory.SessionEntry) map[string]*day {
	days := map[string]*day{}
	pageOf := func(t time.Time) *day {
		date := t.Format(time.DateOnly)
		days[date] = cmp.Or(days[date], &day{})
		return days[date]
	}
	for _, e := range timeline {
		d := pageOf(e.StartedAt)
		d.sessions = append(d.sessions, fmt.Sprintf("%s %s, session %s. %s",
			e.StartedAt.Format("15:04"), markdown.Escape(e.Agent), markdown.Escape(textx.Head(e.ID, 40)), inProject(e.Project)))
	}
	for _, m := range slices.Backward(s.Memories) {
		if m.WasInForce() {
			d := pageOf(m.FirstSaid)
			d.learned = append(d.learned, fmt.Sprintf("%s (%s, %s). %s", formatMemory(m), m.Type, m.Status, scopeHeading(m)))
		}
	}
	for _, r := range s.Changes {
		if r.Key == "" {
			continue
		}
		line := string(r.Action) + ": " + formatMemory(s.Get(r.Memory))
		if r.Other != "" {
			line += " → " + formatMemory(s.Get(r.Other))
		}
		if !r.Undone.IsZero() {
			line += " (undone)"
		}
		d := pageOf(r.At)
		d.changes = append(d.changes, line)
	}
	return days
}

func (d *day) page(date string) []byte {
	b := []byte("# " + date + "\n\n" + generatedNotice)
	for _, section := range [...]struct {
		title string
		lines []string
	}{{"Sessions", d.sessions}, {"Learned", d.learned}, {"Consolidated", d.changes}} {
		if len(section.lines) > 0 {
			b = fmt.Appendf(b, "\n## %s\n\n- %s\n", section.title, strings.Join(section.lines, "\n- "))
		}
	}
	return b
}
