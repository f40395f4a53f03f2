package statement

import (
	"iter"
	"strings"
	"sync"
)

// A language is the cue words of one language, and what its grammar lets the
// rules assume.
type language struct {
	// common lists frequent words that tell it from the other languages.
	common string
	// cues lists each category's phrases, parted by commas. "(a|b|)" stands for
	// a, b or nothing. The longest phrase wins and hides the words inside it, so
	// the phrases under no mark are the idioms.
	cues func() map[mark]string
	// freeOrder is set if subject and verb may stand anywhere in a clause.
	freeOrder bool
	// capitalNouns is set if a capital does not make a name.
	capitalNouns bool

	once sync.Once
	root phrase
}

// A phrase is a node in the trie of cues.
type phrase struct {
	mark
	complete bool
	next     map[string]*phrase
}

func (p *phrase) add(text string, m mark) {
	for _, w := range tokenize(text) {
		if p.next == nil {
			p.next = map[string]*phrase{}
		}
		if p.next[w.key] == nil {
			p.next[w.key] = new(phrase)
		}
		p = p.next[w.key]
	}
	p.mark, p.complete = p.mark|m, true
}

// longest returns the longest phrase that words start with, and its length.
func (p *phrase) longest(words []word) (found *phrase, n int) {
	for i := range words {
		if p = p.next[words[i].key]; p == nil {
			break
		}
		if p.complete {
			found, n = p, i+1
		}
	}
	return found, n
}

// phrases yields every phrase of a list of cues.
func phrases(list string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for pattern := range strings.SplitSeq(list, ",") {
			if pattern = strings.TrimSpace(pattern); pattern != "" && !expand("", pattern, yield) {
				return
			}
		}
	}
}

func expand(done, pattern string, yield func(string) bool) bool {
	before, rest, found := strings.Cut(pattern, "(")
	if !found {
		return yield(done + pattern)
	}
	choices, after, _ := strings.Cut(rest, ")")
	for choice := range strings.SplitSeq(choices, "|") {
		if !expand(done+before+choice, after, yield) {
			return false
		}
	}
	return true
}

// tag joins the words of each cue phrase and marks it, in place.
func (l *language) tag(words []word) []word {
	l.once.Do(func() {
		for m, list := range l.cues() {
			for text := range phrases(list) {
				l.root.add(text, m)
			}
		}
	})
	tagged := words[:0]
	for i := 0; i < len(words); {
		w := words[i]
		cue, n := l.root.longest(words[i:])
		if n > 1 && l == &english && cue.has(question|pretend) && i > 0 && !tagged[len(tagged)-1].has(opening|question) {
			cue, n = l.root.longest(words[i : i+1]) // "is the" asks only at the front
		}
		switch {
		case cue != nil:
			w.mark, w.end = cue.mark, words[i+n-1].end
			if n == 1 && l == &english && w.has(workflow|asset) {
				w.mark |= ending(w.key)
			} else if l == &english && w.has(workflow|asset) {
				w.mark |= ending(words[i+n-1].key) & plural
			}
			if first := l.root.next[w.key]; n > 1 && w.has(stative) {
				w.mark |= first.mark & verb // "deploy with" can still give an order
			}
			if n == 1 && w.has(verb) && isTool(w.key) && words[i].has(name) {
				w.mark = name // "Go", "Make"
			}
		case isTool(w.key):
			w.mark |= name
		case l == &english && !w.has(name):
			w.mark |= ending(w.key)
		case l.capitalNouns && w.has(name) && isLetters(w.key):
			w.mark = 0
		}
		tagged = append(tagged, w)
		i += max(n, 1)
	}
	if l == &english {
		disambiguate(tagged)
	}
	return tagged
}

func isLetters(key string) bool {
	return !strings.ContainsFunc(key, func(r rune) bool { return (r < 'a' || r > 'z') && r != '-' && r != 'ß' })
}

func alphabetic() [5]*language {
	return [...]*language{&english, &spanish, &german, &french, &portuguese}
}

// commonWords maps a word to the set of alphabetic languages it is common in.
var commonWords = sync.OnceValue(func() map[string]uint8 {
	words := map[string]uint8{}
	for i, l := range alphabetic() {
		for w := range strings.FieldsSeq(l.common) {
			words[fold(w)] |= 1 << i
		}
	}
	return words
})

// detect names the language of a sentence, or fallback if nothing shows it.
func detect(words []word, fallback *language) *language {
	var votes [5]int
	han, common := 0, commonWords()
	for _, w := range words {
		switch r := runeAt(w.key, 0); {
		case 0x3040 <= r && r <= 0x30FF:
			return &japanese
		case unspaced(r):
			han++
		default:
			for i, set := 0, common[w.key]; set != 0; i, set = i+1, set>>1 {
				votes[i] += int(set & 1)
			}
		}
	}
	best, most := fallback, 0
	for i, l := range alphabetic() {
		if votes[i] > most {
			best, most = l, votes[i]
		}
	}
	if han > most {
		return &chinese
	}
	return best
}
