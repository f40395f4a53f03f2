package statement

import (
	"slices"
	"strings"
)

// minScore is the least score of a suggestion.
const minScore = 30

// weights say how much a marker tells about whether its sentence lasts. A strong sign is
// enough by itself, and weaker ones take two or three.
var weights = map[marker]int{
	remember | future | everywhere:            55,
	liking | practice | decision | background: 45,
	remind:                   35,
	wish:                     20,
	here | setup:             20,
	always | reproach:        15,
	duty | changed | dropped: 15,
	using:                    15,
	style:                    15,
	denial:                   10,
	self | reason:            5,
	pointer:                  -5,
	trouble:                  -10,
	feature:                  -30,
}

// score estimates, from 1 to 99, how likely a sentence is to last.
func (p *Prompt) score(s *sentence) (score int) {
	markers := s.markers()
	for signs, weight := range weights {
		if markers.has(signs) {
			score += weight
		}
	}
	if p.medium && !p.formal {
		score += 5
	}
	isAlone := p.short && len(p.sentences) <= 2
	isShortOrder := s.isOrder() && s.has(using|occasion|style|prohibition) && s.contentCount() <= 5
	mayBeRule := (isShortOrder || s.opens(always) && !s.has(trouble)) && !s.has(pointer|feature)
	switch {
	case s.isRule(), s.isOrder() && s.has(always):
		score = max(score+25, minScore)
	case isAlone && (mayBeRule || s.givesValue()):
		score = max(score+10, minScore)
	case s.givesValue(), s.isOrder() && s.has(prohibition):
		score += 10
	case s.opens(task):
		score -= 15
	}
	return min(max(score, 1), 99)
}

// givesValue reports whether a sentence says what or where something is: "CI runs on port 80".
func (s *sentence) givesValue() bool {
	const maxSubject = 7 // words
	clause := s.firstClause()
	link := clause.index(copula | changed | using | duty | nowadays)
	hasSubject := link < min(maxSubject, len(clause.words)) && clause.slice(0, link).contentCount() > 0
	isName := func(w word) bool {
		return strings.ContainsAny(w.text, "0123456789/_.`=") || w.text != strings.ToLower(w.text)
	}
	setsPolicy := clause.has(using|changed|always) || clause.has(duty) && clause.has(denial|style|occasion)
	hasValue := setsPolicy || slices.ContainsFunc(filter(clause.words[link:], word.isContent), isName)
	return hasSubject && hasValue && !s.isOrder() && !s.opens(task) && !clause.has(trouble|pointer|feature)
}
