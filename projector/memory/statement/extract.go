package statement

import (
	"slices"
	"strings"
)

// Extract returns the durable statements among the person's own words in a
// prompt, in order, and at most 16 of them.
func Extract(prompt string) []Statement {
	own, shown := ownSentences(prompt)
	items := judgeAll(own)
	admit(items, shown)
	var out []Statement
	for _, d := range drafts(items) {
		s := Statement{Type: d.Type, Text: strings.Join(d.parts, " "), Global: d.global}
		if len(s.Text) <= maxText && !slices.Contains(out, s) {
			if out = append(out, s); len(out) == maxStatements {
				break
			}
		}
	}
	return out
}

// Classify gives the type of a memory that was added by hand. What shows no
// sign of another type is a fact.
func Classify(text string) Type {
	for _, s := range sentences(printable(text)) {
		for i := range s.clauses {
			c := &s.clauses[i]
			switch {
			case c.all.has(liking) && !c.all.has(negation) && c.mood != ordering, c.head().has(liking):
				return Preference
			case c.mood != ordering && c.all.has(deciding|changed):
				return Decision
			}
			if v := c.weigh(); len(c.words) > 1 && v.Type != Fact && (c.mood != fragment || v.strength != none || c.head().has(negation)) {
				return v.Type
			}
		}
	}
	return Fact
}
