package statement

import (
	"slices"
)

// A strength is how plainly a clause is meant to last. The more a prompt looks
// like a task or a bug report, the more it takes.
type strength uint8

const (
	none     strength = iota
	faint             // only in a prompt that asks for nothing
	implied           // not in a bug report, nor among the details of a task
	plain             // by its form: "we use", "never push"
	explicit          // by the person's word: "remember", "from now on"
)

// A verdict is what a clause is worth by itself.
type verdict struct {
	Type
	strength
}

// when returns s if the condition holds.
func when(condition bool, s strength) strength {
	if condition {
		return s
	}
	return none
}

// judge weighs a clause. told holds the marks of a heading above it or of a
// "remember that" after it.
func (c *clause) judge(told mark) verdict {
	lead := c.lead | told
	if c.mood == asking && !c.isPoliteRule() || c.isVoid(lead) {
		return verdict{}
	}
	v := c.weigh()
	if c.mood == telling || c.mood == fragment {
		v.strength = max(v.strength, c.weighSigns(lead))
	}
	if lead.has(deciding) {
		v.Type = Decision
	}
	switch {
	case c.mood == ordering && lead.has(keep) && told == 0 && !lead.has(ruleNoun) && v.strength == none && c.isSpecific():
		// "Remember to close the ticket" is a reminder.
	case lead.has(keep) && !c.isStory(), c.all.has(standing|everywhere) && c.canStand():
		v.strength = explicit
	case v.strength != none && v.strength < plain && (lead.has(aside) || c.all.has(project|revision)):
		v.strength = plain
	}
	return v
}

// weigh judges a clause by its form alone.
func (c *clause) weigh() verdict {
	body := c.body()
	switch subject := c.subject(); {
	case c.mood == ordering || c.mood == asking:
		return verdict{Instruction, c.weighOrder()}
	case c.all.has(deciding):
		return verdict{Decision, c.weighDecision()}
	case markAt(body, subject).has(self):
		return verdict{Fact, when(!c.all.has(trouble|moment|deictic), plain)}
	case markAt(body, subject).has(me):
		return c.weighPersonal(subject)
	case markAt(body, subject).has(we):
		return c.weighPractice(subject)
	case c.mood == fragment:
		return c.weighFragment()
	}
	return c.weighThirdPerson()
}

// isVoid reports whether the clause is not asserted, or holds only for now.
func (c *clause) isVoid(lead mark) bool {
	if len(c.words) < 2 || c.all.has(scoped|pretend) || c.all.has(handover) && c.all.has(ask) || c.isReport() ||
		slices.ContainsFunc(c.words, func(w word) bool { return w.key == elision }) {
		return true
	}
	// Doubt inside a rule's condition is not doubt about the rule.
	body := c.body()
	asserted := marksOf(body[:find(body, 1, subordinator|recurring|pause)])
	if c.mood != ordering && asserted.has(unreal) || c.head().has(unreal) {
		return true
	}
	if front := c.fronted(); marksOf(front).has(subordinator) && marksOf(front).has(past|unreal) && c.mood != ordering {
		return true
	}
	outlasts := c.all.has(deciding|changed|standing) || lead.has(keep) && c.all.has(habit) && !c.all.has(trouble)
	return (asserted | marksOf(c.fronted())).has(moment) && !outlasts
}

// isPoliteRule tells "could you always ...?" from a question.
func (c *clause) isPoliteRule() bool {
	return c.head().has(ask) && (c.all.has(standing) || markAt(c.body(), skip(c.body(), 1, filler)).has(habit|prohibit))
}

// isSpecific reports whether the clause is about one thing in view.
func (c *clause) isSpecific() bool {
	return c.all.has(deictic|definite|anaphor) && !c.all.has(generic|recurring|habit)
}

// isStory reports whether the clause recalls an event: "remember when we ...".
func (c *clause) isStory() bool {
	return c.all.has(past) && !c.all.has(deciding|changed|copula|stative|must) || c.head().has(subordinator|question|deictic) ||
		c.mood == fragment && c.all.has(deictic|anaphor)
}

// canStand reports whether "from now on" makes a rule of the clause, and not a
// forecast or a change to the product.
func (c *clause) canStand() bool {
	if c.mood == ordering || c.mood == asking {
		return !markAt(c.body(), c.order()).has(task) || marksOf(c.fronted()).has(standing|everywhere) || c.all.has(workflow|habit)
	}
	return !c.all.has(past) && (!c.all.has(trouble) || c.all.has(workflow|you)) && (!c.head().has(anaphor|deictic) || c.all.has(name))
}
