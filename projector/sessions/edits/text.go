package edits

import (
	"strings"

	"github.com/hookledger/hookledger/internal/textx"
)

// A Text is the lines of a file that are not blank, ready to be compared with edits.
type Text struct {
	Fingerprints []Fingerprint
	// Indexes says where each is among all the lines.
	Indexes []int
	// Weights says how much each tells about who wrote it. A line such as "return err" tells next to nothing.
	Weights []int

	lines []string
	count map[Fingerprint]int
}

// NewText takes a file's lines.
func NewText(lines []string) *Text {
	t := &Text{count: make(map[Fingerprint]int, len(lines))}
	for i, line := range lines {
		fingerprint := FingerprintOf(line)
		if fingerprint.Size > 0 {
			t.Fingerprints = append(t.Fingerprints, fingerprint)
			t.Indexes = append(t.Indexes, i)
			t.lines = append(t.lines, line)
			t.count[fingerprint]++
		}
	}
	const mostIfRepeated = 3
	for i, line := range t.lines {
		weight := Weight(line)
		if t.count[t.Fingerprints[i]] > 1 {
			weight = min((weight+3)/4, mostIfRepeated)
		}
		t.Weights = append(t.Weights, weight)
	}
	return t
}

// Line returns the text of the line that has Fingerprints[i].
func (t *Text) Line(i int) string { return t.lines[i] }

// IsRare reports whether a line has a word that is not common, and the text has it only once.
func (t *Text) IsRare(i int) bool { return t.Weights[i] > 1 && t.count[t.Fingerprints[i]] == 1 }

// WithoutOld returns those of some lines, given in order, that the file did not have before. That it had
// a line such as "}" says little, so one that stands between two new lines is new too.
func (t *Text) WithoutOld(lines []int, had func(Fingerprint) bool) (kept []int) {
	var undecided []int // the common lines that follow the last one kept
	next := -1          // the line that follows those
	for _, i := range lines {
		if i != next {
			undecided = nil
		}
		switch {
		case !had(t.Fingerprints[i]):
			kept = append(append(kept, undecided...), i)
			undecided, next = nil, i+1
		case i == next && t.Weights[i] < Telling:
			undecided, next = append(undecided, i), i+1
		}
	}
	return kept
}

// Telling is the weight from which a line, or a run of lines, is taken to be no coincidence within one file.
const Telling = 8

// Weight is the length of a line's words, without those that any program is full of, plus one.
func Weight(line string) int {
	weight := 1
	for word := range strings.FieldsFuncSeq(line, textx.NotAlphanumeric) {
		if !isCommon(word) {
			weight += len(word)
		}
	}
	return weight
}

func isCommon(word string) bool {
	switch word {
	case "if", "else", "elif", "for", "while", "do", "done", "then", "fi", "end", "switch", "case", "default", "break", "continue",
		"return", "try", "catch", "except", "finally", "throw", "raise", "pass", "defer", "await", "async", "new", "in", "not", "is", "as",
		"func", "function", "def", "fn", "class", "struct", "type", "var", "let", "const", "public", "private", "static", "void",
		"package", "import", "from", "export", "use", "main", "name", "self", "this", "strict",
		"nil", "null", "None", "undefined", "true", "false", "True", "False", "ok", "Ok", "err", "Err", "error", "Error", "Exception",
		"string", "int", "bool", "result", "Override", "div", "span", "Fatal", "Helper", "Parallel":
		return true
	}
	return false
}
