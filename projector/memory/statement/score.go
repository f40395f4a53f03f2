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
	remember | future | everywhere: 50,
	liking | practice | decision:   40,
	remind | background | here:     30,
	always | wish | reproach:       20,
	duty | changed | dropped:       20,
	using:                          15,
	denial:                         10,
	generic | occasion:             10,
	style:                          10,
	self:                           5,
	trouble:                        -15,
	feature:                        -25,
}

// score estimates, from 1 to 99, how likely a sentence is to last.
func (p *Prompt) score(s *sentence) (score int) {
	if s.hasQuotation() || s.has(pointer) && s.contentCount() < 2 {
		return 1
	}
	markers := s.markers()
	for signs, weight := range weights {
		if markers.has(signs) {
			score += weight
		}
	}
	if p.medium {
		score += 5
	}
	isAlone := p.short && len(p.sentences) <= 2
	switch {
	case s.isRule(), s.isOrder() && s.has(always):
		score += 25
	case isAlone && s.givesValue():
		score = max(score, minScore)
	case s.opens(task), s.dangles(), p.formal, s.has(bound):
		score -= 10
	case isAlone && s.isOrder() && s.has(using|occasion|style|prohibition):
		score += 20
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
	hasValue := slices.ContainsFunc(filter(clause.words[link:], word.isContent), isName) || clause.has(using|changed|always|generic|duty)
	return hasSubject && hasValue && !s.isOrder() && !s.opens(task) && !clause.has(trouble|pointer|feature)
}
