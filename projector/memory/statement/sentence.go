package statement

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hookledger/hookledger/internal/textx"
)

// A sentence is a run of marked words that is judged as one.
type sentence struct {
	words     []word
	text      string // that the words' positions refer to
	before    string // the space that parts it from the previous sentence
	inherited marker // from its heading, or from a remark on it such as "Remember that."
}

// parse reads the start of a text as one sentence.
func parse(text string) *sentence {
	text = textx.Head(text, 4*maxText)
	return &sentence{text: text, words: marked(tokenize(text))}
}

// sentencesOf splits a text. A line that was wrapped after a comma goes on.
func sentencesOf(text string) (all []*sentence) {
	words := tokenize(text)
	for previousEnd := 0; len(words) > 0; {
		n := 1
		for n < len(words) && !endsSentence(words, n) {
			n++
		}
		s := &sentence{text: text, before: text[previousEnd:words[0].start], words: marked(words[:min(n, maxText)])}
		if !s.has(style) && slices.ContainsFunc(s.words, word.isTopicBranch) { // "name branches like fix/login" is a convention
			s.inherited = bound
		}
		if words[0].key != "\n" {
			all, previousEnd = append(all, s.split()...), words[n-1].end()
		}
		words = words[n:]
	}
	return all
}

// endsSentence reports whether a sentence ends before words[i].
func endsSentence(words []word, i int) bool {
	isAbbreviation := i > 1 && slices.Contains([]string{"e.g", "i.e", "vs", "z.b"}, words[i-2].key)
	if words[i].key == "\n" {
		return words[i-1].key != ","
	}
	return words[0].key == "\n" || words[i-1].isStop() && !words[i].isStop() && !isAbbreviation && words[i-1].key != "\n"
}

// split parts a sentence that does two things, such as a rule and a request.
func (s *sentence) split() []*sentence {
	for i := 1; i < len(s.words); i++ {
		w, previous := s.words[i], s.words[i-1]
		isJoint := previous.key == "," || w.has(filler|request) && !previous.has(leadIn)
		if isJoint && changesSubject(s.slice(0, i), s.slice(i, len(s.words))) {
			right := s.slice(i, len(s.words))
			right.inherited |= w.markers & reason
			right.before = s.text[previous.end():w.start]
			return append([]*sentence{s.slice(0, i)}, right.split()...)
		}
	}
	return []*sentence{s}
}

func changesSubject(left, right *sentence) bool {
	switch {
	case left.contentCount() == 0:
		return left.has(retract) && !right.opens(self)
	case right.opens(retract | reaction):
		return true
	case right.contentCount() == 0, left.has(question | hedge), left.opens(occasion):
		return false
	}
	if right.opens(reason) {
		return left.has(request)
	}
	statesSomething := left.has(practice|liking|decision|background|remember) && !left.has(always)
	return right.opens(remember|remind|future|question|request) || right.opens(task) && statesSomething
}

func (s *sentence) slice(from, to int) *sentence {
	return &sentence{words: s.words[from:to], text: s.text, before: s.before, inherited: s.inherited}
}

func (s *sentence) String() string {
	if len(s.words) == 0 {
		return ""
	}
	return s.text[s.words[0].start:s.words[len(s.words)-1].end()]
}

func (s *sentence) markers() marker {
	all := s.inherited
	for _, w := range s.words {
		all |= w.markers
	}
	return all
}

func (s *sentence) has(anyOf marker) bool { return s.markers().has(anyOf) }

// find returns the position of the first word that matches, or the number of words.
func (s *sentence) find(matches func(word) bool) int {
	if i := slices.IndexFunc(s.words, matches); i >= 0 {
		return i
	}
	return len(s.words)
}

func (s *sentence) index(anyOf marker) int { return s.find(func(w word) bool { return w.has(anyOf) }) }

// body returns the sentence without its lead-in.
func (s *sentence) body() *sentence { return s.slice(s.bodyStart(), len(s.words)) }

func (s *sentence) bodyStart() int {
	return s.find(func(w word) bool { return !w.isPause() && !w.has(leadIn) })
}

// opens reports whether the lead-in, or the word after it, has one of some markers.
func (s *sentence) opens(anyOf marker) bool {
	return s.index(anyOf) <= min(s.bodyStart(), len(s.words)-1)
}

// firstClause returns the body up to its first pause, and afterComma the rest.
func (s *sentence) firstClause() *sentence { return s.body().slice(0, s.body().find(word.isPause)) }

func (s *sentence) afterComma() *sentence {
	body := s.body()
	return body.slice(body.find(word.isPause), len(body.words))
}

func (s *sentence) contentCount() (count int) {
	for _, w := range s.words {
		if w.isContent() {
			count++
		}
	}
	return count
}

func (s *sentence) isHeading() bool    { return len(s.words) > 0 && s.words[len(s.words)-1].key == ":" }
func (s *sentence) hasQuotation() bool { return slices.ContainsFunc(s.words, word.isQuotation) }

// wording returns the sentence as a memory: without filler or the request to remember it.
func (s *sentence) wording() string {
	isPadding := func(w word) bool { return w.isPause() || w.has(filler|objection|remember|remind|request) }
	from, to := s.find(func(w word) bool { return !isPadding(w) }), len(s.words)
	// Only a whole clause is cut from the end: "say yes" ends with no filler.
	for i := to - 1; i > from && isPadding(s.words[i]); i-- {
		if s.words[i].isPause() {
			to = i
		}
	}
	text := strings.Join(strings.Fields(s.slice(from, to).String()), " ")
	if from < to && s.words[from].has(^setup) { // an unknown word may be a name, such as pnpm
		r, size := utf8.DecodeRuneInString(text)
		text = string(unicode.ToUpper(r)) + text[size:]
	}
	if strings.ContainsFunc(text, isUnspaced) {
		return text + "。"
	}
	return text + "."
}
