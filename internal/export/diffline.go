package export

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/projector/sessions/edits"
)

const (
	// pairWindow is how many lines from its own place in a change a line's other version is looked for.
	pairWindow = 8
	// leastPart is the fewest bytes of a part of a line that are worth showing.
	leastPart = 24
	ellipsis  = "…"
)

// A DiffLine is a line whose Text is printable. If it was too long, it still has what changed in it.
type DiffLine struct {
	edits.Line
	// Parts make up the Text of a line of which only some words changed.
	Parts []LinePart
}

// A LinePart is some words of a line, which are Marked if its other version lacks them.
type LinePart struct {
	Text   string
	Marked bool
}

// newDiffLine compares a line with its other version, which may be "".
func newDiffLine(line edits.Line, other string, maxBytes int) DiffLine {
	parts := compareWords(line.Text, other)
	if parts == nil {
		line.Text = textx.Printable(textx.BothEnds(line.Text, maxBytes))
		return DiffLine{Line: line}
	}
	if len(line.Text) > maxBytes {
		parts = shortenParts(parts, maxBytes)
	}
	var text strings.Builder
	for i := range parts {
		parts[i].Text = textx.Printable(parts[i].Text)
		text.WriteString(parts[i].Text)
	}
	line.Text = text.String()
	return DiffLine{line, parts}
}

// pairLines returns, by index, the other version of each shown line that has one: the
// most similar of the lines that replace it, or that it replaces.
func pairLines(lines []edits.Line, shown []int) map[int]string {
	pairs := map[int]string{}
	runEnd := func(from int, op edits.Op) int {
		for from < len(lines) && lines[from].Op == op {
			from++
		}
		return from
	}
	pair := func(ownStart, ownEnd int, others []edits.Line) {
		for i := ownStart; i < ownEnd && len(others) > 0; i++ {
			if _, isShown := slices.BinarySearch(shown, i); isShown {
				pairs[i] = mostSimilar(lines[i].Text, others, i-ownStart)
			}
		}
	}
	for start := 0; start < len(lines); {
		middle := runEnd(start, edits.Remove)
		end := runEnd(middle, edits.Add)
		pair(start, middle, lines[middle:end])
		pair(middle, end, lines[start:middle])
		start = max(end, start+1)
	}
	return pairs
}

// mostSimilar returns the line near a place that begins and ends most like a text.
// Of equals, it prefers the one at that place.
func mostSimilar(text string, lines []edits.Line, place int) string {
	place = min(place, len(lines)-1)
	likeness := func(other string) int { return commonPrefix(text, other) + commonSuffix(text, other) }
	best := lines[place].Text
	for _, line := range lines[max(place-pairWindow, 0):min(place+pairWindow+1, len(lines))] {
		if likeness(line.Text) > likeness(best) {
			best = line.Text
		}
	}
	return best
}

func commonPrefix(a, b string) (n int) {
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

func commonSuffix(a, b string) (n int) {
	for n < min(len(a), len(b)) && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	return n
}

// token matches a word or one other character. A long word is taken in pieces, as encoded data may be one.
var token = textx.LazyRegexp(`(?s)\w{1,32}|.`)

// compareWords cuts a text into parts that another has and lacks in turn, beginning and ending
// with one that it has. A part may be empty. It returns nil if they have little in common.
func compareWords(text, other string) (parts []LinePart) {
	if other == "" {
		return nil
	}
	words := token().FindAllString(text, -1)
	changes := lcs.DiffLines(words, token().FindAllString(other, -1))
	at, changedBytes := 0, 0
	for _, change := range changes {
		same, changed := strings.Join(words[at:change.Start], ""), strings.Join(words[change.Start:change.End], "")
		changedBytes += len(changed)
		continuesLast := len(parts) > 0 && strings.TrimSpace(same) == ""
		if continuesLast {
			parts[len(parts)-1].Text += same + changed
		} else {
			parts = append(parts, LinePart{Text: same}, LinePart{Text: changed, Marked: true})
		}
		at = change.End
	}
	if len(changes) == 0 || 2*changedBytes > len(strings.TrimSpace(text)) {
		return nil
	}
	return append(parts, LinePart{Text: strings.Join(words[at:], "")})
}

// shortenParts shares some bytes among the parts of a line. Of too many changes, it keeps the first and the last ones.
func shortenParts(parts []LinePart, maxBytes int) []LinePart {
	if kept := max(maxBytes/leastPart/2, 2); len(parts) > 2*kept+1 {
		parts = slices.Concat(parts[:kept], []LinePart{{Text: ellipsis}}, parts[len(parts)-kept:])
	}
	var lengths []int
	for _, part := range parts {
		lengths = append(lengths, len(part.Text))
	}
	slices.Sort(lengths)
	share, left := maxBytes, maxBytes
	for i, length := range lengths { // what a short part does not need goes to the longer ones
		share = left / (len(lengths) - i)
		if length > share {
			break
		}
		left -= length
	}
	for i := range parts {
		parts[i].Text = textx.BothEnds(parts[i].Text, share)
	}
	return parts
}
