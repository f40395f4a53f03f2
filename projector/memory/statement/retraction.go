package statement

// isRetraction reports whether a sentence takes back something that was said before.
func (s sentence) isRetraction() bool {
	const maxWords = 4 // in "English again"
	switch {
	case s.has(bound):
		return false
	case s.has(retract):
		return !s.afterComma().opens(detail) // "never mind, I found it"
	case s.has(dropped):
		return !s.firstClause().has(pointer|detail) && s.opens(practice|dropped|prohibition|wish)
	case !s.has(again), s.has(detail | denial), s.contentCount() > maxWords:
		return false
	}
	return s.opens(again) || profileOf(s.String()).hasKind(tongues)
}

func (s sentence) isBareRetraction() bool { return s.has(retract) && s.contentCount() == 0 }

// RetractsPrevious reports whether a retraction names nothing, and so means what was said last.
func RetractsPrevious(retraction string) bool { return parse(retraction).isBareRetraction() }

// Retracts reports whether a retraction names a memory, by most of its words.
func (c Comparer) Retracts(retraction, memory string) bool {
	r, m := c.read(retraction), c.read(memory)
	named, among := r.all.nouns(), m.denied
	switch {
	case r.has(retract):
		among = m.all
	case r.has(dropped):
		named, among = r.ruledOut(), m.chosen
	case r.hasKind(tongues):
		// "English again" is about replies, and not about a rule for commit messages.
		otherTongue := len(m.chosen.without(r.all).ofKind(tongues)) > 0
		return otherTongue && (m.hasKind(replies) || len(m.all.nouns()) == 1)
	}
	return 2*len(named.without(among)) < len(named)
}
