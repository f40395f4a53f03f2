package search

import (
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/hookledger/hookledger/internal/terms"
	"github.com/hookledger/hookledger/internal/textx"
)

// What a query has beyond these is ignored.
const (
	maxQuery = 4096 // bytes
	maxWords = 256
	maxTerms = 64 // the bits of a termSet
)

// A termSet has a bit for each index into a query's terms.
type termSet uint64

func (s termSet) has(term int) bool         { return s>>term&1 != 0 }
func (s termSet) covers(other termSet) bool { return s&other == other }

// A query is what was asked, parsed.
type query struct {
	terms  []string
	scored termSet // the rest are only there for phrases
	// A turn is about the query if it covers one of these, or has the phrases.
	evidence []termSet
	phrases  []*phrase
	pairs    []pair
	dates    []date
	// onlyDates makes any turn from then a hit, as for "what did I do yesterday".
	onlyDates bool
}

// A pair is two terms that follow each other in the query, gap words apart.
type pair struct{ first, second, gap int }

// A word is a word of the query.
type word struct {
	terms.Word
	text, term string
}

func (w word) span() span { return span{w.Position, w.Position + w.Width} }

func (w word) within(outer word) bool { return outer.Start <= w.Start && w.End <= outer.End }

func (w word) stop() bool { return w.term == "" || terms.IsStop(w.term) }

// parse reads any text as a query. Relative dates count from now.
func parse(text string, now time.Time) *query {
	text = textx.Head(text, maxQuery)
	var words []word
	for w := range terms.Words(text) {
		words = append(words, word{w, text[w.Start:w.End], terms.Term(text[w.Start:w.End])})
		if len(words) == maxWords {
			break
		}
	}
	q := &query{}
	loose := slices.Clone(words)
	for _, quote := range quotes(text) {
		outside := func(w word) bool { return !w.within(quote) }
		q.addPhrase(slices.DeleteFunc(slices.Clone(words), outside))
		loose = slices.DeleteFunc(loose, func(w word) bool { return !outside(w) })
	}
	var dated []word
	q.dates, dated = findDates(text, loose, now)
	isDate := func(w word) bool { return slices.ContainsFunc(dated, w.within) }

	telling := tellingWords(words, len(q.dates) > 0)
	for _, w := range telling {
		q.scored |= q.add(w.term)
	}
	q.addPairs(telling)
	telling = slices.DeleteFunc(telling, func(w word) bool { return !slices.Contains(loose, w) })
	topic := slices.DeleteFunc(slices.Clone(telling), isDate)
	q.addEvidence(topic)
	q.onlyDates = len(q.dates) > 0 && len(topic) == 0 && len(q.phrases) == 0
	if q.onlyDates {
		q.accept(q.setOf(telling))
	}
	q.addJoined(text, slices.DeleteFunc(loose, isDate))
	return q
}

// quotes returns the stretches of text between pairs of quotation marks.
func quotes(text string) (quoted []word) {
	start := -1
	for i, r := range text {
		switch {
		case !strings.ContainsRune(`"“”„`, r):
		case start < 0:
			start = i
		default:
			quoted, start = append(quoted, word{Word: terms.Word{Start: start, End: i}}), -1
		}
	}
	return quoted
}

// tellingWords returns the words worth ranking by. Stop words are that only if
// the query has nothing else.
func tellingWords(words []word, dated bool) (telling []word) {
	for _, w := range words {
		if !w.stop() && (!w.Unspaced || w.Width > 1 || standsAlone(w, words)) {
			telling = append(telling, w)
		}
	}
	if len(telling) == 0 && !dated {
		return slices.DeleteFunc(slices.Clone(words), func(w word) bool { return w.term == "" })
	}
	return telling
}

// standsAlone reports whether a character of an unspaced script is a word by
// itself: one with no other beside it, or a kanji with only kana beside it.
func standsAlone(w word, words []word) bool {
	return !slices.ContainsFunc(words, func(other word) bool {
		beside := other.Unspaced && other.Width == 1 && (other.End == w.Start || other.Start == w.End)
		return beside && (!w.in(unicode.Han) || other.in(unicode.Han))
	})
}

func (w word) in(scripts ...*unicode.RangeTable) bool {
	r, _ := utf8.DecodeRuneInString(w.text)
	return unicode.In(r, scripts...)
}

// add returns the set of just this term, which is empty if there is no room for it.
func (q *query) add(term string) termSet {
	if !slices.Contains(q.terms, term) && term != "" && len(q.terms) < maxTerms {
		q.terms = append(q.terms, term)
	}
	return q.setOf([]word{{term: term}})
}

func (q *query) setOf(words []word) (set termSet) {
	for _, w := range words {
		if i := slices.Index(q.terms, w.term); i >= 0 {
			set |= 1 << i
		}
	}
	return set
}

func (q *query) accept(set termSet) {
	if set != 0 && !slices.Contains(q.evidence, set) {
		q.evidence = append(q.evidence, set)
	}
}

// addEvidence accepts any one word, but no mere piece of one: "config" alone is
// not about parseConfig, and two letters of Thai are about nothing.
func (q *query) addEvidence(words []word) {
	for i, w := range words {
		switch {
		case !w.Unspaced:
			if slices.ContainsFunc(words[i+1:], w.within) {
				continue
			}
			q.accept(q.setOf(words[i : i+1]))
			pieces := slices.DeleteFunc(slices.Clone(words[:i]), func(piece word) bool { return !piece.within(w) })
			q.accept(q.setOf(slices.DeleteFunc(slices.Clone(pieces), func(piece word) bool { return piece.Width > 1 })))
			// Only a dot leaves a compound inside another, and cfg.parseConfig is about parseConfig.
			for _, piece := range pieces {
				if piece.Width > 1 {
					q.accept(q.setOf([]word{piece}))
				}
			}
		case w.in(unicode.Han, unicode.Hangul):
			q.accept(q.setOf(words[i : i+1]))
		case i+1 < len(words) && words[i+1].Start < w.End:
			q.accept(q.setOf(words[i : i+2]))
		case i == 0 || words[i-1].End <= w.Start:
			q.accept(q.setOf(words[i : i+1]))
		}
	}
}

func (q *query) addPairs(words []word) {
	words = slices.DeleteFunc(slices.Clone(words), func(w word) bool { return w.Width > 1 && !w.Unspaced })
	for i := 1; i < len(words); i++ {
		a, b := words[i-1], words[i]
		p := pair{slices.Index(q.terms, a.term), slices.Index(q.terms, b.term), b.Position - a.span().end}
		if p.first >= 0 && p.second >= 0 && !slices.Contains(q.pairs, p) {
			q.pairs = append(q.pairs, p)
		}
	}
}

// addJoined lets "log in" find "login". A long query has enough to go on without.
func (q *query) addJoined(text string, words []word) {
	const few = 6
	for i := 1; i < len(words) && len(words) <= few; i++ {
		a, b := words[i-1], words[i]
		if a.Unspaced || b.Unspaced || a.stop() || b.Start != a.End+1 || text[a.End] != ' ' {
			continue
		}
		// "fix ed" is no reason to count "fix" twice.
		if term := terms.Term(a.text + b.text); !terms.IsStop(term) && !slices.Contains(q.terms, term) {
			joined := q.add(term)
			q.scored |= joined
			q.accept(joined)
		}
	}
}
