package terms

import (
	"slices"
	"unicode/utf8"
)

// Find returns the index of a word's term among terms, or -1. It is several
// times faster than [Term] where most words are not there.
func Find(terms []string, word string) int {
	// Stemming leaves the first two letters alone, unless one is the y of "dying", or
	// only one is left.
	if len(word) > 2 && isPlain(word[0]) && isPlain(word[1]) && word[1]|0x20 != 'y' && word[2] < utf8.RuneSelf {
		alike := func(term string) bool {
			return term != "" && term[0] == word[0]|0x20 && (len(term) == 1 || term[1] == word[1]|0x20)
		}
		if !slices.ContainsFunc(terms, alike) && !isIrregular(fold(word)) {
			return -1
		}
	}
	return slices.Index(terms, Term(word))
}

func isIrregular(folded string) bool { return regular(folded) != folded }
