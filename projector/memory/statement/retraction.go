package statement

import "slices"

// isRetraction reports whether a sentence takes back something that was said before.
func (s *sentence) isRetraction() bool {
	const maxWords = 4 // in "English again"
	switch {
	case s.has(bound):
		return false
	case s.has(retract):
		return !s.afterComma().opens(self) // "never mind, I found it"
	case s.has(dropped):
		return !s.has(pointer|trouble) && s.opens(practice|dropped|prohibition|wish)
	case !s.has(again), s.has(reproach | denial), s.contentCount() > maxWords:
		return false
	}
	allows := s.opens(again) && s.has(using) // "you can use emojis again"
	return allows || profileOf(s.String()).hasKind(tongues)
}

func (s *sentence) isBareRetraction() bool { return s.has(retract) && s.contentCount() == 0 }

// RetractsPrevious reports whether a retraction names nothing, and so means what was said last.
func RetractsPrevious(retraction string) bool { return parse(retraction).isBareRetraction() }

// Retracts reports whether a retraction names a memory.
func (c Comparer) Retracts(retraction, memory string) bool {
	r, m := c.read(retraction), c.read(memory)
	named := nouns(r.terms)
	switch {
	case len(named) == 0:
		return false
	case r.has(retract):
		return 3*len(filter(named, m.mentions)) >= 2*len(named)
	case r.has(dropped):
		return givesUp(m, r)
	case r.hasKind(tongues):
		// "English again" is about replies, and not about a rule for commit messages.
		otherTongue := slices.ContainsFunc(m.affirmed(), func(t term) bool { return t.kind == tongues && r.lacks(t) })
		return otherTongue && (m.hasKind(replies) || !m.has(style) || len(nouns(m.terms)) == 1)
	}
	return len(filter(named, m.denies)) == len(named)
}
