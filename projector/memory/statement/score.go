package statement

import (
	"slices"
	"strings"
)

const (
	minScore       = 45 // of a suggestion
	minUsualPrompt = 60 // bytes; shorter prompts are mostly orders and chatter
)

// weights say how much a marker tells about whether its sentence lasts. They, and the other
// numbers here, are rounded from a logistic regression on labelled real prompts.
var weights = map[marker]int{
	remember | future | everywhere | always | background: 55,
	practice | liking | decision | principle | remind:    40,
	wish:           35,
	style | here:   30,
	using:          25,
	reason:         20,
	duty:           20,
	prohibition:    20,
	setup:          15,
	copula:         10,
	occasion:       -10,
	task | passing: -15,
	detail:         -30,
}

// baseScore is what a prompt as a whole adds to the score of each sentence. Lasting things are mostly
// said by someone who talks of themselves or their team, at some length, and with nothing pasted.
func baseScore(text string, all sentence) (score int) {
	if all.has(self | team) {
		score += 15
	}
	if len(text) < minUsualPrompt {
		score -= 20
	}
	if len(text) > maxUsualPrompt || strings.Contains(text, gap) {
		score -= 35
	}
	return score
}

// score estimates, from 1 to 99, how likely a sentence is to last.
func (p *Prompt) score(s sentence) int {
	score, markers := p.baseScore+min(s.contentCount(), 15), s.markers()
	for signs, weight := range weights {
		if markers.has(signs) {
			score += weight
		}
	}
	// People seldom send a statement by itself, unless it is for the agent to keep in mind.
	isAlone := p.short && len(p.sentences) <= 2
	switch {
	case s.isRule(), isAlone && s.isCorrection():
		score = max(score+30, minScore)
	case isAlone && s.mayStandAlone():
		score = max(score, minScore)
	}
	return min(max(score, 1), 99)
}

// mayStandAlone reports whether a sentence is a short order, tells of a change, or gives something a name or number.
func (s sentence) mayStandAlone() bool {
	const maxBareOrder, maxStatement = 4, 10 // words with content
	isMarked := s.opens(practice|liking|remind|background|changed) || s.has(future|decision)
	switch {
	case isMarked, s.isOrder() && s.has(always):
		return true
	case s.firstClause().has(detail | task), s.opens(pointer), s.contentCount() > maxStatement:
		return false
	case s.isOrder():
		return s.has(style) || s.has(using|occasion|prohibition) && s.contentCount() <= maxBareOrder
	}
	link := s.index(copula | using | duty | background)
	hasSubject := s[:link].contentCount() > 0 && !s[:link].has(self|denial|pointer)
	tellsOfChange := s.has(changed|dropped) || s[len(s)/2:].has(nowadays) // an opening "now" starts the next task
	namesValue := hasSubject && (s.has(using|background) || slices.ContainsFunc(s[link:], word.isName))
	hasName := slices.ContainsFunc(s[min(2, len(s)):], word.isName) // any first word may have a capital
	return namesValue || tellsOfChange && hasName
}
