package search

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/hookledger/hookledger/internal/terms"
	"github.com/hookledger/hookledger/internal/textx"
)

const (
	snippetSize = 200  // bytes of the text
	leadIn      = 40   // of which this many are kept for what comes before the first match
	maxMatches  = 2000 // that are looked for in one text
)

// A Snippet is the passage of a turn that fits a query best, as one printable line.
type Snippet struct {
	Field   Field
	Text    string
	Matches []Range // in order, and apart
}

// A Range is the bytes of a text from Start up to End.
type Range struct{ Start, End int }

// A match is a term or a phrase in a text.
type match struct {
	Range
	what   int // the term, or the number of terms plus the phrase
	weight float32
}

// Snippet returns the passage to show for one of the hits.
func (r *Result) Snippet(t Turn) Snippet {
	var field Field
	var text string
	var shown []match
	most := float32(-1)
	for f, candidate := range t.texts() {
		if matches, weight := densest(r.matches(candidate)); weight > most {
			field, text, shown, most = f, candidate, matches, weight
		}
	}
	s := excerpt(text, shown)
	s.Field = field
	return s
}

// matches returns what a text has of the query, in order.
func (r *Result) matches(text string) (matches []match) {
	q := r.query
	var loose termSet // a phrase's words are marked only where they make it up
	for _, set := range q.evidence {
		loose |= set
	}
	spans, starts, ends := map[int][]span{}, map[int]int{}, map[int]int{}
	for w := range terms.Words(text) {
		term := terms.Find(q.terms, text[w.Start:w.End])
		if term < 0 {
			continue
		}
		if loose.has(term) && len(matches) < maxMatches {
			matches = append(matches, match{Range{w.Start, w.End}, term, r.weights[term]})
		}
		if len(q.phrases) > 0 {
			s := span{w.Position, w.Position + w.Width}
			spans[term], starts[s.start], ends[s.end] = append(spans[term], s), w.Start, w.End
		}
	}
	const heaviest = 1000
	for i, p := range q.phrases {
		found := p.find(func(term int) []span { return spans[term] })
		for _, s := range found[:min(len(found), maxMatches)] {
			matches = append(matches, match{Range{starts[s.start], ends[s.end]}, len(q.terms) + i, heaviest})
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(a.Start, b.Start) })
	return matches
}

// densest returns the matches from the one on where a snippet shows the most.
// Nothing counts twice.
func densest(matches []match) (from []match, most float32) {
	var seen []int
	for i, first := range matches {
		var weight float32
		seen = seen[:0]
		for _, m := range matches[i:] {
			if m.Start >= first.Start+snippetSize-leadIn {
				break
			}
			if !slices.Contains(seen, m.what) {
				seen, weight = append(seen, m.what), weight+m.weight
			}
		}
		if weight > most {
			from, most = matches[i:], weight
		}
	}
	return from, most
}

// excerpt cuts a snippet out of text, around the first of the matches.
func excerpt(text string, matches []match) (s Snippet) {
	start, end := window(text, matches)
	var line strings.Builder
	if strings.TrimSpace(text[:start]) != "" {
		line.WriteString("…")
	}
	at := start
	for _, m := range matches {
		if m.Start >= end || m.End <= at {
			continue
		}
		if m.Start > at || len(s.Matches) == 0 {
			line.WriteString(flatten(text[at:m.Start]))
			at, s.Matches = m.Start, append(s.Matches, Range{Start: line.Len()})
		}
		line.WriteString(flatten(text[at:min(m.End, end)]))
		at, s.Matches[len(s.Matches)-1].End = min(m.End, end), line.Len()
	}
	line.WriteString(strings.TrimRight(flatten(text[at:end]), " "))
	if strings.TrimSpace(text[end:]) != "" {
		line.WriteString("…")
	}
	s.Text = line.String()
	return s
}

// window returns the bounds of a snippet, at spaces where there are any nearby.
func window(text string, matches []match) (start, end int) {
	first := Range{}
	if len(matches) > 0 {
		first = matches[0].Range
	}
	before := textx.Tail(text[:first.Start], max(leadIn, snippetSize-len(text[first.Start:])))
	if i := strings.IndexFunc(before, unicode.IsSpace); i >= 0 && len(before) < first.Start {
		before = before[i:]
	}
	start = first.Start - len(before)
	start = len(text) - len(strings.TrimLeftFunc(text[start:], unicode.IsSpace))
	end = start + len(textx.Head(text[start:], snippetSize))
	if i := strings.LastIndexFunc(text[:end], unicode.IsSpace); end < len(text) && i >= max(first.End, end-leadIn) {
		end = i
	}
	return start, end
}

// flatten makes text printable, and each run of white space one space.
func flatten(text string) string {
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
