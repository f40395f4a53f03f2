package statement

import "github.com/hookledger/hookledger/internal/textx"

// maxOrder is the most words with content that a plain order has.
const maxOrder = 8

// asksToLast reports whether the person said in so many words that a sentence is to last.
func (s sentence) asksToLast() bool {
	isVague := s.firstClause().has(pointer) && s.contentCount() < 3
	isRemarkOnTurn := s.inherits(remember) && (s.has(detail) || s.opens(pointer)) // "That worked. Remember that."
	if isVague || isRemarkOnTurn || s.pointsBack() {
		return false
	}
	// Late in a long order, "from now on" may belong to another clause.
	isHabit := s.isOrder() && (s.opens(future) || s.contentCount() <= maxOrder) || s.opens(always|practice|liking|wish)
	isRequirement := s.opens(passing) || s.opens(definite|detail) && s.has(duty|detail) // "from now on the form should…"
	return s.has(remember) || s.has(future) && (isHabit || s.opens(future) && !isRequirement)
}

// pointsBack reports whether a sentence asks to remember what it does not state: "remember that flag".
func (s sentence) pointsBack() bool {
	stated := s.count(func(w word) bool { return !w.isPause() && !w.has(leadIn) })
	return s.says(remember) && (stated <= 1 || s.contentCount() == 0)
}

// isRule reports whether a sentence would be a standing rule if it were the whole prompt.
func (s sentence) isRule() bool {
	clause := s.firstClause()
	isSpecific := clause.has(definite)
	dangles := clause.has(pointer) && clause[:clause.index(pointer)].contentCount() < 3 // "never edit it"
	switch {
	case s.has(bound), !s.isAsserted():
		return false
	case s.asksToLast():
		return true
	case s.hasQuotation(), dangles, clause.has(detail):
		return false
	case s.opens(remind):
		return s.has(always|using|style|practice|liking|here|occasion|self) || s.has(copula) && !s.isOrder()
	case s.isOrder() && s.has(always|everywhere):
		// "Always sort the list by date" is about the product, and "always run the tests" about the work.
		return !isSpecific || s.has(verb|using|style|here)
	case s.isOrder():
		isConvention := s.has(here|style) && s.has(using|denial) && s.contentCount() <= maxOrder
		return isConvention && !isSpecific && !s.has(objection|dropped)
	case s.opens(practice), s.opens(team) && s.afterComma().opens(always):
		isHabit := s.has(always) && s.has(verb) // and not "we always get a timeout"
		isChoice := s.has(using|changed) || s.afterComma().opens(negation)
		return isHabit || s.has(here|everywhere|style) || isChoice && !isSpecific
	case s.opens(liking):
		return s.has(always|everywhere|style) || !isSpecific && clause.contentCount() >= 2
	}
	return clause.has(duty) && clause.has(always) && s.opens(duty|style|setup|team)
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
		return s.opens(future) || s.has(future) && body.opens(verb)
	case s.has(finalVerb), body.opens(verb):
		return true
	case body.opens(occasion | preposition | scoping):
		rest := s.afterComma()
		return rest.isOrder() || rest.opens(task) && s.has(always|future)
	}
	i := body.find(func(w word) bool { return !w.has(always|prohibition|command|filler) && !w.isPause() })
	if i == 0 || i == len(body) {
		return false
	}
	w := body[i]
	mayBeVerb := (body[:i].has(command) || isUnspaced(w.text)) && !notImperative().MatchString(w.key)
	return w.has(verb|using|style) || mayBeVerb && w.isContent() && !w.has(detail)
}
