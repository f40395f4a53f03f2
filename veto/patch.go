package veto

import "strings"

// PatchUses lists the files that a patch in the apply_patch format names, in order.
func PatchUses(patch string) (uses []Use) {
	for line := range strings.Lines(patch) {
		verb, path, _ := strings.Cut(line, ": ")
		path = strings.TrimSpace(path)
		switch verb {
		case "*** Add File", "*** Update File", "*** Move to":
			uses = append(uses, Use{Path: path, Action: Overwrite})
		case "*** Move File":
			from, to, _ := strings.Cut(path, " -> ")
			uses = append(uses, Use{Path: from, Action: Overwrite}, Use{Path: to, Action: Overwrite})
		case "*** Delete File":
			uses = append(uses, Use{Path: path, Action: Delete})
		}
	}
	return uses
}
