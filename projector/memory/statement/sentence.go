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
	words    []word
	text     string // that the words' positions refer to
	language *language
	// inherited are the markers of its heading, or of a remark on it such as "Remember that."
	inherited markerSet
	before    string // the space that parts it from the previous sentence
}

// parse reads the start of a text as one sentence, in the language that explains most of its words.
func parse(text string) *sentence {
	text = textx.Head(text, 4*maxText)
	return newSentence(text, tokenize(text))
}

func newSentence(text string, words []word) *sentence {
	if len(words) > 0 {
		words[0].isFirst = true
	}
	s := &sentence{text: text, words: words, language: loadLexicon().mark(words)}
	namesBranch := slices.ContainsFunc(words, func(w word) bool { return w.isTopicBranch() })
	if namesBranch && !s.has(style) { // "name branches like fix/login" is a convention
		s.inherited |= 1 << bound
	}
	return s
}

// maxSentenceWords bounds the work on text that has no stops.
const maxSentenceWords = maxText

func splitSentences(text string) (all []*sentence) {
	words := tokenize(text)
	from, previousEnd := 0, 0
	for i := range words {
		// A line that was wrapped after a comma goes on.
		wrapped := words[i].key == "\n" && i > 0 && words[i-1].key == ","
		stopFollows := i+1 < len(words) && words[i+1].isStop() && words[i+1].key != "\n"
		ends := words[i].isStop() && !wrapped && !stopFollows && !isAbbreviation(words[:i])
		if !ends && i+1 < len(words) {
			continue
		}
		body := words[from : i+1]
		from = i + 1
		for len(body) > 0 && body[len(body)-1].key == "\n" {
			body = body[:len(body)-1]
		}
		if len(body) == 0 {
			continue
		}
		parts := newSentence(text, body[:min(len(body), maxSentenceWords)]).split()
		parts[0].before = text[previousEnd:body[0].start]
		previousEnd = body[len(body)-1].end()
		all = append(all, parts...)
	}
	return all
}

func isAbbreviation(before []word) bool {
	return len(before) > 0 && slices.Contains([]string{"e.g", "i.e", "vs", "z.b"}, before[len(before)-1].key)
}

// split parts a sentence that does two things, such as a rule and a request.
func (s *sentence) split() []*sentence {
	for i := 1; i < len(s.words); i++ {
		w, previous := &s.words[i], &s.words[i-1]
		isJoint := previous.key == "," || w.starts.has(conjunction, request)
		if !isJoint {
			continue
		}
		left, right := s.slice(0, i), s.slice(i, len(s.words))
		if right.changesSubject(left) {
			right.before = s.text[previous.end():w.start]
			return append([]*sentence{left}, right.split()...)
		}
	}
	return []*sentence{s}
}

func (s *sentence) changesSubject(left *sentence) bool {
	switch {
	case left.isBareRetraction(), s.opens(retract) && left.contentCount() > 0:
		return true
	case left.contentCount() == 0 || s.contentCount() == 0 && !s.opens(reaction, task):
		return false
	case s.opens(remember, remind, future, aside), s.opens(purpose) && left.has(request):
		return true
	case left.has(question, request, hedge), left.opens(occasion):
		return false
	case s.opens(question, request, reaction):
		return true
	}
	return s.opens(task) && left.has(practice, liking, decision, self, remember) && !left.has(always, occasion)
}

func (s *sentence) slice(from, to int) *sentence {
	return &sentence{words: s.words[from:to], text: s.text, language: s.language, inherited: s.inherited}
}

func (s *sentence) String() string {
	if len(s.words) == 0 {
		return ""
	}
	return s.text[s.words[0].start:s.words[len(s.words)-1].end()]
}

func (s *sentence) markers() markerSet {
	all := s.inherited
	for i := range s.words {
		all |= s.words[i].markers
	}
	return all
}

