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
	isOneOff := s.firstClause().has(pointer) || s.has(feature|trouble|bound) || s.opens(task)
	objects := s.has(objection) || s.opens(reproach)
	switch {
	case isOneOff, s.hasQuotation(), s.contentCount() > maxWords:
		return false
	case s.isOrder() && s.has(using):
		return objects || s.has(denial|changed)
	}
	isContrast := s.has(negation) && s.contentCount() == 2 && !s.has(copula|function)
	return objects && !s.has(definite) && (s.isOrder() || isContrast)
}

// asked returns the keys of the first thing that a correction asks for.
func (p *profile) asked() (keys []string) {
	wanted := nouns(p.affirmed())
	for _, t := range filter(wanted, func(t term) bool { return t.phrase == wanted[0].phrase }) {
		keys = append(keys, t.key)
	}
	return keys
}

// Follows reports whether the actions of an agent, such as its commands, follow a
// correction. One of them must have what it asks for and nothing that it rules out.
// If it only rules something out, none may have that.
func Follows(correction string, actions ...string) bool {
	p := profileOf(correction)
	asked, ruledOut := p.asked(), p.ruledOut()
	obeying := filter(actions, func(action string) bool {
		action = textx.Head(action, maxProse)
		done := map[string]bool{}
		for w := range terms.Words(action) {
			done[termOf(action[w.Start:w.End])] = true
		}
		breaks := slices.ContainsFunc(ruledOut, func(t term) bool { return done[t.key] })
		misses := slices.ContainsFunc(asked, func(key string) bool { return !done[key] })
		return !breaks && !misses
	})
	keepsBan := len(ruledOut) > 0 && len(obeying) == len(actions)
	return len(obeying) > 0 && (len(asked) > 0 || keepsBan)
}

// SameCorrection reports whether two corrections ask for the same.
func SameCorrection(a, b string) bool {
	x, y := profileOf(a), profileOf(b)
	asksSame := len(x.asked()) > 0 && slices.Equal(x.asked(), y.asked())
	return x.saysSameAs(y) || asksSame && !areApart(x, y)
}
