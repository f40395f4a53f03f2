package statement

import "github.com/hookledger/hookledger/internal/textx"

// maxOrder is the most words with content that a plain order has.
const maxOrder = 8

// asksToLast reports whether the person said in so many words that a sentence is to last.
func (s sentence) asksToLast() bool {
	if !s.has(remember | future) {
		return false
	}
	isVague := s.firstClause().has(pointer) && s.contentCount() < 3
	isRemarkOnTurn := s.has(remember) && !s.says(remember) && (s.has(detail) || s.opens(pointer)) // "That worked. Remember that."
	// Late in a long order, "from now on" may belong to another clause.
	isHabit := s.opens(future) || s.has(future) && s.isOrder() && s.contentCount() <= maxOrder
	isRequirement := s.opens(passing) || s.opens(definite|detail) && s.has(duty|detail) // "from now on the form should…"
	return !isVague && !isRemarkOnTurn && (s.has(remember) || isHabit && !isRequirement)
}

// pointsBack reports whether a sentence asks to remember what it does not state: "remember that flag".
func (s sentence) pointsBack() bool {
	stated := s.count(func(w word) bool { return !w.isPause() && !w.has(leadIn) })
	return s.says(remember) && (stated <= 1 || s.contentCount() == 0)
}

// isRule reports whether a sentence would be a standing rule if it were the whole prompt.
func (s sentence) isRule() bool {
	clause := s.firstClause()
	isGeneral := !clause.has(definite)
	adverb := clause.index(always)
	followsSubject := adverb < len(clause)-1 && clause[:adverb].contentCount() > 1 && !s.has(occasion) // "push messages never arrive"
	switch {
	case s.has(bound), !s.isAsserted():
		return false
	case s.asksToLast():
		return true
	case s.hasQuotation(), clause.has(pointer | detail):
		return false
	case clause.has(duty) && clause.has(always) && s.opens(command|style|setup|team):
		return true
	case s.opens(remind):
		return s.has(always|using|style|practice|liking|here|occasion|self) || s.has(copula) && !s.isOrder()
	case s.isOrder() && s.has(always|everywhere) && !followsSubject:
		// "Always sort the list by date" is about the product, and "always run the tests" about the work.
		return isGeneral || s.has(verb|using|style|here)
	case s.isOrder():
		isConvention := s.has(here|style) && s.has(using|denial) && s.contentCount() <= maxOrder
		return isConvention && isGeneral && !s.has(objection|dropped)
	case s.opens(practice):
		isHabit := s.has(always) && s.has(verb) // and not "we always get a timeout"
		return isHabit || isGeneral && (s.has(using|changed|here) || s.isContrast())
	case s.opens(liking):
		return isGeneral && clause.contentCount() >= 2 && !s.has(task)
	}
	return false
}

// supportsRule reports whether a sentence may stand beside a bare rule, as its reason or
// as filler. An order or a question shows that the rule may be part of a task.
func (s sentence) supportsRule() bool {
	if s.contentCount() == 0 || s.isRetraction() {
		return !s.isQuestion()
	}
	isReason := (s.has(copula|reason) || s.opens(pointer)) && !s.isOrder() && !s.opens(task)
	return isReason && s.isAsserted() && !s.has(bound|detail|wish|duty) && !s.isHeading()
}

// notImperative tells "never pushed" and "always fails" from "never push".
var notImperative = textx.LazyRegexp(`(ed|ing|[^su]s)$`)

// isOrder reports whether a sentence, or its clause after a condition, is an imperative
// of the kind that rules are.
func (s sentence) isOrder() bool {
	body := s.body()
	switch {
	case body.opens(task):
		return false
	case s.has(finalVerb), body.opens(verb):
		return true
	case body.opens(occasion | preposition | scoping):
		return s.afterComma().isOrder()
	}
	i := body.find(func(w word) bool { return !w.has(always|prohibition|command|filler) && !w.isPause() })
	if i == 0 || i == len(body) {
		return false
	}
	w := body[i]
	mayBeVerb := (body[:i].has(command) || isUnspaced(w.text)) && !notImperative().MatchString(w.key)
	return w.has(verb|using|style) || mayBeVerb && w.isContent() && !w.has(detail)
}
