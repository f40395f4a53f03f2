package statement

import (
	"slices"
	"strings"
	"sync"
)

// A language lists the phrases of each marker, with commas between them. In a phrase, "a/b"
// is either word, "a?" is optional, "*" is any word, "(a)" must follow but is not marked, and
// "^" and "$" are the start and end of a clause. Case, accents and apostrophes are disregarded.
type language map[marker]string

// The tries are built on first use. English is first, since it wins a tie.
var (
	spacedTries   = sync.OnceValue(func() []*trie { return compile(english(), spanish(), portuguese(), french(), german()) })
	unspacedTries = sync.OnceValue(func() []*trie { return compile(english(), chinese(), japanese()) })
)

func compile(languages ...language) (tries []*trie) {
	for _, lang := range languages {
		root := &trie{}
		for m, list := range lang {
			for text := range strings.SplitSeq(list, ",") {
				root.waiting = append(root.waiting, phrase{text, m})
			}
		}
		tries = append(tries, root)
	}
	return tries
}

// A trie holds phrases by the keys of their words. A node is filled in when a text first reaches it,
// since the sync after a turn reads one prompt, and that reaches few.
type trie struct {
	fill    sync.Once
	waiting []phrase

	next    map[string]*trie
	markers marker // of the phrases that end here
	ahead   marker // of those that end one word earlier, if this word follows
}

// A phrase is what remains of one in a language's list, from some word on.
type phrase struct {
	text   string
	marker marker
}

// child returns the node after a word's key, or nil.
func (t *trie) child(key string) *trie {
	t.fill.Do(func() {
		for _, p := range t.waiting {
			t.insert(p)
		}
	})
	return t.next[key]
}

func (t *trie) insert(p phrase) {
	slot, text, _ := strings.Cut(strings.TrimSpace(p.text), " ")
	if slot == "" {
		t.markers |= p.marker
		return
	}
	rest := phrase{text, p.marker}
	slot, isOptional := strings.CutSuffix(slot, "?")
	if isOptional {
		t.insert(rest)
	}
	for choice := range strings.SplitSeq(strings.Trim(slot, "()"), "/") {
		next := t.descend(choice)
		if slot[0] == '(' {
			next.ahead |= p.marker
		} else {
			next.waiting = append(next.waiting, rest)
		}
	}
}

// descend returns the node after the words of a text, and adds what is missing on the way.
func (t *trie) descend(text string) *trie {
	words := []word{{key: keyOf(text)}}
	if strings.ContainsFunc(text, isUnspaced) {
		words = tokenize(text)
	}
	for _, w := range words {
		if t.next == nil {
			t.next = map[string]*trie{}
		}
		if t.next[w.key] == nil {
			t.next[w.key] = &trie{}
		}
		t = t.next[w.key]
	}
	return t
}

// match marks the phrases that go on from t at the first word, and returns their markers.
func (t *trie) match(words []word) (found marker) {
	if t == nil {
		return 0
	}
	if len(words) == 0 || words[0].isPause() {
		found = t.child("$").match(nil)
	}
	if len(words) > 0 && t.child(words[0].key) != nil {
		next := t.child(words[0].key)
		longer := next.match(words[1:])
		words[0].markers |= longer
		found |= longer | next.ahead
	}
	if len(words) > 0 {
		found |= t.child("*").match(words[1:])
	}
	return found | t.markers
}

// mark gives words the markers of one language, and returns how many have one.
func (t *trie) mark(words []word) (marked int) {
	atClauseStart := true
	for i := range words {
		w := &words[i]
		t.match(words[i:])
		if atClauseStart && !w.has(idiom|retract|remember) {
			t.child("^").match(words[i:])
		}
		// A set phrase hides the markers of its words: there is no "never" in "never mind".
		for _, m := range [...]marker{idiom, retract, remember, future, bound, here, nowadays, objection, filler} {
			if w.has(m) {
				w.markers = m
			}
		}
		if w.markers != 0 && !w.isPause() {
			marked++
		}
		atClauseStart = w.isPause() || atClauseStart && w.has(leadIn)
	}
	return marked
}

// marked returns words with the markers of the language that explains most of them.
func marked(words []word) (best []word) {
	tries, most := spacedTries, -1
	if slices.ContainsFunc(words, word.isUnspaced) {
		tries = unspacedTries
	}
	for _, t := range tries() {
		trial := slices.Clone(words)
		count := t.mark(trial)
		if count > most {
			best, most = trial, count
		}
	}
	return best
}
