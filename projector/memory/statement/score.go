package statement

import "slices"

const (
	minScore     = 45 // of a suggestion
	maxStatement = 10 // words with content in one that stands alone
)

// weights say how much a marker tells about whether its sentence lasts. Markers that share
// a row count once. The numbers are fitted to labelled real prompts.
var weights = map[marker]int{
	remember | remind | future | always | everywhere | practice | liking | decision | background: 60,

	wish | style | here: 55,
	using:               25,
	duty | prohibition:  20,
	reason:              15,
	setup:               15,
	self | team:         15,
	copula:              10,
	task | passing:      -5,
	detail:              -50,
}

// score estimates, from 1 to 99, how likely a sentence is to last.
func (p *Prompt) score(s sentence) int {
	score, markers := min(s.contentCount(), 15), s.markers()
	for signs, weight := range weights {
		if markers.has(signs) {
			score += weight
		}
	}
	// People seldom send a statement by itself, unless it is for the agent to keep in mind.
	isAlone := p.short && len(p.sentences) <= 2
	isMarked := s.opens(practice|liking|decision|remind|future|changed) || s.has(team) && s.has(changed|background)
	isHabit := s.isOrder() && s.has(always)
	standsAlone := isAlone && (isMarked || isHabit || s.givesValue())
	if s.isRule() || standsAlone {
		score = max(score, minScore)
	}
	return min(max(score, 1), 99)
}

// givesValue reports whether a sentence gives something a name or number, or tells of a change to one.
func (s sentence) givesValue() bool {
	if s.isOrder() || s.firstClause().has(detail|task) || s.contentCount() > maxStatement {
		return false
	}
	link := s.index(copula | using | duty | background | changed | dropped)
	if link == len(s) && s.opens(team|definite) { // "we compile with Clang"
		link = s.index(preposition)
	}
	hasSubject := s[:link].contentCount() > 0 && !s[:link].has(self|denial|pointer)
	hasValue := s.has(using) || slices.ContainsFunc(s[link:], word.isName)
	return hasValue && (hasSubject || s.has(changed|dropped))
}
