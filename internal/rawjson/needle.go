package rawjson

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// maxEscaping is how many times over a text may have been put into a JSON string.
const maxEscaping = 8

// A Needle finds a text however JSON has escaped it, and whatever its line endings.
type Needle struct {
	exact, text string
	// Substrings for a quick test. Every escaped form contains plain, unless it has a
	// \u escape. Even then it contains word, unless that escape is of a letter or digit.
	plain, word string
}

// NewNeedle returns the needle for a text, which must not be empty.
func NewNeedle(text string) *Needle {
	longest := func(breaks func(rune) bool) string {
		return slices.MaxFunc(append(strings.FieldsFunc(text, breaks), ""), func(a, b string) int { return len(a) - len(b) })
	}
	return &Needle{
		exact: text, text: withLF(string([]rune(text))), // a byte that is not UTF-8 is stored as U+FFFD
		plain: longest(mayBeEscaped),
		word:  longest(func(r rune) bool { return !isAlphanumeric(r) }),
	}
}

// mayBeEscaped reports whether a JSON encoder may write r in another form, \u escapes aside.
func mayBeEscaped(r rune) bool {
	switch r {
	case '"', '\\', '/', utf8.RuneError:
		return true
	}
	return r < ' '
}

// MayBeIn is a quick test, which is false for most documents that do not hold the text.
func (n *Needle) MayBeIn(s string) bool {
	if strings.Contains(s, n.plain) {
		return true
	}
	i := strings.Index(s, `\u`)
	if i >= 0 && strings.Contains(s, n.word) {
		return true
	}
	for ; i >= 0; i = strings.Index(s, `\u`) {
		if isAlphanumeric(readCodeUnit(s[i:])) {
			return true
		}
		s = s[i+2:]
	}
	return false
}

// In reports whether s, which may be any text, holds the needle.
func (n *Needle) In(s string) bool {
	if !n.MayBeIn(s) {
		return false
	}
	for range maxEscaping {
		if strings.Contains(s, n.exact) || strings.Contains(withLF(s), n.text) {
			return true
		}
		escaped := s
		s = unescape(s)
		if len(s) == len(escaped) {
			break
		}
	}
	return false
}

// InValues is In for each string and number of a valid document, and with keys
// for its keys too.
func (n *Needle) InValues(doc string, keys bool) (found bool) {
	if !n.MayBeIn(doc) {
		return false
	}
	hasEscapes := strings.Contains(n.exact, `\`) // it may have been copied from JSON
	Rewrite(doc, func(s Scalar) string {
		if !found && (keys || !s.IsName) {
			found = n.In(s.Text) || hasEscapes && strings.Contains(View(AppendQuote(nil, s.Text)), n.exact)
		}
		return s.Text
	})
	return found
}

// unescape undoes whatever looks like an escape, and leaves other backslashes.
func unescape(s string) string {
	i := strings.IndexByte(s, '\\')
	if i < 0 {
		return s
	}
	out := make([]byte, 0, len(s))
	for ; i >= 0; i = strings.IndexByte(s, '\\') {
		r, size := readEscape(s[i:])
		if size == 0 {
			r, size = '\\', 1
		}
		out = append(out, s[:i]...)
		out = utf8.AppendRune(out, r)
		s = s[i+size:]
	}
	return View(append(out, s...))
}

// withLF makes every line ending a newline. A terminal turns CRLF into CRCRLF.
func withLF(s string) string {
	if !strings.Contains(s, "\r") {
		return s
	}
	return strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n").Replace(s)
}

func isAlphanumeric(r rune) bool {
	isDigit := r >= '0' && r <= '9'
	isLetter := r|0x20 >= 'a' && r|0x20 <= 'z'
	return isDigit || isLetter
}
