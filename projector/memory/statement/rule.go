package statement

import "slices"

// asksToLast reports whether the person said in so many words that a sentence is to last.
func (s *sentence) asksToLast() bool {
	switch {
	case s.has(pointer) && s.contentCount() < 3:
		return false // it does not stand by itself
	case s.has(remember) && s.has(remind): // "remember the plan" states nothing
		return s.has(copula, duty, always, negation, prohibition, using, speaker, practice, liking) && !s.has(feature)
	case s.has(remember):
		return true
	case s.has(future):
		isProductChange := s.has(feature) && !s.isOrder() && !s.has(practice, using)
		return s.index(purpose) >= s.index(future) && !isProductChange
	case s.has(nextTime), s.has(remind) && s.has(always):
		then := s.afterComma() // "whenever you change the schema, add a migration"
		isHabit := s.isOrder() || s.opens(liking, practice) || s.opens(speaker) && s.has(always) || s.opens(nextTime) && (then.isOrder() || then.opens(task))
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
		isFact := !s.isOrder() && !s.opens(task) && s.has(copula, duty, negation)
		isRoutine := s.has(occasion) && !s.has(speaker) // "before committing", and not "before we finish"
		return !s.has(pointer) && (isFact || isRoutine || s.has(using, style, practice, here))
	case s.isOrder():
		// "Always sort the list by date" is about the product, and "always run the tests" about the work.
		isAboutWork := !specific || s.has(verb, using, style, here)
		return s.has(always, everywhere) && isAboutWork || s.has(here, style) && !specific && !s.opens(objection)
	case s.opens(practice):
		isHabit := s.has(always, here, everywhere) || s.has(using, changed) && !main.slice(0, min(4, len(main.words))).has(definite)
		return isHabit && !main.has(trouble, pointer)
	case s.opens(liking):
		return s.has(style, always, everywhere) && !main.has(pointer) || !specific && (s.has(using) || s.contentCount() >= 2)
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
