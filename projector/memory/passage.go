package memory

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The rules word a memory as a passage of one sentence, or of two that follow each other, each with a
// full stop and without emphasis. They leave out what leads in or trails off.
const (
	maxPassage  = 400
	minSentence = 5
	// maxDropped is the most bytes that are left out on either side of the break between two sentences.
	maxDropped = 60
)

// findPassage returns the wording in a prompt that isWanted accepts, or "".
func findPassage(prompt string, isWanted func(string) bool) string {
	variants := []string{prompt}
	if strings.Contains(prompt, "**") {
		variants = append(variants, strings.ReplaceAll(prompt, "**", ""))
	}
	for _, find := range []func(*passages) string{(*passages).single, (*passages).double} {
		for _, text := range variants {
			found := find(newPassages(text, isWanted))
			if found != "" {
				return found
			}
		}
	}
	return ""
}

// passages is a prompt on one line, with the offsets at which a passage can start or end.
type passages struct {
	text     string
	cuts     []int
	breaks   []int // between sentences
	isWanted func(string) bool
}

func newPassages(prompt string, isWanted func(string) bool) *passages {
	p := &passages{isWanted: isWanted}
	var b strings.Builder
	for line := range strings.Lines(prompt) {
		for word := range strings.FieldsSeq(line) {
			b.WriteString(word + " ")
		}
		p.breaks = append(p.breaks, b.Len())
	}
	p.text = b.String()
	previous := ' '
	for i, r := range p.text {
		if !isInWord(previous) || !isInWord(r) {
			p.cuts = append(p.cuts, i)
		}
		endsSentence := strings.ContainsRune("。！？", previous) || strings.ContainsRune(".!?", previous) && !isInWord(r)
		if endsSentence {
			p.breaks = append(p.breaks, i)
		}
		previous = r
	}
	return p
}

func isUnspaced(r rune) bool { return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana) }

func isInWord(r rune) bool { return (unicode.IsLetter(r) || unicode.IsDigit(r)) && !isUnspaced(r) }

// within returns the passages that start in one range of offsets and end in another.
func (p *passages) within(firstStart, lastStart, firstEnd, lastEnd int) (found []string) {
	for _, start := range p.cutsIn(firstStart, lastStart) {
		for _, end := range p.cutsIn(max(firstEnd, start+1), min(lastEnd, start+maxPassage)) {
			if p.text[start] != ' ' && p.text[end-1] != ' ' {
				found = append(found, p.text[start:end])
			}
		}
	}
	return found
}

func (p *passages) cutsIn(first, last int) []int {
	from, _ := slices.BinarySearch(p.cuts, first)
	to, _ := slices.BinarySearch(p.cuts, last+1)
	return p.cuts[from:max(from, to)]
}

func (p *passages) single() string {
	for _, start := range p.cuts {
		for _, passage := range p.within(start, start, start, len(p.text)) {
			if p.isWanted(passage) {
				return asSentence(passage)
			}
		}
	}
	return ""
}

func (p *passages) double() string {
	slices.Sort(p.breaks)
	edges := slices.Concat([]int{0}, slices.Compact(p.breaks))
	for i := 1; i+1 < len(edges); i++ {
		at := edges[i]
		next := i + 1
		for next+1 < len(edges) && edges[next]-at < minSentence {
			next++ // past a blank line or a list's number
		}
		seconds := p.within(at, at+maxDropped, at, edges[next])
		for _, first := range p.within(edges[i-1], at, at-maxDropped, at) {
			first = asSentence(first) + " "
			for _, second := range seconds {
				if len(first)+len(second) <= maxPassage && p.isWanted(first+second) {
					return first + asSentence(second)
				}
			}
		}
	}
	return ""
}

// asSentence gives a passage a capital, unless it starts with what may be a name, and a full stop.
func asSentence(passage string) string {
	first, size := utf8.DecodeRuneInString(passage)
	last, _ := utf8.DecodeLastRuneInString(passage)
	if isUnspaced(first) || isUnspaced(last) {
		return passage + "。"
	}
	word, _, _ := strings.Cut(passage, " ")
	isPlainWord := !strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLower(r) && r != '\'' })
	if isPlainWord {
		passage = string(unicode.ToUpper(first)) + passage[size:]
	}
	return passage + "."
}
