package statement

import "slices"

// object returns the words up to the first link, which name what a verb acts on.
func object(words []word) []word {
	return words[:find(words, 1, preposition|purpose|subordinator|recurring|pause|retract)]
}

// isKind reports whether a noun phrase names a kind of thing and not one thing.
func isKind(words []word) bool {
	return len(words) > 0 && !marksOf(words).has(definite|deictic|anaphor|indefinite|number)
}

// quantified reports whether the clause covers every case: "on each commit".
func (c *clause) quantified() bool {
	for i, w := range c.words {
		if w.has(generic) && !markAt(c.words, i+1).has(definite|deictic|number|anaphor) &&
			(markAt(c.words, i-1).has(preposition|purpose|subordinator) || c.lang != &english) {
			return true
		}
	}
	return false
}

// placed reports whether the clause holds in a kind of place: "in tests", "in Go code".
func (c *clause) placed() bool {
	for i, w := range c.words {
		if w.has(preposition|purpose) && w.key != "to" && w.key != "with" && w.key != "of" {
			j := skip(c.words, i+1, name|generic)
			if m := markAt(c.words, j); m.has(workflow) && (m.has(plural) || j > i+1) || j > i+1 && m.has(plural) {
				return true
			}
		}
	}
	return false
}

// conditioned reports whether an order holds on a kind of occasion: "when you
// add a migration", "before committing".
func (c *clause) conditioned() bool {
	for i, w := range c.words {
		if !w.has(subordinator | recurring) {
			continue
		}
		rest := c.words[i+1:]
		rest = rest[:find(rest[:min(len(rest), lookahead)], 0, pause)]
		if i < c.main {
			rest = rest[:min(len(rest), c.main-i-1)]
		}
		switch m, first := marksOf(rest), markAt(rest, 0); {
		case m.has(deictic|past) || m.has(anaphor) && !first.has(indefinite|generic) || m.has(trouble) && !m.has(indefinite|generic) && !w.has(recurring):
		case w.has(recurring) && (first.has(you|me|gerund) || c.all.has(workflow) || len(rest) == 0 && c.all.has(me|you|conduct)),
			first.has(indefinite|generic) && i < c.main && m.has(workflow|asset) || first.has(indefinite) && markAt(rest, 1).has(name) && w.has(recurring),
			first.has(gerund|workflow) && !m.has(definite),
			first.has(you|me) && m.has(indefinite|plural|workflow|generic|stative),
			c.lang != &english && m.has(workflow):
			return true
		}
	}
	return false
}

// weighSigns adds up the signs of generality in a statement whose form the
// other rules do not know. Anything that ties it to the present work rules it out.
func (c *clause) weighSigns(lead mark) strength {
	body := c.body()
	if c.all.has(deictic|trouble|past|wanting|should|you|ask|question|deciding|liking) || c.head().has(me|reason|gerund) || len(body) < 3 ||
		c.head().has(anaphor) && !c.all.has(habit) || c.lang == &english && isEpisode(body) {
		return none
	}
	signs := 0
	for _, sign := range [...]mark{we | our, habit | recurring, generic, asset, name, negation | retract} {
		if c.all.has(sign) {
			signs++
		}
	}
	if slices.ContainsFunc(body, isWorkflowKind) {
		signs++
	}
	if lead.has(aside) || c.all.has(project) {
		signs += 2
	}
	if c.mood == fragment {
		signs--
	}
	return max(when(signs >= 3, faint), when(signs >= 4 || signs == 3 && lead.has(aside), implied))
}

// isEpisode reports whether the verb is past or in progress.
func isEpisode(body []word) bool {
	for i := 1; i < len(body); i++ {
		before := markAt(body, skipBack(body, i-1, adverb|habit|negation))
		if body[i].has(gerund) && before.has(copula) || isParticiple(body[i]) && !before.has(copula|definite|indefinite|preposition|generic) && !marksOf(body[:i]).has(inflected) {
			return true
		}
	}
	return false
}

func isWorkflowKind(w word) bool { return w.has(workflow) && w.has(plural|gerund) }
