package statement

import "slices"

// isRetraction reports whether a sentence takes back something that was said before.
func (s *sentence) isRetraction() bool {
	switch {
	case s.has(bound):
		return false
	case s.has(retract), s.isBareRetraction():
		return true
	case s.has(dropped):
		return !s.has(pointer, trouble) && s.opens(practice, dropped, prohibition, wish)
	case s.has(allow):
		return s.has(again, future) || s.has(nowadays) && s.has(copula)
	}
	return s.returnsToTongue()
}

func (s *sentence) isBareRetraction() bool { return s.has(retract, dismiss) && s.contentCount() == 0 }

// returnsToTongue reports whether a sentence asks for an earlier language: "English again".
func (s *sentence) returnsToTongue() bool {
	return s.has(tongue) && s.has(again) && !s.has(reproach, negation, prohibition) && s.contentCount() <= 4
}

// RetractsPrevious reports whether a retraction names nothing, and so means what was said last.
func RetractsPrevious(retraction string) bool { return parse(retraction).isBareRetraction() }

// Retracts reports whether a retraction names a memory.
func Retracts(retraction, memory string) bool { return Comparer{}.Retracts(retraction, memory) }

// Retracts is the package's [Retracts].
func (c Comparer) Retracts(retraction, memory string) bool {
	r, m := c.read(retraction), c.read(memory)
	named := r.pick(func(t term) bool { return !t.verb })
	switch {
	case r.markers.has(retract):
		return len(named) > 0 && 3*len(filter(named, m.mentions)) >= 2*len(named)
	case r.markers.has(dropped):
		return givesUp(m, r)
	case r.markers.has(tongue):
		// "English again" is about replies, and not about a rule for commit messages.
		otherTongue := slices.ContainsFunc(m.terms, func(t term) bool { return t.kind == tongues && !t.denied && !r.mentions(t) })
		return otherTongue && !slices.ContainsFunc(m.terms, func(t term) bool { return t.convention && t.kind != replies && !r.mentions(t) })
	}
	return r.markers.has(allow) && len(named) > 0 && len(filter(named, m.denies)) == len(named)
}
