package statement

import (
	"math/bits"
	"slices"
	"strings"
	"sync"
)

// languages has English first, since it wins a tie.
var languages = [...]*language{&english, &spanish, &portuguese, &french, &german, &chinese, &japanese}

// A lexicon is the languages, made ready for matching.
type lexicon struct {
	entries map[string]*entry // by key
	// phrases gives each language's trie. It is built on first use, as most syncs read one prompt.
	phrases [len(languages)]func() *node
}

// An entry is a word that some phrase has.
type entry struct{ usedBy [len(languages)]bool }

// The entries of a phrase's "^", "$" and "*".
var clauseStart, clauseEnd, anyWord entry

// A node is a state in a trie of words.
type node struct {
	next    map[*entry]*node
	markers markerSet // of the phrases that end here
	ahead   markerSet // of those that end one word earlier, if this word follows
}

// A pattern is a phrase of a language's table, parsed.
type pattern struct {
	slots  []slot
	marker marker
}

// A slot is one place in a pattern.
type slot struct {
	choices  [][]*entry
	optional bool
	ahead    bool // it must follow the phrase, and is no part of it
}

var loadLexicon = sync.OnceValue(func() *lexicon {
	lex := &lexicon{entries: map[string]*entry{"^": &clauseStart, "$": &clauseEnd, "*": &anyWord}}
	for i, lang := range languages {
		var patterns []pattern
		for m, list := range lang.phrases {
			for phrase := range strings.SplitSeq(list, ",") {
				patterns = append(patterns, pattern{lex.parse(i, phrase), marker(m)})
			}
		}
		lex.phrases[i] = sync.OnceValue(func() *node { return newTrie(patterns) })
		for pair := range strings.FieldsSeq(lang.variants) {
			variant, usual, _ := strings.Cut(pair, "=")
			lex.entries[variant] = lex.add(i, usual)
		}
	}
	delete(lex.entries, "^")
	delete(lex.entries, "$")
	delete(lex.entries, "*")
	return lex
})

func (lex *lexicon) parse(lang int, phrase string) (slots []slot) {
	for field := range strings.FieldsSeq(phrase) {
		choices, optional := strings.CutSuffix(field, "?")
		s := slot{optional: optional, ahead: choices[0] == '('}
		for choice := range strings.SplitSeq(strings.Trim(choices, "()"), "/") {
			var entries []*entry
			for _, w := range tokenize(choice) {
				entries = append(entries, lex.add(lang, w.key))
			}
			s.choices = append(s.choices, entries)
		}
		slots = append(slots, s)
	}
	return slots
}

func newTrie(patterns []pattern) *node {
	root := &node{}
	for _, p := range patterns {
		root.insert(p.slots, p.marker)
	}
	return root
}

func (n *node) insert(slots []slot, m marker) {
	if len(slots) == 0 {
		n.markers |= 1 << m
		return
	}
	first, rest := slots[0], slots[1:]
	if first.optional {
		n.insert(rest, m)
	}
	for _, choice := range first.choices {
		end := n
		for _, e := range choice {
			end = end.child(e)
		}
		if first.ahead {
			end.ahead |= 1 << m
		} else {
			end.insert(rest, m)
		}
	}
}

func (lex *lexicon) add(lang int, key string) *entry {
	if lex.entries[key] == nil {
		lex.entries[key] = &entry{}
	}
	lex.entries[key].usedBy[lang] = true
	return lex.entries[key]
}

func (n *node) child(e *entry) *node {
	if n.next == nil {
		n.next = map[*entry]*node{}
	}
	if n.next[e] == nil {
		n.next[e] = &node{}
	}
	return n.next[e]
}

// mark gives words the markers of the language that explains most of them, and returns it.
func (lex *lexicon) mark(words []word) *language {
	var known [len(languages)]int
	for i := range words {
		w := &words[i]
		w.entry = lex.entries[w.key]
		for lang := range languages {
			if w.entry != nil && w.entry.usedBy[lang] && !w.isPause() {
				known[lang]++
			}
		}
	}
	unmarked := slices.Clone(words)
	best, most := 0, lex.phrases[0]().mark(words)
	for lang := 1; lang < len(languages); lang++ {
		if known[lang] <= most {
			continue
		}
		trial := slices.Clone(unmarked)
		count := lex.phrases[lang]().mark(trial)
		if count > most {
			best, most = lang, count
			copy(words, trial)
		}
	}
	return languages[best]
}

// A span has a bit for each word of a phrase, counted from its first. A wildcard has none.
type span uint32

// matches are the phrases that start at one word.
type matches struct {
	markers markerSet
	spans   [markerCount]span
}

func (found *matches) add(markers markerSet, phrase span) {
	found.markers |= markers
	for ; markers != 0; markers &= markers - 1 {
		found.spans[bits.TrailingZeros64(uint64(markers))] |= phrase
	}
}

// match adds the phrases that go on from n at words[i].
func (n *node) match(words []word, i int, matched span, found *matches) {
	if n == nil {
		return
	}
	found.add(n.markers, matched)
	if i == len(words) || words[i].isPause() {
		n.next[&clauseEnd].match(words, i, matched, found)
	}
	if i == len(words) {
		return
	}
	next := n.next[words[i].entry]
	if next != nil {
		found.add(next.ahead, matched)
		next.match(words, i+1, matched|1<<i, found)
	}
	n.next[&anyWord].match(words, i+1, matched, found)
}

// mark gives words the markers of the phrases under n, and returns how many have one.
func (n *node) mark(words []word) (marked int) {
	atClauseStart := true
	var hidden span // by a set phrase that began earlier: there is no "now" in "from now on"
	for i := range words {
		hidden >>= 1
		if words[i].entry != nil {
			var found matches
			n.match(words[i:], 0, 0, &found)
			if atClauseStart && hidden == 0 {
				n.next[&clauseStart].match(words[i:], 0, 0, &found)
			}
			hidden = found.apply(words[i:], hidden)
		}
		if words[i].markers != 0 && !words[i].isPause() {
			marked++
		}
		atClauseStart = words[i].isPause() || atClauseStart && words[i].isLeadIn()
	}
	return marked
}

// apply marks the words of the phrases that are not hidden, and returns what is hidden then.
func (found *matches) apply(words []word, hidden span) span {
	var longest span
	for _, m := range [...]marker{remember, remind, future, here, aside, nowadays, retract, dismiss, bound, using, objection} {
		longest = max(longest, found.spans[m])
	}
	if found.markers.has(objection) {
		found.markers &^= 1<<negation | 1<<prohibition
	}
	if found.markers.has(idiom) {
		markSpan(words, found.spans[idiom], function)
		hidden |= found.spans[idiom]
	}
	for rest := found.markers; rest != 0; rest &= rest - 1 {
		m := marker(bits.TrailingZeros64(uint64(rest)))
		if found.spans[m]&^hidden != 0 && found.spans[m] >= longest {
			markSpan(words, found.spans[m], m)
		}
	}
	return hidden | longest
}

func markSpan(words []word, phrase span, m marker) {
	words[0].starts |= 1 << m
	for ; phrase != 0; phrase &= phrase - 1 {
		words[bits.TrailingZeros32(uint32(phrase))].markers |= 1 << m
	}
}
