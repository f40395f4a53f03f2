package statement

import (
	"github.com/hookledger/hookledger/internal/terms"
	"github.com/hookledger/hookledger/internal/textx"
)

// isCorrection reports whether a sentence tells the agent to do a thing another way:
// "no, use pnpm", "use rg instead of grep", "not jest, vitest".
func (s sentence) isCorrection() bool {
	const maxBare = 5 // words with content
	objects, words := s.opens(objection|dropped), s.contentCount()
	switch {
	case s.has(detail | bound), s.hasQuotation(), words > maxOrder, s.has(pointer) && s.has(definite):
		return false
	case s.isOrder() && s.has(using):
		return objects || s.has(denial|changed)
	}
	isContrast := s.opens(negation) && !s.opens(always|prohibition) || s.isContrast()
	isBare := words >= 2 && words <= maxBare && !s.has(definite|self|function|task)
	return isBare && (isContrast || objects && !s.has(copula))
}

// Follows reports whether the actions of an agent, such as its commands, follow a
// correction. One of them must have what it asks for and nothing that it rules out.
// If it only rules something out, none may have that.
func Follows(correction string, actions ...string) bool {
	p := profileOf(correction)
	asked, ruledOut := p.values(), p.ruledOut()
	obeying := filter(actions, func(action string) bool {
		var done termList
		for w := range terms.Words(textx.Head(action, maxProse)) {
			done = append(done, term{key: stem(action[w.Start:w.End])})
		}
		return !done.overlaps(ruledOut) && len(asked.without(done)) == 0
	})
	keepsBan := len(ruledOut) > 0 && len(obeying) == len(actions)
	return len(obeying) > 0 && (len(asked) > 0 || keepsBan)
}

// SameCorrection reports whether two corrections ask for the same.
func SameCorrection(a, b string) bool {
	x, y := profileOf(a), profileOf(b)
	asksSame := len(x.values()) > 0 && x.values().equal(y.values())
	return x.saysSameAs(y) || asksSame && !areApart(x, y)
}
