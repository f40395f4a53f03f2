package statement

import "slices"

// weighOrder tells a standing rule from a request.
func (c *clause) weighOrder() strength {
	body := c.body()
	at := c.order()
	if at == len(body) {
		return none
	}
	before, v, rest := marksOf(body[:at]), body[at].mark, body[at+1:]
	before |= v & (habit | prohibit)
	if c.lang.freeOrder {
		before, rest = c.all&(prohibit|habit), body
	}
	what := marksOf(object(rest))
	job := v.has(task) && what.has(workflow) && !what.has(definite) // "write tests for every ..."
	limit := what.has(number) && c.all.has(workflow)
	general := c.quantified() || c.conditioned() || c.all.has(project) || c.placed() && !v.has(task)
	switch {
	case c.all.has(deictic) && !c.all.has(habit), v.has(trouble) && !v.has(verb):
		return none
	case before.has(habit) || markAt(rest, 0).has(habit) && !v.has(task):
		// "Always show the sidebar" describes a feature.
		return when(!v.has(task) || !what.has(definite) || c.all.has(workflow|asset), plain)
	case before.has(prohibit):
		return c.weighProhibition(v, rest, general)
	case c.conditioned() && (!v.has(task) || c.main > 0 || c.all.has(workflow)):
		return when(c.all.has(you|me|recurring|workflow|gerund|indefinite), implied)
	case v.has(workflow) && v.has(conduct) && !c.all.has(definite), c.all.has(recurring) && !v.has(task) && c.all.has(workflow|me|asset):
		return implied
	case !v.has(conduct) || before.has(ask) && c.lang == &english || c.all.has(anaphor):
		return none
	case general && !job, c.all.has(habit) && !c.all.has(definite):
		return implied
	case v.has(task) || !isKind(object(rest)) && !limit || c.all.has(definite) && !what.has(workflow):
		return none
	case slices.ContainsFunc(rest, isWorkflowKind) || c.lang != &english && c.all.has(workflow):
		return implied
	case c.all.has(retract|negation|purpose) && c.all.has(name|plural|workflow) || v.has(liking) || what.has(plural) && len(rest) > 1:
		return faint
	}
	return none
}

// weighProhibition judges "do not" and "stop" before the verb v.
func (c *clause) weighProhibition(v mark, rest []word, general bool) strength {
	what := object(rest)
	switch {
	case marksOf(what).has(anaphor) && !c.all.has(recurring):
		return none
	case general, c.all.has(recurring | habit | nowadays):
		return plain
	case v.has(gerund) && c.lang == &english: // "stop adding", which was a habit
		return when(isKind(what) && !v.has(trouble) || c.all.has(workflow), plain)
	case len(rest) == 0:
		return none
	case isKind(what) && c.all.has(workflow):
		return implied
	case isKind(what) && (v.has(conduct) || marksOf(rest).has(name|plural|asset)), c.lang != &english && c.all.has(workflow):
		return faint
	}
	return none
}
