package statement

import "slices"

// weighDecision tells a choice that binds the project from one step in a task.
func (c *clause) weighDecision() strength {
	body := c.body()
	at := find(body, 0, deciding)
	if at == len(body) {
		return none
	}
	before, rest := marksOf(body[:at]), body[at+1:]
	if markAt(body, at-1).has(conjunction) || at == 1 && before.has(anaphor) && markAt(rest, 0).has(pause|anaphor) {
		before = we // "talked it over and decided"
	}
	what := marksOf(object(rest))
	if len(rest) > 3 && find(rest, 0, anaphor) < 2 {
		what = 0 // "agreed that ..."
	}
	switch {
	case before.has(negation|must|should|wanting|you|anaphor|deictic|subordinator) && !c.lang.freeOrder, c.all.has(deictic) && (!c.all.has(name) || body[at].has(ask)), what.has(deictic | anaphor):
		return none
	case at > 0 && !before.has(we|me|our|asset|workflow|name) && !c.lang.freeOrder && !c.all.has(name):
		return none // "the compiler decided to"
	case body[at].has(ask) || before.has(me): // "let's use" and "I picked" mostly steer the task in hand
		return max(when(c.quantified() || c.all.has(project), plain),
			when(c.all.has(name) && c.all.has(purpose|retract|asset) && !c.all.has(trouble) || hasTool(rest), implied))
	}
	return when(len(rest) > 0 || at > 1, plain)
}

func hasTool(words []word) bool {
	return slices.ContainsFunc(words, func(w word) bool { return w.has(name) && isTool(w.key) })
}

// weighPersonal judges what the person says of themselves.
func (c *clause) weighPersonal(subject int) verdict {
	v, rest := c.predicate(subject)
	after, what := marksOf(rest), marksOf(object(rest))
	if i := skip(rest, 0, adverb); v.has(copula) && markAt(rest, i).has(liking) {
		v, rest = rest[i].mark, rest[i+1:] // "I am really not a fan of"
	}
	general := c.all.has(habit|recurring|project) || c.quantified() || c.conditioned()
	switch {
	case v.has(liking):
		pointed := what.has(deictic|anaphor) && !after.has(subordinator) || after.has(past) ||
			c.lang == &english && (what.has(definite|our|you) || markAt(rest, 0).has(question)) && !general && !after.has(workflow) && !hasTool(rest)
		return verdict{Preference, when(!pointed && !after.has(deictic) && len(rest) > 0, plain)}
	case v.has(wanting):
		kind := isKind(object(rest)) && !marksOf(rest).has(task|definite) || len(rest) > 0 && isWorkflowKind(rest[0]) && c.all.has(negation)
		return verdict{Preference, when(!after.has(deictic), max(
			when(general && (after.has(workflow|you) || !after.has(definite|task)), plain),
			when(kind && after.has(workflow) && after.has(plural), implied),
			when(v.has(retract) && (kind || !after.has(definite|anaphor|task) && slices.ContainsFunc(rest, func(w word) bool { return w.key == "than" })), implied)))}
	case c.all.has(deictic) || c.all.has(trouble) && !v.has(self):
	case v.has(self):
		return verdict{Fact, plain}
	case v.has(changed):
		return verdict{Fact, when((hasTool(rest) || after.has(workflow)) && !after.has(definite|anaphor), implied)}
	case v.has(stative|conduct) && !v.has(past) && c.all.has(habit):
		return verdict{Preference, when(!what.has(anaphor), plain)}
	case v.has(stative) && !v.has(past):
		return verdict{Fact, when(after.has(name|asset|workflow) && !what.has(definite|anaphor), implied)}
	case !v.has(past|copula|finite|gerund|unreal|task) && !isPast(c.body(), rest) && (c.all.has(habit|generic) || hasTool(rest)) && c.lang == &english:
		return verdict{Fact, when(after.has(name|asset|workflow) && !after.has(anaphor), faint)}
	case v.has(copula) && markAt(rest, 0).has(preposition|indefinite|stative|lasting):
		return verdict{Fact, max(when(hasTool(rest), plain), when(after.has(name) && !after.has(definite|workflow|asset), faint))}
	}
	return verdict{Fact, none}
}

