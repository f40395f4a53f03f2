package sessions

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/hookledger/hookledger/internal/terms"
	"github.com/hookledger/hookledger/internal/textx"
)

const (
	snippetSize    = 200  // bytes of the text
	snippetLeadIn  = 40   // of which this many are kept for what comes before the first match
	maxTextMatches = 2000 // of one term or phrase, among which a snippet is chosen
)

// A fieldText is one of a turn's texts, and the name of its kind.
type fieldText struct{ field, text string }

// A textMatch is a term or a phrase in a text.
type textMatch struct {
	Range
	what   int // the term, or the number of terms plus the phrase
	weight float64
}

// setSnippet gives a hit the passage of its texts that fits the query best. Each term counts by its weight.
func (h *Hit) setSnippet(texts []fieldText, q *searchQuery, weights []float64) {
	var best fieldText
	var shown []textMatch
	most := -1.0
	for _, t := range texts {
		matches, weight := densest(q.matches(t.text, weights))
		if weight > most {
			best, shown, most = t, matches, weight
		}
	}
	h.Field = best.field
	h.Snippet, h.Matches = cutSnippet(best.text, shown)
}

// occurrences returns where a text has each of the query's terms.
func (q *searchQuery) occurrences(text string) map[int][]terms.Word {
	found := map[int][]terms.Word{}
	for w := range terms.Words(text) {
		if term := terms.Find(q.terms, text[w.Start:w.End]); term >= 0 {
			found[term] = append(found[term], w)
		}
	}
	return found
}

// matches returns what a text has of the query, in order.
func (q *searchQuery) matches(text string, weights []float64) (matches []textMatch) {
	occurrences := q.occurrences(text)
	var loose termSet // a phrase's words are marked only where they make it up
	for _, set := range q.evidence {
		loose |= set
	}
	for _, term := range loose.members() {
		words := occurrences[term]
		for _, w := range words[:min(len(words), maxTextMatches)] {
			matches = append(matches, textMatch{Range{w.Start, w.End}, term, weights[term]})
		}
	}
	const phraseWeight = 1000 // more than any terms
	for i, p := range q.phrases {
		found := p.find(occurrences)
		for _, r := range found[:min(len(found), maxTextMatches)] {
			matches = append(matches, textMatch{r, len(q.terms) + i, phraseWeight})
		}
	}
	slices.SortStableFunc(matches, func(a, b textMatch) int { return cmp.Compare(a.Start, b.Start) })
	return matches
}

// densest returns the matches from the one on where a snippet shows the most.
// Nothing counts twice.
func densest(matches []textMatch) (from []textMatch, most float64) {
	var seen []int
	for i, first := range matches {
		var weight float64
		seen = seen[:0]
		for _, m := range matches[i:] {
			if m.Start >= first.Start+snippetSize-snippetLeadIn {
				break
			}
			if !slices.Contains(seen, m.what) {
				seen = append(seen, m.what)
				weight += m.weight
			}
		}
		if weight > most {
			from, most = matches[i:], weight
		}
	}
	return from, most
}

// cutSnippet cuts a snippet out of text, around the first of the matches.
func cutSnippet(text string, matches []textMatch) (snippet string, marked []Range) {
	start, end := snippetBounds(text, matches)
	var line strings.Builder
	if strings.TrimSpace(text[:start]) != "" {
		line.WriteString("…")
	}
	at := start
	for _, m := range matches {
		if m.Start >= end || m.End <= at {
			continue
		}
		if m.Start > at || len(marked) == 0 {
			line.WriteString(printableLine(text[at:m.Start]))
			at = m.Start
			marked = append(marked, Range{Start: line.Len()})
		}
		line.WriteString(printableLine(text[at:min(m.End, end)]))
		at = min(m.End, end)
		marked[len(marked)-1].End = line.Len()
	}
	line.WriteString(strings.TrimRight(printableLine(text[at:end]), " "))
	if strings.TrimSpace(text[end:]) != "" {
		line.WriteString("…")
	}
	return line.String(), marked
}

// snippetBounds returns the bounds of a snippet, at spaces where there are any nearby.
func snippetBounds(text string, matches []textMatch) (start, end int) {
	first := Range{}
	if len(matches) > 0 {
		first = matches[0].Range
	}
	before := textx.Tail(text[:first.Start], max(snippetLeadIn, snippetSize-len(text[first.Start:])))
	if i := strings.IndexFunc(before, unicode.IsSpace); i >= 0 && len(before) < first.Start {
		before = before[i:]
	}
	start = first.Start - len(before)
	start = len(text) - len(strings.TrimLeftFunc(text[start:], unicode.IsSpace))
	end = start + len(textx.Head(text[start:], snippetSize))
	if i := strings.LastIndexFunc(text[:end], unicode.IsSpace); end < len(text) && i >= max(first.End, end-snippetLeadIn) {
		end = i
	}
	return start, end
}

// printableLine makes text printable, and each run of white space one space.
func printableLine(text string) string {
	spaced := false
	return textx.Printable(strings.Map(func(r rune) rune {
		was := spaced
		spaced = unicode.IsSpace(r)
		switch {
		case spaced && was:
			return -1
		case spaced:
			return ' '
		}
		return r
	}, text))
}
