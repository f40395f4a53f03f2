package sessions

import (
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/hookledger/hookledger/internal/terms"
	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/internal/when"
)

// What a query has beyond these is ignored.
const (
	maxQueryBytes = 4096
	maxQueryWords = 256
	maxQueryTerms = 64 // the bits of a termSet
	maxQueryDates = 4
)

// A termSet has a bit for each index into a query's terms.
type termSet uint64

func (s termSet) has(term int) bool         { return s>>term&1 != 0 }
func (s termSet) covers(other termSet) bool { return s&other == other }

func (s termSet) members() (terms []int) {
	for term := range maxQueryTerms {
		if s.has(term) {
			terms = append(terms, term)
		}
	}
	return terms
}

// A searchQuery is what was asked, parsed.
type searchQuery struct {
	terms  []string
	scored termSet // the rest are only there for phrases
	// A turn is about the query if it covers one of these, or has the phrases.
	evidence []termSet
	phrases  []phrase
	pairs    []termPair
	dates    []dateRange
	// onlyDates makes any turn from then a hit, as for "what did I do yesterday".
	onlyDates bool
}

// A termPair is two terms that follow each other in the query, so many positions apart.
type termPair struct{ first, second, distance int }

// A queryWord is a word of the query.
type queryWord struct {
	terms.Word
	text, term string
}

// end is the position after it.
func (w queryWord) end() int { return w.Position + w.Width }

func (w queryWord) within(outer queryWord) bool { return outer.Start <= w.Start && w.End <= outer.End }

func (w queryWord) stop() bool { return w.term == "" || terms.IsStop(w.term) }

// parseQuery reads any text as a query. Relative dates count from now.
func parseQuery(text string, now time.Time) *searchQuery {
	text = textx.Head(text, maxQueryBytes)
	var words []queryWord
	for w := range terms.Words(text) {
		words = append(words, queryWord{w, text[w.Start:w.End], terms.Term(text[w.Start:w.End])})
		if len(words) == maxQueryWords {
			break
		}
	}
	q := &searchQuery{}
	loose := slices.Clone(words)
	for _, quote := range quotes(text) {
		outside := func(w queryWord) bool { return !w.within(quote) }
		q.addPhrase(slices.DeleteFunc(slices.Clone(words), outside))
		loose = slices.DeleteFunc(loose, func(w queryWord) bool { return !outside(w) })
	}
	var dated []queryWord
	q.dates, dated = findDates(text, loose, now)
	isDate := func(w queryWord) bool { return slices.ContainsFunc(dated, w.within) }

	ranked := keywords(words, len(q.dates) > 0)
	for _, w := range ranked {
		q.scored |= q.add(w.term)
	}
	q.addPairs(ranked)
	ranked = slices.DeleteFunc(ranked, func(w queryWord) bool { return !slices.Contains(loose, w) })
	topic := slices.DeleteFunc(slices.Clone(ranked), isDate)
	q.addEvidence(topic)
	q.onlyDates = len(q.dates) > 0 && len(topic) == 0 && len(q.phrases) == 0
	if q.onlyDates {
		q.accept(q.setOf(ranked))
	}
	q.addJoined(text, slices.DeleteFunc(loose, isDate))
	return q
}

// quotes returns the stretches of text between pairs of quotation marks.
func quotes(text string) (quoted []queryWord) {
	start := -1
	for i, r := range text {
		switch {
		case !strings.ContainsRune(`"“”„`, r):
		case start < 0:
			start = i
		default:
			quoted, start = append(quoted, queryWord{Word: terms.Word{Start: start, End: i}}), -1
		}
	}
	return quoted
}

// keywords returns the words worth ranking by. Stop words are that only if
// the query has nothing else.
func keywords(words []queryWord, dated bool) (ranked []queryWord) {
	for _, w := range words {
		isPartOfWord := w.Unspaced && w.Width == 1 && !standsAlone(w, words)
		if !w.stop() && !isPartOfWord {
			ranked = append(ranked, w)
		}
	}
	if len(ranked) == 0 && !dated {
		return slices.DeleteFunc(slices.Clone(words), func(w queryWord) bool { return w.term == "" })
	}
	return ranked
}

// standsAlone reports whether a character of an unspaced script is a word by
// itself: one with no other beside it, or a kanji with only kana beside it.
func standsAlone(w queryWord, words []queryWord) bool {
	return !slices.ContainsFunc(words, func(other queryWord) bool {
		isCharacter := other.Unspaced && other.Width == 1
		isBeside := other.End == w.Start || other.Start == w.End
		isKanjiByKana := w.in(unicode.Han) && !other.in(unicode.Han)
		return isCharacter && isBeside && !isKanjiByKana
	})
}

