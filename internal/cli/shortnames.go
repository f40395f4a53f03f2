package cli

import (
	"maps"
	"slices"

	"github.com/hookledger/hookledger/internal/textx"
)

// shortProjects returns what a table calls the project of each of its rows. That is the
// end of the name, which says the most, unless two projects would then look the same.
func shortProjects[Row any](rows []Row, projectOf func(Row) string) map[string]string {
	const width = 28
	alike := map[string][]string{}
	for _, row := range rows {
		project := projectOf(row)
		end := project
		if name := []rune(project); len(name) > width {
			end = "…" + string(name[len(name)-width+1:])
		}
		if !slices.Contains(alike[end], project) {
			alike[end] = append(alike[end], project)
		}
	}
	names := map[string]string{}
	for end, projects := range alike {
		if len(projects) == 1 {
			names[projects[0]] = end
			continue
		}
		maps.Copy(names, textx.ShortNames(projects))
	}
	return names
}

// shortIDs returns what a table calls the session of each of its rows. That is the
// start of the id, unless two sessions would then look the same.
func shortIDs[Row any](rows []Row, idOf func(Row) string) map[string]string {
	names, alike := map[string]string{}, map[string]int{}
	for _, row := range rows {
		id := idOf(row)
		if _, counted := names[id]; !counted {
			names[id] = shortID(id)
			alike[shortID(id)]++
		}
	}
	for id, short := range names {
		if alike[short] > 1 {
			names[id] = id
		}
	}
	return names
}
