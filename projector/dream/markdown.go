package dream

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/projector/memory"
)

const (
	indexFile = "MEMORY.md"
	// indexLines is how many of the latest memories the index shows.
	indexLines = 100

	generatedNotice = "Written by hookledger from the ledger. Edits here are lost: use `hookledger memory`.\n"
)

// render returns the view's files by name, but for the daily pages and the index's list of them.
func render(s *memory.Store) map[string][]byte {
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
	files[indexFile] = index
	return files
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
	return "In " + textx.EscapeMarkdown(cmp.Or(m.Project, "no project"))
}

func formatMemory(m *memory.Memory) string {
	if m == nil {
		return "a memory that is now forgotten"
	}
	return "`" + m.ID + "` " + textx.EscapeMarkdown(m.Text)
}
