package statement

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hookledger/hookledger/internal/textx"
)

// A sentence is a run of marked words that is judged as one.
type sentence []word

// parse reads the start of a text as one sentence.
func parse(text string) sentence { return marked(tokenize(textx.Head(text, 4*maxText))) }

// sentencesOf splits a text, and cuts a run of words that is too long for a candidate.
func sentencesOf(text string) (all []sentence) {
	words, start := tokenize(text), 0
	for i, w := range words {
		if i+1 == len(words) || i-start == maxText || endsSentence(w, words[i+1]) {
			all = append(all, marked(words[start:i+1]).split()...)
			start = i + 1
		}
	}
	return all
}

// endsSentence lets a line that was wrapped after a comma go on.
func endsSentence(w, next word) bool {
	return w.isStop() && !next.isStop() || next.startsLine() && w.key != ","
}

// split parts a sentence at a clause that does something else: "fix the typo and from now on sign commits".
func (s sentence) split() []sentence {
	for i := 1; i < len(s); i++ {
		isJoint := s[i-1].key == "," || s[i].has(filler|request|remember) && !s[i-1].has(leadIn)
		// In "Can you ask Ana, since she owns billing?", the mark belongs to the request.
		explainsRequest := isJoint && s[i].has(reason) && s[:i].has(request)
		if explainsRequest && s[len(s)-1].key == "?" {
			s[len(s)-1].key = "."
			return []sentence{s[:i], s[i:]}
		}
		if isJoint && changesSubject(s[:i], s[i:]) {
			return append([]sentence{s[:i]}, s[i:].split()...)
		}
	}
	return []sentence{s}
}

func changesSubject(left, right sentence) bool {
	if left.has(retract) {
		return !right.opens(detail) // "never mind, I found it" is one remark
	}
	isComplete := left.contentCount() > 0 && !left.has(question|hedge) && !left.opens(occasion)
	return right.opens(retract|reaction) || isComplete && right.opens(remember|remind|future|request) && right.contentCount() > 0
}

// under returns the sentence as if it opened with a remark such as "For now,": a word
// with no text carries the markers that the sentence inherits.
func (s sentence) under(m marker) sentence {
	return slices.Concat(sentence{{key: ",", markers: m}}, s)
}

// says is has for the sentence's own words.
func (s sentence) says(anyOf marker) bool {
	return slices.ContainsFunc(s, func(w word) bool { return w.text != "" && w.has(anyOf) })
}

func (s sentence) String() string {
	var text strings.Builder
	for _, w := range s {
		text.WriteString(w.space + w.text)
	}
	return text.String()
}

func (s sentence) markers() (all marker) {
	for _, w := range s {
		all |= w.markers
	}
	return all
}

// find returns the position of the first word that matches, or the number of words.
func (s sentence) find(matches func(word) bool) int {
	if i := slices.IndexFunc(s, matches); i >= 0 {
		return i
	}
	return len(s)
}

func (s sentence) count(matches func(word) bool) (n int) {
	for _, w := range s {
		if matches(w) {
			n++
		}
	}
	return n
}

func (s sentence) contentCount() int     { return s.count(word.isContent) }
func (s sentence) has(anyOf marker) bool { return s.markers().has(anyOf) }
func (s sentence) hasQuotation() bool    { return slices.ContainsFunc(s, word.isQuotation) }
func (s sentence) isHeading() bool       { return s[len(s)-1].key == ":" }

func (s sentence) index(anyOf marker) int { return s.find(func(w word) bool { return w.has(anyOf) }) }

// body returns the sentence without its lead-in.
func (s sentence) body() sentence {
	return s[s.find(func(w word) bool { return !w.isPause() && !w.has(leadIn) }):]
}

// opens reports whether the lead-in, or the word after it, has one of some markers.
func (s sentence) opens(anyOf marker) bool { return s[:min(len(s)-len(s.body())+1, len(s))].has(anyOf) }

// isContrast reports whether a second clause rules something out: "tabs, not spaces".
func (s sentence) isContrast() bool { return s.afterComma().opens(negation) }

// firstClause returns the body up to its first pause, and afterComma the rest.
func (s sentence) firstClause() sentence { return s.body()[:s.body().find(word.isPause)] }
func (s sentence) afterComma() sentence  { return s.body()[len(s.firstClause()):] }

// wording returns the sentence as a memory: without filler or the request to remember it.
func (s sentence) wording() string {
	isPadding := func(w word) bool { return w.isPause() || w.has(filler|objection|remember|remind|request) }
	s = s[s.find(func(w word) bool { return !isPadding(w) }):]
	// Only a whole clause is cut from the end: "say yes" ends with no filler.
	for i := len(s) - 1; i > 0 && isPadding(s[i]); i-- {
		if s[i].isPause() {
			s = s[:i]
		}
	}
	text := strings.Join(strings.Fields(s.String()), " ")
	if len(s) > 0 && s[0].has(^setup) { // an unknown word may be a name, such as pnpm
		r, size := utf8.DecodeRuneInString(text)
		text = string(unicode.ToUpper(r)) + text[size:]
	}
	if isUnspaced(text) {
		return text + "。"
	}
	return text + "."
}