// weighPractice judges what "we" do.
func (c *clause) weighPractice(subject int) verdict {
	v, rest := c.predicate(subject)
	after, what := marksOf(rest), marksOf(object(rest))
	typ := Fact
	if c.all.has(habit|prohibit) || v.has(must|should) {
		typ = Instruction
	}
	if v.has(copula) && markAt(rest, skip(rest, 0, adverb|nowadays|negation|generic)).has(changed|stative|lasting) {
		v |= markAt(rest, skip(rest, 0, adverb|nowadays|negation|generic))
	}
	switch {
	case c.all.has(deictic) && !hasTool(rest), what.has(anaphor) && !after.has(name) && typ == Fact, v.has(trouble), len(rest) == 0:
	case v.has(changed):
		return verdict{Decision, max(when(hasTool(rest), plain), when(after.has(name|number) || after.has(asset|workflow) && (after.has(preposition|purpose) || v.has(retract)), implied))}
	case v.has(past):
	case typ == Instruction && c.all.has(prohibit) && v.has(verb) && !v.has(task|finite) && !what.has(definite):
		return verdict{typ, plain}
	case v.has(liking):
		return verdict{Preference, when(!what.has(definite), plain)}
	case v.has(must | should | wanting):
		return verdict{typ, max(when(c.all.has(habit) && !what.has(definite), plain), when(v.has(must) && (after.has(stative) && after.has(name) || c.quantified()), implied))}
	case v.has(stative|lasting) && (!after.has(trouble) || hasTool(rest) || c.all.has(habit) || after.has(purpose)):
		return verdict{typ, max(implied, when(after.has(name|workflow|asset) || c.all.has(habit) || isKind(object(rest)), plain))}
	case after.has(trouble) && !v.has(conduct):
	case v.has(copula):
		return verdict{Fact, when(markAt(rest, skip(rest, 0, adverb|generic|nowadays)).has(preposition|indefinite|name|lasting|number) && after.has(name|asset|number|lasting), implied)}
	case v.has(asset) && what.has(our):
		return verdict{typ, implied} // "we version our routes"
	case v.has(finite):
		return verdict{Fact, when(after.has(name|asset) && !after.has(definite), faint)}
	case c.all.has(habit) && !isPast(c.body(), rest):
		return verdict{typ, plain}
	case !isPast(c.body(), rest) && !v.has(gerund):
		return verdict{typ, when(!what.has(definite) || after.has(name|asset), implied)}
	}
	return verdict{typ, none}
}

// isPast reports whether the verb just before rest is a regular past form.
func isPast(body, rest []word) bool {
	i := len(body) - len(rest) - 1
	return i >= 0 && isParticiple(body[i])
}

// subject returns where in the body a personal subject is, or len(body).
func (c *clause) subject() int {
	body := c.body()
	if c.lang.freeOrder || c.lang != &english && !c.head().has(definite) {
		return find(body, 0, we|me|self)
	}
	if i := skip(body, 0, adverb|habit); markAt(body, i).has(we | me | self) {
		return i
	}
	return len(body)
}

// predicate returns the marks of the verb after a personal subject, and the
// words after it.
func (c *clause) predicate(subject int) (mark, []word) {
	body := c.body()
	if c.lang.freeOrder {
		return marksOf(body) &^ (we | me), body
	}
	i := subject
	if !body[i].has(inflected) {
		i++
		for i < len(body) && body[i].has(adverb|habit|negation|nowadays|generic|additive) && !body[i].has(inflected) {
			i++
		}
	}
	return markAt(body, i), body[min(i+1, len(body)):]
}
