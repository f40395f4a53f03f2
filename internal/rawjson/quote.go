package rawjson

import (
	"math/bits"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// AppendQuote appends s as a JSON string. Bytes that are not UTF-8 become
// U+FFFD. Whatever a terminal or a line splitter would act on is escaped.
func AppendQuote(dst []byte, s string) []byte {
	dst = append(dst, '"')
	for i := 0; i < len(s); {
		end := skipPlain(s, i)
		dst = append(dst, s[i:end]...)
		if end == len(s) {
			break
		}
		r, size := utf8.DecodeRuneInString(s[end:])
		dst = appendRune(dst, r)
		i = end + size
	}
	return append(dst, '"')
}

// AppendName appends an object's next key and its colon, after a comma unless
// the object has just been opened.
func AppendName(dst []byte, name string) []byte {
	if dst[len(dst)-1] != '{' {
		dst = append(dst, ',')
	}
	return append(AppendQuote(dst, name), ':')
}

// Unquote returns the text of a JSON string. A lone surrogate becomes U+FFFD.
func Unquote(quoted string) string {
	s := quoted[1 : len(quoted)-1]
	i := strings.IndexByte(s, '\\')
	if i < 0 {
		return s
	}
	text := make([]byte, 0, len(s))
	for ; i >= 0; i = strings.IndexByte(s, '\\') {
		text = append(text, s[:i]...)
		if c := shortEscapes[s[i+1]]; c != 0 {
			text = append(text, c)
			s = s[i+2:]
			continue
		}
		r, size := readEscape(s[i:])
		text = utf8.AppendRune(text, r)
		s = s[i+size:]
	}
	return View(append(text, s...))
}

// skipPlain returns the index of the first byte from i on that is not
// printable ASCII, or is a quote or a backslash. It tests eight bytes at a time.
func skipPlain(s string, i int) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	for ; i+8 <= len(s); i += 8 {
		b := s[i : i+8]
		w := uint64(b[0]) | uint64(b[1])<<8 | uint64(b[2])<<16 | uint64(b[3])<<24 |
			uint64(b[4])<<32 | uint64(b[5])<<40 | uint64(b[6])<<48 | uint64(b[7])<<56
		// Each of these sets the high bit of some byte if w has such a byte.
		aboveTilde := w | (w + ones)
		control := w - ones*' '
		quote := (w ^ ones*'"') - ones
		backslash := (w ^ ones*'\\') - ones
		// A carry or a borrow can set a wrong bit only above a right one.
		if found := (aboveTilde | control | quote | backslash) & highs; found != 0 {
			return i + bits.TrailingZeros64(found)/8
		}
	}
	for ; i < len(s); i++ {
		printable := s[i] >= ' ' && s[i] < 0x7f
		if !printable || s[i] == '"' || s[i] == '\\' {
			break
		}
	}
	return i
}

func appendRune(dst []byte, r rune) []byte {
	const digits = "0123456789abcdef"
	switch {
	case r == '"' || r == '\\':
		return append(dst, '\\', byte(r))
	case r == '\n':
		return append(dst, `\n`...)
	case r == '\r':
		return append(dst, `\r`...)
	case r == '\t':
		return append(dst, `\t`...)
	case r < ' ', r >= 0x7f && !isWrittenPlain(r):
		return append(dst, '\\', 'u', digits[r>>12], digits[r>>8&15], digits[r>>4&15], digits[r&15])
	}
	return utf8.AppendRune(dst, r)
}

// shortEscapes gives what a backslash and one more byte stand for, or 0.
var shortEscapes = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// isUsualEscape reports whether AppendQuote writes a backslash and c.
func isUsualEscape(c byte) bool {
	switch c {
	case 'n', '"', '\\', 't', 'r':
		return true
	}
	return false
}

// isWrittenPlain reports whether AppendQuote writes a character that is not ASCII as it is.
func isWrittenPlain(r rune) bool {
	return r > 0x9f && r != '\u2028' && r != '\u2029'
}

// readEscape reads the escape at the start of s. Its size is 0 if there is none.
func readEscape(s string) (r rune, size int) {
	if len(s) < 2 || s[0] != '\\' {
		return 0, 0
	}
	if c := shortEscapes[s[1]]; c != 0 {
		return rune(c), 2
	}
	r = readCodeUnit(s)
	if r < 0 {
		return 0, 0
	}
	if !utf16.IsSurrogate(r) {
		return r, 6
	}
	if pair := utf16.DecodeRune(r, readCodeUnit(s[6:])); pair != utf8.RuneError {
		return pair, 12
	}
	return utf8.RuneError, 6
}

// readCodeUnit reads a \uXXXX escape, or returns -1.
func readCodeUnit(s string) (r rune) {
	if len(s) < 6 || s[0] != '\\' || s[1] != 'u' {
		return -1
	}
	for i := 2; i < 6; i++ {
		switch c := s[i]; {
		case c >= '0' && c <= '9':
			r = r<<4 | rune(c-'0')
		case c|0x20 >= 'a' && c|0x20 <= 'f':
			r = r<<4 | rune(c|0x20-'a'+10)
		default:
			return -1
		}
	}
	return r
}

// Respell writes every escape in text that is meant to be JSON, valid or not,
// as AppendQuote would, so that none hides an ordinary character.
func Respell(s string) string {
	out := make([]byte, 0, len(s))
	for i := strings.IndexByte(s, '\\'); i >= 0; i = strings.IndexByte(s, '\\') {
		r, size := readEscape(s[i:])
		out = append(out, s[:i]...)
		if size == 0 {
			out, size = append(out, '\\'), 1
		} else {
			out = appendRune(out, r)
		}
		s = s[i+size:]
	}
	return View(append(out, s...))
}
