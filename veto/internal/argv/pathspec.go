package argv

import (
	"slices"
	"strings"
)

// WholeTree reports whether paths select everything under a directory that is
// not named: one of them does, or all of them are exclusions.
func WholeTree(paths []Word) bool {
	onlyExclusions := len(paths) > 0
	for _, p := range paths {
		if isWholeTree(p) {
			return true
		}
		onlyExclusions = onlyExclusions && isExclusion(p)
	}
	return onlyExclusions
}

// MustBePath reports whether an operand cannot be the name of a branch.
func MustBePath(w Word) bool {
	hasPathEdge := w.HasPrefix(".") || w.HasPrefix("/") || w.HasSuffix("/")
	return hasPathEdge || w.Contains("*") || WholeTree([]Word{w})
}

func isWholeTree(p Word) bool {
	switch p {
	case "*", "./*", ":/", ":(top)", TreeRoot:
		return true
	}
	if !p.HasPrefix(".") {
		return false
	}
	for component := range strings.SplitSeq(string(p), "/") {
		if component != "" && component != "." && component != ".." {
			return false
		}
	}
	return true
}

func isExclusion(p Word) bool {
	if long, ok := strings.CutPrefix(string(p), ":("); ok {
		magic, _, _ := strings.Cut(long, ")")
		return slices.Contains(strings.Split(magic, ","), "exclude")
	}
	return slices.ContainsFunc([]string{":!", ":^", ":/!", ":/^"}, p.HasPrefix)
}
