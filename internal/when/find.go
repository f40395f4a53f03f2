package when

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// A Mention is an expression among other words.
type Mention struct {
	Start, End int // in bytes
	// Spans are the times that it may stand for, in order. People recall times
	// roughly, so a moment stands for its day, "3 weeks ago" for that week, and a
	// date without a year for that date in every year.
	Spans []Span
	// Err says why it stands for no time, such as that it is ambiguous.
	Err error
}

// Find returns the expressions in a text. It passes over those that are more
// often something else, such as "2d" or "may". If now is zero, it finds only
// those that do not depend on it, in UTC.
func Find(text string, now time.Time) (mentions []Mention) {
	p := parser{scanner: newScanner(text), now: now}
	for start := 0; start < len(p.tokens); {
		p.at = start
		r, found := p.mention()
		if !found {
			start++
			continue
		}
		m := Mention{Start: p.tokens[start].start, End: p.tokens[p.at-1].end}
		if r.err != nil {
			m.Err = fmt.Errorf("%q %w", text[m.Start:m.End], r.err)
		} else {
			m.Spans = r.roughly(now.Location())
		}
		mentions = append(mentions, m)
		start = p.at
	}
	return mentions
}

// mention reads an expression that counts as one in prose.
func (p *parser) mention() (reading, bool) {
	if p.insideWord() {
		return reading{}, false
	}
	introduced := isPreposition(p.word()) || isPreposition(p.wordBefore())
	r, found := p.expression()
	switch {
	case !found, p.insideWord(), r.relative && p.now.IsZero():
		return r, false
	case r.prose == afterPreposition:
		return r, introduced
	}
	return r, r.prose == always
}

// wordBefore returns the word before the position, in lower case. It looks past the dash of "mid-May".
func (s *scanner) wordBefore() string {
	for _, t := range slices.Backward(s.tokens[:s.at]) {
		if t.text != "-" {
			return strings.ToLower(t.text)
		}
	}
	return ""
}

// insideWord reports whether the position is between the letters and digits of a word, as in "v2026".
func (s *scanner) insideWord() bool {
	return s.joined() && s.peek().kind != symbol && s.tokens[s.at-1].kind != symbol
}

func isPreposition(word string) bool {
	return slices.Contains([]string{"in", "on", "during", "of", "from", "since", "until", "early", "mid", "late"}, word)
}

func (r reading) roughly(zone *time.Location) []Span {
	if r.unit == day && r.recurs == never {
		return []Span{r.Span} // which may be UTC's
	}
	start := wallOf(r.Start.In(zone))
	switch {
	case r.recurs == yearly:
		var spans []Span
		for y := firstYear; y <= lastYear; y++ {
			date := wallDate(y, start.Month(), start.Day())
			if date.Day() == start.Day() { // 29 February is not in every year
				spans = append(spans, date.span(r.unit, zone))
			}
		}
		return spans
	case r.unit != noUnit:
		return []Span{start.span(r.unit, zone)}
	case r.Start.Equal(r.End):
		return []Span{start.span(day, zone)}
	}
	return []Span{r.Span}
}
