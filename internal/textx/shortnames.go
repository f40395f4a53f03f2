package textx

import (
	"slices"
	"strings"
)

// ShortNames gives each path a short name that no other of them has: its last part,
// after those earlier parts that set it apart. So a/src/app and b/src/app become
// a/…/app and b/…/app. The paths may be any system's.
func ShortNames(paths []string) map[string]string {
	var all []namedPath
	for _, path := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		parts := strings.FieldsFunc(path, func(r rune) bool { return r == '/' || r == '\\' })
		slices.Reverse(parts)
		all = append(all, namedPath{path: path, parts: parts})
	}
	names := map[string]string{}
	nameApart(all, 0, names)
	return names
}

type namedPath struct {
	path  string
	parts []string // the last one first
	name  string   // so far
	used  int      // how many parts the name spans
}

// nameApart names paths that have their last depth parts in common.
func nameApart(paths []namedPath, depth int, names map[string]string) {
	byPart := map[string][]namedPath{}
	for _, p := range paths {
		if depth < len(p.parts) {
			byPart[p.parts[depth]] = append(byPart[p.parts[depth]], p)
		} else {
			names[p.path] = p.path // it has no part left that could differ
		}
	}
	for part, group := range byPart {
		if depth == 0 || len(group) < len(paths) {
			for i := range group {
				group[i].prepend(part, depth)
			}
		}
		if len(group) == 1 {
			names[group[0].path] = group[0].name
		} else {
			nameApart(group, depth+1, names)
		}
	}
}

func (p *namedPath) prepend(part string, depth int) {
	if depth > p.used {
		part += "/…"
	}
	p.name, p.used = Join("/", part, p.name), depth+1
}