func (w queryWord) in(scripts ...*unicode.RangeTable) bool {
	r, _ := utf8.DecodeRuneInString(w.text)
	return unicode.In(r, scripts...)
}

// add returns the set of just this term, which is empty if there is no room for it.
func (q *searchQuery) add(term string) termSet {
	if !slices.Contains(q.terms, term) && term != "" && len(q.terms) < maxQueryTerms {
		q.terms = append(q.terms, term)
	}
	return q.setOf([]queryWord{{term: term}})
}

func (q *searchQuery) setOf(words []queryWord) (set termSet) {
	for _, w := range words {
		if i := slices.Index(q.terms, w.term); i >= 0 {
			set |= 1 << i
		}
	}
	return set
}

func (q *searchQuery) accept(set termSet) {
	if set != 0 && !slices.Contains(q.evidence, set) {
		q.evidence = append(q.evidence, set)
	}
}

// addEvidence accepts any one word, but no mere piece of one: "config" alone is
// not about parseConfig, and two letters of Thai are about nothing.
func (q *searchQuery) addEvidence(words []queryWord) {
	for i, w := range words {
		switch {
		case !w.Unspaced:
			if slices.ContainsFunc(words[i+1:], w.within) {
				continue
			}
			q.accept(q.setOf(words[i : i+1]))
			pieces := slices.DeleteFunc(slices.Clone(words[:i]), func(piece queryWord) bool { return !piece.within(w) })
			q.accept(q.setOf(slices.DeleteFunc(slices.Clone(pieces), func(piece queryWord) bool { return piece.Width > 1 })))
			// Only a dot leaves a compound inside another, and cfg.parseConfig is about parseConfig.
			for _, piece := range pieces {
				if piece.Width > 1 {
					q.accept(q.setOf([]queryWord{piece}))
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

func (q *searchQuery) addPairs(words []queryWord) {
	words = slices.DeleteFunc(slices.Clone(words), func(w queryWord) bool { return w.Width > 1 && !w.Unspaced })
	for i := 1; i < len(words); i++ {
		a, b := words[i-1], words[i]
		p := termPair{slices.Index(q.terms, a.term), slices.Index(q.terms, b.term), b.end() - a.end()}
		if p.first >= 0 && p.second >= 0 && !slices.Contains(q.pairs, p) {
			q.pairs = append(q.pairs, p)
		}
	}
}

// addJoined lets "log in" find "login". A long query has enough to go on without.
func (q *searchQuery) addJoined(text string, words []queryWord) {
	const few = 6
	for i := 1; i < len(words) && len(words) <= few; i++ {
		a, b := words[i-1], words[i]
		oneSpaceApart := b.Start == a.End+1 && text[a.End] == ' '
		spacedScript := !a.Unspaced && !b.Unspaced
		if !oneSpaceApart || !spacedScript || a.stop() {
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

// A dateRange is the Unix milliseconds from start up to end.
type dateRange struct{ start, end int64 }

// aftermath is how long, in milliseconds, a day is still talked about.
const aftermath = 7 * 24 * 60 * 60 * 1000

// findDates returns the times that some of a query's words name, and the
// stretches of text that name them.
func findDates(text string, words []queryWord, now time.Time) (dates []dateRange, named []queryWord) {
	for _, mention := range when.Find(text, now) {
		stretch := queryWord{Word: terms.Word{Start: mention.Start, End: mention.End}}
		amongWords := slices.ContainsFunc(words, func(w queryWord) bool { return w.within(stretch) })
		if mention.Err != nil || !amongWords || len(named) == maxQueryDates {
			continue
		}
		for _, span := range mention.Spans {
			// The end is rounded up, so that a span that ends now has a turn from this second.
			dates = append(dates, dateRange{span.Start.UnixMilli(), span.End.Add(time.Second-1).Unix() * 1000})
		}
		named = append(named, stretch)
	}
	return dates, named
}

// keepDatesBetween drops the ranges that favour no time from oldest to newest.
// A date without a year has one in every year.
func (q *searchQuery) keepDatesBetween(oldest, newest int64) {
	q.dates = slices.DeleteFunc(q.dates, func(p dateRange) bool { return p.start > newest || p.end+aftermath <= oldest })
}

// closeness is 1 for a time within one of the query's dates, and half in its aftermath.
func (q *searchQuery) closeness(at int64) (best float64) {
	for _, p := range q.dates {
		switch {
		case at < p.start:
		case at < p.end:
			return 1
		case at < p.end+aftermath:
			best = 0.5
		}
	}
	return best
}
