package statement

import (
	"slices"
	"strings"
)

// asksToLast reports whether the person said in so many words that a sentence is to last.
func (s *sentence) asksToLast() bool {
	switch {
	case s.opens(pointer) && s.contentCount() < 3, s.has(pointer) && s.contentCount() < 2:
		return false // it does not stand by itself
	case s.has(remember) && s.has(remind): // "remember the plan" states nothing
		return s.has(copula, duty, always, negation, using)
	case s.has(remember):
		return true
	case s.has(future):
		isProductChange := s.has(feature) && !s.isOrder() && !s.opens(practice)
		return s.index(purpose) >= s.index(future) && !isProductChange
	case s.has(nextTime), s.has(remind) && s.has(always):
		then := s.afterComma() // "whenever you change the schema, add a migration"
		isHabit := s.isOrder() || s.opens(liking, practice) || s.opens(nextTime) && (then.isOrder() || then.opens(task))
		return isHabit && !s.has(feature) && s.index(purpose) >= s.index(nextTime, remind)
	}
	return false
}

// isRule reports whether a sentence would be a standing rule if it were the whole prompt.
func (s *sentence) isRule() bool {
	hasSign := s.has(remember, remind, future, nextTime, always, practice, liking, here, everywhere, style)
	if !hasSign || s.has(bound) || !s.isAsserted() {
		return false
	}
	main := s.mainClause()
	specific := main.has(definite, pointer)
	switch {
	case s.asksToLast():
		return true
	case s.has(feature), s.hasQuotation(), main.dangles():
		return false
	case s.opens(remind):
		isFact := !s.isOrder() && !s.opens(task) && s.has(copula, duty)
		return !s.has(pointer) && (isFact || s.has(occasion, using, style, practice, here))
	case s.isOrder():
		return s.has(always, everywhere) || s.has(here, style) && !specific && !s.opens(objection)
	case s.opens(practice):
		isHabit := s.has(always, here, everywhere) || s.has(using, changed) && !main.slice(0, min(4, len(main.words))).has(definite)
		return isHabit && !main.has(trouble, pointer)
	case s.opens(liking):
		return !specific && (s.has(style, using, always, everywhere) || s.contentCount() >= 2)
	case s.has(duty):
		return s.has(always, style) && !s.opens(definite, pointer, task, self) && !s.has(trouble, wish)
	}
	return s.has(always) && s.has(style) && !specific && !s.has(trouble, reproach)
}

// dangles reports whether a sentence points at something before it has named anything: "never edit it".
func (s *sentence) dangles() bool {
	return s.has(pointer) && s.slice(0, s.index(pointer)).contentCount() < 2
}

// mainClause returns a sentence without the reason or remark that follows it.
func (s *sentence) mainClause() *sentence {
	from, conditional := s.head(), s.opens(occasion)
	for i := from; i < len(s.words); i++ {
		if s.words[i].isPause() && !conditional || s.words[i].markers.has(purpose) {
			return s.slice(from, i)
		}
	}
	return s.slice(from, len(s.words))
}

// supportsRule reports whether a sentence may stand beside a bare rule, as its reason or
// as filler. An order or a question shows that the rule may be part of a task.
func (s *sentence) supportsRule() bool {
	isTag := s.contentCount() <= 2 && s.words[0].first() == '[' // such as "[Image #1]"
	if s.contentCount() == 0 || isTag || s.isRetraction() {
		return !s.isQuestion() && !s.has(task)
	}
	isShortContrast := s.has(negation, prohibition) && s.contentCount() <= 2 && !s.has(definite)
	isReason := (s.has(copula, reproach, purpose) || s.opens(pointer)) && !s.isOrder() && !s.has(wish, duty)
	return s.isAsserted() && !s.has(bound, feature) && !s.opens(task) && !s.isHeading() && (isReason || isShortContrast)
}

func (s *sentence) hasQuotation() bool {
	return slices.ContainsFunc(s.words, func(w word) bool { return w.isQuotation() })
}

// minScore is the least score of a suggestion.
const minScore = 30

// weights say how much a marker tells about whether its sentence lasts.
var weights = [markerCount]int{
	remember: 60, future: 50, everywhere: 45, liking: 50, practice: 40, decision: 40, self: 35, remind: 35, reproach: 35,
	aside: 30, here: 30, style: 20, nextTime: 20, always: 20, wish: 22, duty: 17, changed: 15, dropped: 15, prohibition: 20,
	generic: 12, using: 10, occasion: 8, negation: 6, nowadays: 5,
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
	if !s.isOrder() {
		markers &^= 1 << prohibition
	}
	for m, weight := range weights {
		if markers.has(marker(m)) {
			score += weight
		}
	}
	switch {
	case s.isRule():
		score += 25
	case s.opens(task):
		score -= 15
	case p.size <= maxShortPrompt && p.complete && s.givesValue():
		score += 30
	case p.size <= maxShortPrompt && s.isOrder() && s.has(occasion, generic, style):
		score += 12
	}
	// Lasting things are said more often in a paragraph than in a line.
	if p.size >= 120 && s.has(wish, duty, prohibition) {
		score += 5
	}
	isVague := s.contentCount() < 2 && !s.has(style, using, always, self, decision)
	if p.formal || isVague {
		score -= 15
	}
	return min(max(score, 1), 99)
}

// givesValue reports whether a sentence says what or where something is: "CI runs on port 80".
func (s *sentence) givesValue() bool {
	link := s.index(copula, changed, using, duty)
	isName := func(w word) bool { return w.isContent() && w.isName() }
	hasValue := slices.ContainsFunc(s.words[link:], isName) || link < len(s.words) && s.has(using, always)
	isSpaced := !strings.ContainsFunc(s.String(), isUnspaced) // elsewhere any foreign word looks like a name
	hasSubject := s.slice(0, link).contentCount() > 0 && link-s.head() <= 6
	return hasValue && isSpaced && hasSubject && !s.isOrder() && !s.mainClause().has(trouble, pointer, occasion, wish)
}
