package textx

import (
	"strings"
	"unicode"
)

// Ending returns s or, if it is longer than n bytes, "…" and at most n bytes from its
// end. They start with a whole line if one is near, and do not end in white space.
func Ending(s string, n int) string {
	if len(s) <= n {
		return s
	}
	s = strings.TrimRightFunc(s, unicode.IsSpace)
	end := Tail(s, n)
	if end == s {
		return s
	}
	if i := strings.IndexByte(end, '\n'); i >= 0 && i < n/2 {
		end = end[i:]
	}
	return "…" + end
}

// LastLines returns the last n lines of s that have a letter or a digit, printable, and each with
// at most width bytes from its end. A carriage return ends a line too, as in a progress bar.
func LastLines(s string, n, width int) []string {
	var lines []string
	for line := range strings.FieldsFuncSeq(s, func(r rune) bool { return r == '\n' || r == '\r' }) {
		if strings.ContainsFunc(line, unicode.IsLetter) || strings.ContainsFunc(line, unicode.IsDigit) {
			lines = append(lines, Printable(Ending(strings.TrimSpace(line), width)))
		}
	}
	return lines[max(len(lines)-n, 0):]
}
