package terms

import (
	"slices"
	"unicode/utf8"
)

// Find returns the index of a word's term among terms, or -1. It is several
// times faster than [Term] where most words are not there.
func Find(terms []string, word string) int {
	if keepsPrefix(word) {
		alike := func(term string) bool {
			if term == "" || term[0] != word[0]|0x20 {
				return false
			}
			return len(term) == 1 || term[1] == word[1]|0x20 // stemming may leave only one letter
		}
		if !slices.ContainsFunc(terms, alike) && !isIrregular(fold(word)) {
			return -1
		}
	}
	return slices.Index(terms, Term(word))
}

// keepsPrefix reports whether folding and stemming leave a word's first two letters
// alone. They do for ASCII letters, unless the second is the y of "dying".
func keepsPrefix(word string) bool {
	if len(word) <= 2 || word[2] >= utf8.RuneSelf {
		return false
	}
	return isASCIILetter(word[0]) && isASCIILetter(word[1]) && word[1]|0x20 != 'y'
}

func isIrregular(folded string) bool { return baseForm(folded) != folded }
