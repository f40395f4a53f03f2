package when

import (
	"time"
)

// A parser reads one expression at its scanner's position.
type parser struct {
	scanner
	now time.Time
}

// A reading is what an expression means.
type reading struct {
	Span
	// err says why an expression that is well formed names no one span. It reads
	// on from the quoted expression.
	err error

	unit     unit   // that the span is the whole of, or that was counted back in
	length   []part // that was counted back
	recurs   recurrence
	relative bool // it depends on the present time
	hasClock bool
	prose    proseRule
}

// A recurrence says how often an expression that leaves something out comes round.
type recurrence int

const (
	never recurrence = iota
	weekly
	yearly
)

// A proseRule says when an expression counts as a time among other words.
type proseRule int

const (
	always           proseRule = iota
	afterPreposition           // "may" and "sun" are just words
	notInProse                 // "30s" and "2d" are more often something else
)

// next returns the span of a recurring reading when it next comes round.
func (r reading) next() Span {
	cycle := year
	if r.recurs == weekly {
		cycle = week
	}
	return wallOf(r.Start).shift(1, cycle).span(r.unit, r.Start.Location())
}

// expression reads the longest expression at the position.
func (p *parser) expression() (best reading, found bool) {
	p.accept("on", "in", "during")
	definite := p.accept("the")
	forms := [...]func() (reading, bool){
		p.present, p.partOfDay, p.lengthBack, p.clockToday, p.unixTime, p.date, p.namedDay,
		func() (reading, bool) { return p.period(definite) },
	}
	start, end := p.at, p.at
	for _, form := range forms {
		p.at = start
		r, ok := form()
		if ok && p.at > end {
			best, found, end = r, true, p.at
		}
	}
	p.at = end
	return best, found
}

func (p *parser) today() wall { return wallOf(p.now).floor(day) }

// whole returns the reading of the day, week, month or year that w is in.
func (p *parser) whole(w wall, u unit) reading {
	return reading{Span: w.span(u, p.now.Location()), unit: u}
}
