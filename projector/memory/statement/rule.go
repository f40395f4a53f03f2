package statement

import "github.com/hookledger/hookledger/internal/textx"

// asksToLast reports whether the person said in so many words that a sentence is to last.
func (s *sentence) asksToLast() bool {
	isRemarkOnTurn := s.inherited.has(remember) && (s.has(trouble) || s.opens(pointer)) // "That worked. Remember that."
	if s.has(pointer) && s.contentCount() < 3 || isRemarkOnTurn {
		return false
	}
	isHabit := s.isOrder() || s.has(practice|liking|wish)
	return s.has(remember) || s.has(future) && (isHabit || s.opens(future) && !s.has(feature))
}

// dangles reports whether a sentence points at something before it has named anything: "never edit it".
func (s *sentence) dangles() bool {
	return s.has(pointer) && s.slice(0, s.index(pointer)).contentCount() < 3
}

// isRule reports whether a sentence would be a standing rule if it were the whole prompt.
func (s *sentence) isRule() bool {
	clause := s.firstClause()
	isSpecific := clause.has(definite)
	switch {
	case s.has(bound), !s.isAsserted():
		return false
	case s.asksToLast():
		return true
	case s.has(feature), s.hasQuotation(), clause.dangles(), clause.has(trouble):
		return false
	case s.opens(remind):
		return s.has(always|using|style|practice|liking|here|occasion) || s.has(copula) && !s.isOrder()
	case s.isOrder() && s.has(always|everywhere):
		// "Always sort the list by date" is about the product, and "always run the tests" about the work.
		return !isSpecific || s.has(verb|using|style|here)
	case s.isOrder():
		isConvention := s.has(here|style) && s.has(using|denial)
		return isConvention && !isSpecific && !s.has(objection|reproach)
	case s.opens(practice):
		isHabit := s.has(always) && s.has(verb) // and not "we always get a timeout"
		rulesOutRival := s.afterComma().opens(negation) && s.afterComma().contentCount() <= 2
		isChoice := s.has(using|changed) || rulesOutRival
		return isHabit || s.has(here|everywhere|style) || isChoice && !isSpecific
	case s.opens(liking):
		return s.has(always|everywhere|style) || !isSpecific && clause.contentCount() >= 2
	}
	return s.has(duty) && s.has(always) && !s.opens(definite|task|self)
}

// supportsRule reports whether a sentence may stand beside a bare rule, as its reason or
// as filler. An order or a question shows that the rule may be part of a task.
func (s *sentence) supportsRule() bool {
	isTag := s.words[0].text[0] == '[' && s.contentCount() <= 2 // "[Image #1]"
	if s.contentCount() == 0 || isTag || s.isRetraction() {
		return !s.isQuestion()
	}
	isReason := (s.has(copula|reproach) || s.opens(pointer)) && !s.isOrder() && !s.opens(task)
	return isReason && s.isAsserted() && !s.has(bound|feature|wish|duty) && !s.isHeading()
}

// notImperative tells "never pushed" and "always fails" from "never push".
var notImperative = textx.LazyRegexp(`(ed|ing|[^su]s)$`)

// isOrder reports whether a sentence, or its clause after a condition, is an imperative
// of the kind that rules are.
func (s *sentence) isOrder() bool {
	body := s.body()
	switch {
	case len(body.words) == 0, body.opens(practice | liking), body.opens(task) && !s.has(future):
		return false
	case s.has(finalVerb), body.opens(verb):
		return true
	case body.opens(occasion | preposition | scoping):
		rest := s.afterComma()
		return rest.isOrder() || rest.opens(task) && s.has(always)
	}
	i := body.find(func(w word) bool { return !w.has(always|prohibition|filler) && !w.isPause() })
	if i == 0 || i == len(body.words) {
		return false
	}
	w := body.words[i]
	mayBeVerb := (body.slice(0, i).has(command) || w.isUnspaced()) && !notImperative().MatchString(w.key)
	return w.has(verb|using|style) || mayBeVerb && w.isContent() && !w.has(trouble)
}
