package memory

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"

	"github.com/hookledger/hookledger/internal/textx"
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
	// maxJoins bounds the ways to join two sentences that are tried. Prose has about ten for each
	// byte, and a paste that is dense with punctuation many more.
	maxJoins = 100_000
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
	// lower is the text in lower case, and lowerOffsets gives its offset for each of the text's.
	lower        string
	lowerOffsets []int

	scope string
	want  uint64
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
	var lower strings.Builder
	s.lowerOffsets = make([]int, len(s.text))
	previous := ' '
	for i, r := range s.text {
		s.lowerOffsets[i] = lower.Len()
		lower.WriteRune(unicode.ToLower(r))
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
	s.lower = lower.String()
	slices.Sort(s.breaks)
	s.breaks = slices.Compact(s.breaks)
	return s
}

func isUnspaced(r rune) bool { return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana) }

func isInWord(r rune) bool { return textx.IsAlphanumeric(r) && !isUnspaced(r) }

// hashOf starts the hash that idOf makes, with the first part of a text.
func (s *passageSearch) hashOf(start string) xxhash.Digest {
	var hash xxhash.Digest
	hash.Reset()
	_, _ = hash.WriteString(s.scope + "\x00" + start) // a hash does not fail
	return hash
}

// complete returns the passage from start to at most lastEnd that gives a hash the wanted id, or "".
// It hashes each word once, as a long prompt has a million passages.
func (s *passageSearch) complete(hash xxhash.Digest, start, lastEnd int) string {
	hashed := start
	for _, end := range between(s.ends, start+1, lastEnd) {
		_, _ = hash.WriteString(s.lowerCase(hashed, end))
		hashed = end
		if hash.Sum64()>>(64-8*idBytes) == s.want {
			return s.text[start:end]
		}
	}
	return ""
}

func (s *passageSearch) lowerCase(start, end int) string {
	return s.lower[s.lowerOffsets[start]:s.lowerOffsets[end]]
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
	hash := s.hashOf("")
	for _, start := range s.starts {
		passage := s.complete(hash, start, start+maxPassage)
		if passage != "" {
			return asSentence(passage)
		}
	}
	return ""
}

func (s *passageSearch) inTwoSentences() string {
	tried := 0
	for i := 1; i < len(s.breaks) && tried < maxJoins; i++ {
		at := s.breaks[i]
		secondStarts, secondEnd := between(s.starts, at, at+maxLeadIn), s.sentenceEnd(at)
		for _, first := range s.lastPassages(s.breaks[i-1], at) {
			first = asSentence(first) + " "
			hash := s.hashOf(strings.ToLower(first))
			for _, start := range secondStarts {
				second := s.complete(hash, start, min(secondEnd, start+maxPassage-len(first)))
				if second != "" {
					return first + asSentence(second)
				}
			}
			tried += len(secondStarts)
		}
	}
	return ""
}

// lastPassages returns the passages of a sentence that reach to about its end.
func (s *passageSearch) lastPassages(from, to int) (found []string) {
	for _, start := range between(s.starts, max(from, to-maxPassage), to) {
		for _, end := range between(s.ends, max(to-maxTrailer, start+1), to) {
			found = append(found, s.text[start:end])
		}
	}
	return found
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
