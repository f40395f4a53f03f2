package memory

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"
)

// The rules word a memory as a passage of one sentence, or of two that follow each other,
// each with a full stop and without emphasis. They leave out the words that lead in.
const (
	maxPassage = 400
	// The most bytes that are left out at the end of the first of two sentences, and at the start of the second.
	maxTrailer = 8
	maxLeadIn  = 40
	// minSentence passes over a list's number.
	minSentence = 5
)

// findPassage returns the wording in a prompt that has an id in a scope, or "".
func findPassage(prompt, scope, id string) string {
	want, err := strconv.ParseUint(id, 16, 64)
	if err != nil {
		return ""
	}
	variants := []string{prompt}
	if strings.Contains(prompt, "**") {
		variants = append(variants, strings.ReplaceAll(prompt, "**", ""))
	}
	for _, text := range variants {
		s := newPassageSearch(text, scope, want)
		found := s.inOneSentence()
		if found == "" {
			found = s.inTwoSentences()
		}
		if found != "" {
			return found
		}
	}
	return ""
}

// A passageSearch has a prompt on one line, with the offsets at which a passage can start and end.
type passageSearch struct {
	text         string
	starts, ends []int
	breaks       []int // between sentences, and at both ends of the text

	scope  string
	want   uint64
	buffer []byte
}

func newPassageSearch(prompt, scope string, want uint64) *passageSearch {
	s := &passageSearch{scope: scope, want: want, breaks: []int{0}}
	var b strings.Builder
	for line := range strings.Lines(prompt) {
		for word := range strings.FieldsSeq(line) {
			b.WriteString(word + " ")
		}
		s.breaks = append(s.breaks, b.Len())
	}
	s.text = b.String()
	previous := ' '
	for i, r := range s.text {
		isEdge := !isInWord(previous) || !isInWord(r)
		if isEdge && r != ' ' {
			s.starts = append(s.starts, i)
		}
		if isEdge && previous != ' ' {
			s.ends = append(s.ends, i)
		}
		endsSentence := strings.ContainsRune("。！？", previous) || strings.ContainsRune(".!?", previous) && !isInWord(r)
		if endsSentence {
			s.breaks = append(s.breaks, i)
		}
		previous = r
	}
	slices.Sort(s.breaks)
	s.breaks = slices.Compact(s.breaks)
	return s
}

func isUnspaced(r rune) bool { return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana) }

func isInWord(r rune) bool { return (unicode.IsLetter(r) || unicode.IsDigit(r)) && !isUnspaced(r) }

// hasID is idOf for the two parts of a text that is in lower case and has no closing
// punctuation. It allocates nothing, as a long prompt has a million such texts.
func (s *passageSearch) hasID(first, second string) bool {
	s.buffer = append(s.buffer[:0], s.scope...)
	s.buffer = append(s.buffer, 0)
	s.buffer = append(s.buffer, first...)
	s.buffer = append(s.buffer, second...)
	return xxhash.Sum64(s.buffer)>>(64-8*idBytes) == s.want
}

// passages returns those that start in one range of offsets and end in another.
func (s *passageSearch) passages(firstStart, lastStart, firstEnd, lastEnd int) (found []string) {
	for _, start := range between(s.starts, firstStart, lastStart) {
		for _, end := range between(s.ends, max(firstEnd, start+1), min(lastEnd, start+maxPassage)) {
			found = append(found, s.text[start:end])
		}
	}
	return found
}

func between(sorted []int, first, last int) []int {
	from, _ := slices.BinarySearch(sorted, first)
	to, _ := slices.BinarySearch(sorted, last+1)
	return sorted[from:max(from, to)]
}

// sentenceEnd returns the end of the sentence that starts at one of the breaks, or the text's.
func (s *passageSearch) sentenceEnd(at int) int {
	later := between(s.breaks, at+minSentence, len(s.text))
	if len(later) == 0 {
		return len(s.text)
	}
	return later[0]
}

// inOneSentence does not stop at a break, since an abbreviation or a wrapped line looks like one.
func (s *passageSearch) inOneSentence() string {
	for _, start := range s.starts {
		for _, passage := range s.passages(start, start, start, len(s.text)) {
			if s.hasID(strings.ToLower(passage), "") {
				return asSentence(passage)
			}
		}
	}
	return ""
}

func (s *passageSearch) inTwoSentences() string {
	for i := 1; i < len(s.breaks); i++ {
		at := s.breaks[i]
		seconds := s.passages(at, at+maxLeadIn, at, s.sentenceEnd(at))
		folded := make([]string, len(seconds))
		for j, second := range seconds {
			folded[j] = strings.ToLower(second)
		}
		for _, first := range s.passages(s.breaks[i-1], at, at-maxTrailer, at) {
			first = asSentence(first) + " "
			foldedFirst := strings.ToLower(first)
			j := slices.IndexFunc(folded, func(second string) bool {
				return len(first)+len(second) <= maxPassage && s.hasID(foldedFirst, second)
			})
			if j >= 0 {
				return first + asSentence(seconds[j])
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
