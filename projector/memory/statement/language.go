package statement

import (
	"strings"
	"sync"
)

// A language lists the phrases of each marker, with commas between them. In a phrase, "a/b"
// is either word, "a?" is optional, "*" is any word, "(a)" must follow but is not marked, and
// "^" and "$" are the start and end of a clause. Case, accents and apostrophes are disregarded.
type language []struct {
	marker  marker
	phrases string
}

// A phrase is one item of a language's list.
type phrase struct {
	marker      marker
	opensClause bool
	slots       []string
}

// A lexicon holds a language's phrases by the key of their first word.
type lexicon map[string][]phrase

// English is first, since it wins a tie.
var lexicons = sync.OnceValue(func() (all []lexicon) {
	for _, lang := range []language{english, spanish, portuguese, french, german, chinese, japanese} {
		lex := lexicon{}
		for _, row := range lang {
			for text := range strings.SplitSeq(keyOf(row.phrases), ", ") {
				text, opensClause := strings.CutPrefix(text, "^ ")
				lex.add(phrase{row.marker, opensClause, strings.Fields(text)})
			}
		}
		all = append(all, lex)
	}
	return all
})

func (lex lexicon) add(p phrase) {
	first, isOptional := strings.CutSuffix(p.slots[0], "?")
	if isOptional {
		lex.add(phrase{p.marker, p.opensClause, p.slots[1:]})
	}
	for key := range strings.SplitSeq(first, "/") {
		if isUnspaced(key) {
			key = tokenize(key)[0].key
		}
		lex[key] = append(lex[key], p)
	}
}

// marked gives a sentence the markers of the language that knows most of its words.
func marked(s sentence) sentence {
	var best lexicon
	most := -1
	for _, lex := range lexicons() {
		if known := s.count(func(w word) bool { return lex[w.key] != nil }); known > most {
			best, most = lex, known
		}
	}
	atClauseStart := true
	for i := range s {
		w := &s[i]
		for _, p := range best[w.key] {
			if atClauseStart || !p.opensClause {
				mark(s[i:], p.slots, p.marker)
			}
		}
		// A set phrase hides the markers of its words: there is no "never" in "never mind".
		for _, m := range [...]marker{retract, idiom, remember, future, bound, here, nowadays, objection, filler} {
			if w.has(m) {
				w.markers &= m | background
			}
		}
		atClauseStart = w.isPause() || atClauseStart && w.has(leadIn)
	}
	return s
}

// mark reports whether the words start with a phrase's slots, and if so gives those words a marker.
func mark(words sentence, slots []string, m marker) bool {
	if len(slots) == 0 {
		return true
	}
	if slots[0] == "$" {
		return len(words) == 0 || words[0].isPause()
	}
	slot, isOptional := strings.CutSuffix(slots[0], "?")
	for choice := range strings.SplitSeq(strings.Trim(slot, "()"), "/") {
		n := spells(words, choice)
		if n == 0 || !mark(words[n:], slots[1:], m) {
			continue
		}
		for i := 0; i < n && slot[0] != '(' && slot != "*"; i++ {
			words[i].markers |= m
		}
		return true
	}
	return isOptional && mark(words, slots[1:], m)
}

// spells returns how many of the first words spell a text, which in Chinese takes several, or 0.
func spells(words sentence, text string) int {
	for i, w := range words {
		if text == w.key || text == "*" {
			return i + 1
		}
		if !strings.HasPrefix(text, w.key) || !isUnspaced(text) {
			break
		}
		text = text[len(w.key):]
	}
	return 0
}
