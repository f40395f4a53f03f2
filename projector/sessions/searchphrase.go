package sessions

import (
	"maps"
	"slices"

	"github.com/hookledger/hookledger/internal/terms"
)

// A phrase is a quotation from the query. Where it has a compound, a turn may
// have either that or its parts: "GitHub app" matches "github app". FTS5 gives a
// token no width and so cannot tell that exactly. It finds candidates, and their text decides.
type phrase struct {
	words []phraseWord // in order of their ends
	width int          // in simple words
}

// A phraseWord covers the simple words of a phrase from start up to end.
type phraseWord struct{ term, start, end int }

func (q *searchQuery) addPhrase(words []queryWord) {
	var p phrase
	for _, w := range words {
		if w.Unspaced && w.Width > 1 {
			continue // its two characters say the same
		}
		if q.add(w.term) == 0 {
			break
		}
		start := w.Position - words[0].Position
		p.width = start + w.Width
		p.words = append(p.words, phraseWord{term: slices.Index(q.terms, w.term), start: start, end: p.width})
	}
	if p.width > 0 {
		q.phrases = append(q.phrases, p)
	}
}

// expression returns a MATCH expression for the turns that have, at each boundary between
// two of the phrase's words, either a term from each side in a row or a compound that spans it.
func (p *phrase) expression(queryTerms []string) string {
	termsWhere := func(keep func(phraseWord) bool) (found []string) {
		for _, w := range p.words {
			if keep(w) {
				found = append(found, queryTerms[w.term])
			}
		}
		return found
	}
	if p.width == 1 {
		return matchPhrase(queryTerms[p.words[0].term])
	}
	var boundaries []string
	run := "" // the words before the boundary that need no alternatives
	for at := 1; at < p.width; at++ {
		before := termsWhere(func(w phraseWord) bool { return w.end == at })
		after := termsWhere(func(w phraseWord) bool { return w.start == at })
		spanning := termsWhere(func(w phraseWord) bool { return w.start < at && at < w.end })
		inCompound := termsWhere(func(w phraseWord) bool { return w.start <= at && at < w.end && w.end-w.start > 1 })
		// A stop word is one position wide in any text, so FTS5 can match straight through it.
		goesOn := len(before) == 1 && len(spanning)+len(inCompound) == 0 && terms.IsStop(after[0])
		if goesOn && at+1 < p.width {
			run += before[0] + " "
			continue
		}
		var alternatives []string
		for _, left := range before {
			for _, right := range after {
				alternatives = append(alternatives, matchPhrase(run+left+" "+right))
			}
		}
		for _, compound := range spanning {
			alternatives = append(alternatives, matchPhrase(compound))
		}
		boundaries = append(boundaries, matchAny(alternatives...))
		run = ""
	}
	return matchAll(boundaries...)
}

// find returns where the phrase is in a text, in order, given where the text has each term.
func (p *phrase) find(occurrences map[int][]terms.Word) (found []Range) {
	// reached[n] has the matches of the first n simple words: the bytes of each, by the position after it.
	reached := make([]map[int]Range, p.width+1)
	for n := range reached {
		reached[n] = map[int]Range{}
	}
	for _, w := range p.words {
		for _, o := range occurrences[w.term] {
			if w.start == 0 {
				reached[w.end][o.Position+o.Width] = Range{o.Start, o.End}
			} else if begun, follows := reached[w.start][o.Position]; follows {
				reached[w.end][o.Position+o.Width] = Range{begun.Start, o.End}
			}
		}
	}
	for _, end := range slices.Sorted(maps.Keys(reached[p.width])) {
		found = append(found, reached[p.width][end])
	}
	return found
}

// hasPhrases reports whether each of the query's phrases is within one of the texts.
func (q *searchQuery) hasPhrases(texts []fieldText) bool {
	missing := slices.Clone(q.phrases)
	for _, t := range texts {
		occurrences := q.occurrences(t.text)
		missing = slices.DeleteFunc(missing, func(p phrase) bool { return len(p.find(occurrences)) > 0 })
		if len(missing) == 0 {
			return true
		}
	}
	return false
}
