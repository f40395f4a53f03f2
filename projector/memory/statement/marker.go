package statement

import (
	"cmp"
	"math/bits"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// A marker is a job that a phrase does in a sentence.
type marker uint8

const (
	// Signs that a sentence lasts.
	remember   marker = iota // asks to store what follows
	remind                   // the same, or only a reminder for the task at hand
	future                   // from now on
	nextTime                 // the same in an order, and otherwise a plan or a bug report
	always                   // and never
	practice                 // how the team works
	liking                   // a settled taste
	wish                     // a taste, perhaps for this case only
	decision                 // a choice that was made
	self                     // about the person, the team or the kind of project
	aside                    // introduces background
	here                     // in this project
	everywhere               // in all projects
	duty                     // must, should
	generic                  // all, every
	occasion                 // before, when
	reproach                 // the agent did it again

	// Signs of a change of mind.
	objection // opens a correction
	changed   // one thing took the place of another
	nowadays  // now, these days
	dropped   // what follows is given up
	retract   // takes a statement back
	allow     // lifts a ban
	again     // returns to what was before
	additive  // adds to what was before

	// Signs that a sentence does not last, or is not the person's own.
	question // asks, with or without a question mark
	request  // an order in the form of a question
	hedge    // doubts or supposes
	bound    // holds for a day, task, branch or worktree
	pointer  // means something only in the conversation
	purpose  // so that
	reaction // comments on text that was pasted before it
	role     // opens a template

	// Grammar.
	filler      // opens or ends a sentence, and says nothing
	negation    // not, instead of
	prohibition // do not
	using       // to use
	copula      // joins a subject to its value
	definite    // the
	preposition // leads to a value
	scoping     // leads to what a value is for
	conjunction // and, but
	function    // any other word without a topic

	// Words that have a job and a topic too.
	verb    // commonly opens a rule
	task    // commonly opens a one-off order
	style   // a matter of convention
	feature // about what the product shows
	trouble // about what went wrong
	source  // introduces someone else's words
	secret  // names a credential
	tongue  // names a human language

	idiom // hides the markers inside it
	markerCount
)

// A markerSet has a bit for each marker.
type markerSet uint64

func (s markerSet) has(anyOf ...marker) bool {
	return slices.ContainsFunc(anyOf, func(m marker) bool { return s&(1<<m) != 0 })
}

// isGrammar reports whether a word with these markers has no topic of its own.
func (s markerSet) isGrammar() bool {
	const beforeTopics = 1<<verb - 1
	const spanTopics = 1<<always | 1<<reproach | 1<<self | 1<<practice // such as "every commit" or "we deploy"
	return s&beforeTopics&^spanTopics != 0
}

// A language lists the phrases of each marker, in lower case and with commas between
// them. In a phrase, "a/b" is either word, "a?" is optional, "*" is any word, "(a)" must
// follow but is no part of it, and "^" and "$" are the start and end of a clause.
// Accents and apostrophes are disregarded.
type language struct {
	phrases [markerCount]string
	// misspelled are key words that count with a letter missing, added or swapped.
	misspelled string
	// variants are pairs of a character and the one that the phrases have for it.
	variants string
	// endings show that a word is no imperative.
	endings string
	// orderAtEnd is set if the verb of an order comes last.
	orderAtEnd bool
}

// A lexicon is a language, made ready for matching.
type lexicon struct {
	root                *node
	misspelled, endings []string
	variants            map[string]string
	orderAtEnd          bool
}

// A node is a state in a trie of words.
type node struct {
	next    map[string]*node
	ahead   map[string]markerSet // of phrases that end here if a word follows
	markers markerSet
}

// lexicons has English first, since it wins a tie.
var lexicons = sync.OnceValue(func() (all []*lexicon) {
	for _, lang := range []*language{&english, &spanish, &portuguese, &french, &german, &chinese, &japanese} {
		lex := &lexicon{root: newNode(), misspelled: strings.Fields(lang.misspelled), endings: strings.Fields(lang.endings), orderAtEnd: lang.orderAtEnd}
		lex.variants = map[string]string{}
		for pair := range strings.FieldsSeq(lang.variants) {
			_, size := utf8.DecodeRuneInString(pair)
			lex.variants[pair[:size]] = pair[size:]
		}
		for m, list := range lang.phrases {
			for phrase := range strings.SplitSeq(list, ",") {
				lex.root.insert(strings.Fields(phrase), marker(m))
			}
		}
		all = append(all, lex)
	}
	return all
})

func (n *node) insert(phrase []string, m marker) {
	if len(phrase) == 0 {
		n.markers |= 1 << m
		return
	}
	choices, optional := strings.CutSuffix(phrase[0], "?")
	if optional {
		n.insert(phrase[1:], m)
	}
	for choice := range strings.SplitSeq(strings.Trim(choices, "()"), "/") {
		if choices[0] == '(' {
			n.ahead[keyOf(choice)] |= 1 << m
			continue
		}
		end := n
		for _, w := range tokenize(choice) {
			end = end.child(w.key)
		}
		end.insert(phrase[1:], m)
	}
}

func newNode() *node { return &node{next: map[string]*node{}, ahead: map[string]markerSet{}} }

func (n *node) child(key string) *node {
	if n.next[key] == nil {
		n.next[key] = newNode()
	}
	return n.next[key]
}

// A span has a bit for each word of a phrase, counted from its first. A wildcard has none.
type span uint32

// match widens found to the phrases that go on from n at words[i].
func (n *node) match(words []word, i int, matched span, found *[markerCount]span) {
	if n == nil {
		return
	}
	markers := n.markers
	if i < len(words) {
		markers |= n.ahead[words[i].key]
	}
	for rest := markers; rest != 0; rest &= rest - 1 {
		found[bits.TrailingZeros64(uint64(rest))] |= matched
	}
	if i == len(words) || words[i].isPause() {
		n.next["$"].match(words, i, matched, found)
	}
	if i < len(words) && words[i].key != "^" && words[i].key != "$" {
		n.next[words[i].key].match(words, i+1, matched|1<<i, found)
		n.next["*"].match(words, i+1, matched, found)
	}
}

// mark gives words their markers, and returns how many of them have one.
func (lex *lexicon) mark(words []word) (marked int) {
	for i := range words {
		words[i].key = lex.respell(words[i].key)
	}
	atClauseStart := true
	var hidden span // by a set phrase that began earlier: there is no "now" in "from now on"
	for i := range words {
		var found [markerCount]span
		lex.root.match(words[i:], 0, 0, &found)
		hidden >>= 1
		if atClauseStart && hidden == 0 {
			lex.root.next["^"].match(words[i:], 0, 0, &found)
		}
		var longest span
		for _, m := range [...]marker{remember, remind, future, here, aside, nowadays, retract, bound, using, objection} {
			longest = max(longest, found[m])
		}
		if found[objection] != 0 {
			found[negation], found[prohibition] = 0, 0
		}
		if found[idiom] != 0 {
			markSpan(words[i:], found[idiom], function)
			hidden |= found[idiom]
		}
		for m, phrase := range found {
			if phrase&^hidden != 0 && phrase >= longest {
				markSpan(words[i:], phrase, marker(m))
			}
		}
		hidden |= longest
		if words[i].markers != 0 && !words[i].isPause() {
			marked++
		}
		atClauseStart = words[i].isPause() || atClauseStart && words[i].isLeadIn()
	}
	return marked
}

func markSpan(words []word, phrase span, m marker) {
	words[0].starts |= 1 << m
	for ; phrase != 0; phrase &= phrase - 1 {
		words[bits.TrailingZeros32(uint32(phrase))].markers |= 1 << m
	}
}

func (lex *lexicon) respell(key string) string {
	for _, right := range lex.misspelled {
		if isTypoOf(key, right) {
			return right
		}
	}
	return cmp.Or(lex.variants[key], key)
}

// isTypoOf allows no wrong letter and no longer ending, which often make another word.
func isTypoOf(typed, right string) bool {
	i := 0
	for i < min(len(typed), len(right)) && typed[i] == right[i] {
		i++
	}
	switch {
	case i == 0 || i == len(right):
		return false
	case len(typed) == len(right):
		return i+1 < len(right) && typed[i] == right[i+1] && typed[i+1] == right[i] && typed[i+2:] == right[i+2:]
	case len(right) < 5:
		return false
	}
	return typed[i:] == right[i+1:] || i < len(typed) && typed[i+1:] == right[i:]
}
