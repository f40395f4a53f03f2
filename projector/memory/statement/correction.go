package statement

import (
	"slices"

	"github.com/hookledger/hookledger/internal/terms"
	"github.com/hookledger/hookledger/internal/textx"
)

// isCorrection reports whether a sentence tells the agent to do a thing another way:
// "no, use pnpm", "use rg instead of grep", "no, pnpm not npm".
func (s *sentence) isCorrection() bool {
	const maxWords = 8
	if s.mainClause().has(pointer) || s.has(feature, trouble, bound) || s.hasQuotation() || s.contentCount() > maxWords || s.opens(task) {
		return false
	}
	objects := s.opens(reproach) || s.has(objection)
	switch {
	case s.isOrder() && s.has(using):
		return objects || s.has(negation, prohibition, changed)
	case s.isOrder():
		return objects && !s.has(definite)
	}
	isContrast := s.has(negation) && s.contentCount() == 2 && !s.has(definite, copula, function)
	return isContrast && (objects || len(s.afterComma().words) > 1)
}

// asked returns the terms of the first thing that a correction asks for.
func (p *profile) asked() (keys []string) {
	wanted := p.pick(func(t term) bool { return !t.denied && !t.verb })
	for _, t := range wanted {
		if t.phrase == wanted[0].phrase {
			keys = append(keys, t.key)
		}
	}
	return keys
}

// Follows reports whether the actions of an agent, such as its commands, follow a
// correction. One of them must have what it asks for and nothing that it rules out.
// If it only rules something out, none may have that.
func Follows(correction string, actions ...string) bool {
	p := profileOf(correction)
	asked, ruledOut := p.asked(), p.ruledOut()
	for _, action := range actions {
		action = textx.Head(action, maxProse)
		done := map[string]bool{}
		for w := range terms.Words(action) {
			done[termOf(action[w.Start:w.End])] = true
		}
		breaks := slices.ContainsFunc(ruledOut, func(t term) bool { return done[t.key] })
		misses := slices.ContainsFunc(asked, func(key string) bool { return !done[key] })
		switch {
		case len(asked) == 0 && breaks:
			return false
		case len(asked) > 0 && !breaks && !misses:
			return true
		}
	}
	return len(asked) == 0 && len(ruledOut) > 0 && len(actions) > 0
}

// SameCorrection reports whether two corrections ask for the same.
func SameCorrection(a, b string) bool {
	x, y := profileOf(a), profileOf(b)
	return x.saysSameAs(y) || len(x.asked()) > 0 && slices.Equal(x.asked(), y.asked()) && !areApart(x, y)
}
