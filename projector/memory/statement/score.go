package statement

import (
	"slices"
	"strings"
)

// minScore is the least score of a suggestion.
const minScore = 30

// weights say how much a marker tells about whether its sentence lasts.
var weights = [markerCount]int{
	remember: 60, future: 50, everywhere: 45, liking: 50, practice: 40, decision: 40, self: 35, remind: 35, reproach: 35,
	ruleFile: 45, aside: 30, here: 30, style: 20, nextTime: 20, always: 20, wish: 30, duty: 17, changed: 15, dropped: 15, prohibition: 20,
	generic: 13, using: 10, occasion: 8, negation: 6, nowadays: 5,
	pointer: -12, trouble: -15, bound: -15, feature: -25,
}

// score estimates, from 1 to 99, how likely a sentence is to last.
func (p *Prompt) score(s *sentence) (score int) {
	if s.hasQuotation() || s.has(pointer) && s.contentCount() < 2 {
		return 1
	}
	markers := s.markers()
	if !s.mainClause().has(pointer) {
		markers &^= 1 << pointer
	}
	for m, weight := range weights {
		if markers.has(marker(m)) {
			score += weight
		}
	}
	isLoneBan := len(p.sentences) == 1 && s.has(prohibition) && s.contentCount() > 2
	isChoice := s.opens(using) && !s.has(definite, preposition) || s.has(tongue) // "use uv", "answer in German"
	switch {
	case s.isRule():
		score += 25
	case s.opens(task):
		score -= 15
	case p.size <= maxShortPrompt && p.complete && len(p.sentences) <= 2 && s.givesValue():
		score += 30
	case s.isOrder() && isChoice:
		score += 20
	case p.size <= maxShortPrompt && s.isOrder() && (s.has(always, occasion, generic, style) || isLoneBan):
		score += 12
	}
	if p.formal {
		score -= 15
	}
	return min(max(score, 1), 99)
}

// givesValue reports whether a sentence says what or where something is: "CI runs on port 80".
func (s *sentence) givesValue() bool {
	s = s.slice(s.head(), len(s.words))
	link := s.index(copula, changed, using, duty, nowadays)
	isName := func(w word) bool { return w.isContent() && w.isName() }
	hasValue := slices.ContainsFunc(s.words[link:], isName) || link < len(s.words) && s.has(using, always, changed)
	isSpaced := !strings.ContainsFunc(s.String(), isUnspaced) // elsewhere any foreign word looks like a name
	subject := s.slice(0, link)
	hasSubject := subject.contentCount() > 0 && link <= 6 && len(subject.afterComma().words) == 0
	return hasValue && isSpaced && hasSubject && !s.isOrder() && !s.has(trouble) && !s.mainClause().has(pointer, occasion, wish)
}
