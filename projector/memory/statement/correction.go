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
	if s.has(pointer, feature, trouble, bound) || s.hasQuotation() || s.contentCount() > maxWords || s.opens(task) {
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

// Follows reports whether an action of the agent, such as a command, has what a
// correction asked for and nothing that it ruled out.
func Follows(correction, action string) bool {
	action = textx.Head(action, maxProse)
	done := map[string]bool{}
	for w := range terms.Words(action) {
		done[termOf(action[w.Start:w.End])] = true
	}
	p := profileOf(correction)
	asked := p.asked()
	for _, t := range p.terms {
		if t.denied && !t.verb && done[t.key] && !p.affirms(t) {
			return false
		}
	}
	return len(asked) > 0 && !slices.ContainsFunc(asked, func(key string) bool { return !done[key] })
}

// SameCorrection reports whether two corrections ask for the same.
func SameCorrection(a, b string) bool {
	x, y := profileOf(a), profileOf(b)
	return x.saysSameAs(y) || len(x.asked()) > 0 && slices.Equal(x.asked(), y.asked()) && !areApart(x, y)
}
