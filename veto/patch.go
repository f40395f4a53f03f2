package veto

import "strings"

// PatchUses lists the files that a patch in the apply_patch format names, in order.
// It is as lenient about white space as any of the hosts that read the format.
func PatchUses(patch string) (uses []Use) {
	if !strings.Contains(patch, "***") {
		return nil
	}
	inHunk := false // where a line that starts with a space is the file's own text
	for line := range strings.Lines(patch) {
		if !inHunk {
			line = strings.TrimSpace(line)
		}
		header, isHeader := strings.CutPrefix(line, "***")
		if !isHeader {
			continue
		}
		words, path, _ := strings.Cut(header, ":")
		verb, path := strings.Join(strings.Fields(words), " "), strings.TrimSpace(path)
		inHunk = verb == "Update File" || verb == "Move to"
		switch {
		case path == "":
		case verb == "Add File" || inHunk:
			uses = append(uses, Use{Path: path, Action: Overwrite})
		case verb == "Move File":
			from, to, _ := strings.Cut(path, "->")
			uses = append(uses, Use{Path: strings.TrimSpace(from), Action: Overwrite}, Use{Path: strings.TrimSpace(to), Action: Overwrite})
		case verb == "Delete File":
			uses = append(uses, Use{Path: path, Action: Delete})
		}
	}
	return uses
}
