package recall

import "github.com/hookledger/hookledger/internal/terms"

// TermsOf returns the distinct terms of a text that say something, in order.
func TermsOf(text string) (found []string) {
	seen := map[string]bool{}
	for w := range terms.Words(text) {
		if w.Unspaced && w.Width == 1 && len(text) > w.End-w.Start {
			continue // the pairs that it is part of say more
		}
		term := terms.Term(text[w.Start:w.End])
		if term == "" || seen[term] {
			continue
		}
		if !terms.IsStop(term) && !isForeignStop(term) {
			seen[term] = true
			found = append(found, term)
		}
	}
	return found
}

// isForeignStop knows the commonest words of Spanish, German, French and
// Portuguese, which would make any two sentences in them match.
func isForeignStop(term string) bool {
	switch term {
	case "el", "la", "los", "las", "de", "del", "en", "un", "una", "que", "para", "por", "con", "es", "y", "se", "al",
		"der", "die", "das", "und", "ist", "ein", "mit", "den", "dem", "fur", "wir", "ich", "nicht", "zu", "im",
		"le", "les", "des", "du", "et", "est", "nous", "je", "da", "em", "um", "uma":
		return true
	}
	return false
}
