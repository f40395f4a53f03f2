package statement

import "slices"

// SaysEverywhere reports whether a text has words that put every project in its scope.
func SaysEverywhere(text string) bool {
	return slices.ContainsFunc(sentences(printable(text)), func(s sentence) bool { return s.marks().has(everywhere) })
}
