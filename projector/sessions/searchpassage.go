package sessions

import (
	"slices"
	"time"
)

// A Passage is the part of a text that fits a query best, like a Hit's Snippet and Matches.
type Passage struct {
	Snippet string
	Matches []Range
	// Fit counts the query's terms in it.
	Fit float64
}

// Passages returns a function that finds a query in any text, as Search does in a turn's.
func Passages(query string) func(text string) Passage {
	q := parseQuery(query, time.Time{})
	weights := slices.Repeat([]float64{1}, len(q.terms))
	return func(text string) (p Passage) {
		var matches []textMatch
		matches, p.Fit = densest(q.matches(text, weights))
		if p.Fit > 0 {
			p.Snippet, p.Matches = cutSnippet(text, matches)
		}
		return p
	}
}