func (s *sentence) has(anyOf ...marker) bool { return s.markers().has(anyOf...) }

// index returns the position of the first word with one of some markers, or the number of words.
func (s *sentence) index(anyOf ...marker) int {
	for i := range s.words {
		if s.words[i].markers.has(anyOf...) {
			return i
		}
	}
	return len(s.words)
}

// head returns the position of the first word after the lead-in, or the number of words.
func (s *sentence) head() int {
	for i := range s.words {
		if !s.words[i].isLeadIn() {
			return i
		}
	}
	return len(s.words)
}

// opens reports whether the lead-in, or the word after it, has one of some markers.
func (s *sentence) opens(anyOf ...marker) bool {
	return s.index(anyOf...) <= min(s.head(), len(s.words)-1)
}

func (s *sentence) contentCount() (count int) {
	for i := range s.words {
		if s.words[i].isContent() {
			count++
		}
	}
	return count
}

func (s *sentence) isHeading() bool {
	return len(s.words) > 0 && s.words[len(s.words)-1].key == ":"
}

// isOrder reports whether the sentence, or its clause after a condition, is an
// imperative of the kind that rules are.
func (s *sentence) isOrder() bool {
	i := s.head()
	switch {
	case i == len(s.words):
		return false
	case s.language.orderAtEnd:
		return s.has(verb, prohibition)
	case s.words[i].markers.has(task) && !s.has(always, future, nextTime), s.words[i].markers.has(practice, liking):
		return false
	case s.words[i].markers.has(always, prohibition):
		return s.startsWithImperative(i + 1)
	case s.words[i].markers.has(verb):
		return true
	case s.words[i].markers.has(occasion, preposition, scoping):
		return s.afterComma().isOrder()
	}
	return false
}

// afterComma returns what follows the first clause.
func (s *sentence) afterComma() *sentence {
	i := s.head()
	for i < len(s.words) && s.words[i].key != "," {
		i++
	}
	return s.slice(i, len(s.words))
}

// startsWithImperative tells "never push" from "never pushed" and "always the same".
func (s *sentence) startsWithImperative(i int) bool {
	for i < len(s.words) && (s.words[i].markers.has(always, prohibition, filler) || s.words[i].key == ",") {
		i++
	}
	if i == len(s.words) {
		return false
	}
	w := &s.words[i]
	isInflected := slices.ContainsFunc(strings.Fields(s.language.endings), func(ending string) bool { return strings.HasSuffix(w.key, ending) })
	isListed := w.markers.has(verb, task, using, prohibition) || s.words[i-1].markers.has(verb)
	isBannedStyle := w.markers.has(style) && !s.has(dropped) // "no semicolons"
	verbComesLater := w.markers.has(preposition, definite) && s.words[len(s.words)-1].markers.has(verb)
	return isListed || isBannedStyle || verbComesLater || w.isContent() && !isInflected && !w.markers.has(trouble)
}

// wording returns the sentence as a memory: without filler or the request to remember it.
func (s *sentence) wording() string {
	isPadding := func(w *word) bool {
		return w.isPause() || w.key == "¡" || w.markers.has(filler, conjunction, objection, aside, remember, remind, request)
	}
	from, to := 0, len(s.words)
	for from < to && isPadding(&s.words[from]) {
		from++
	}
	// Only a whole clause is cut from the end: "say yes" ends with no filler.
	for i := to - 1; i > from && isPadding(&s.words[i]); i-- {
		if s.words[i].isPause() {
			to = i
		}
	}
	text := strings.Join(strings.Fields(s.slice(from, to).String()), " ")
	if text == "" {
		return ""
	}
	if s.words[from].markers != 0 { // an unknown word may be a name, such as pnpm
		r, size := utf8.DecodeRuneInString(text)
		text = string(unicode.ToUpper(r)) + text[size:]
	}
	if strings.ContainsFunc(text, isUnspaced) {
		return text + "。"
	}
	return text + "."
}
