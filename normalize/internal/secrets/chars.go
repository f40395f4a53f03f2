package secrets

import "strings"

// A class is a set of bytes.
type class uint16

const (
	digit class = 1 << iota
	lowerHex
	lowerRest
	upper
	underscore
	dash
	dot
	plusSlash
	equals
	tilde
	blank
	newline
	quote
	trigger // punctuation at which some rule starts

	lower     = lowerHex | lowerRest
	letter    = lower | upper
	alnum     = letter | digit
	hex       = digit | lowerHex
	ident     = alnum | underscore
	base64URL = ident | dash
	base64    = alnum | plusSlash | equals
	word      = base64URL | dot
	token68   = word | base64 | tilde // credentials as RFC 9110 spells them
	space     = blank | newline
)

const (
	escape         = 0x1b
	fullWidthColon = "\uff1a"
	fullWidthLead  = 0xef // the first byte of fullWidthColon

	// maxLookahead bounds how far a rule reads before it commits to a match. Rules that
	// may fail at every position stay linear because of it.
	maxLookahead = 256
)

var classes = [256]class{
	'0': digit, '1': digit, '2': digit, '3': digit, '4': digit, '5': digit, '6': digit,
	'7': digit, '8': digit, '9': digit,
	'a': lowerHex, 'b': lowerHex, 'c': lowerHex, 'd': lowerHex, 'e': lowerHex, 'f': lowerHex,
	'g': lowerRest, 'h': lowerRest, 'i': lowerRest, 'j': lowerRest, 'k': lowerRest, 'l': lowerRest, 'm': lowerRest,
	'n': lowerRest, 'o': lowerRest, 'p': lowerRest, 'q': lowerRest, 'r': lowerRest, 's': lowerRest, 't': lowerRest,
	'u': lowerRest, 'v': lowerRest, 'w': lowerRest, 'x': lowerRest, 'y': lowerRest, 'z': lowerRest,
	'A': upper, 'B': upper, 'C': upper, 'D': upper, 'E': upper, 'F': upper, 'G': upper,
	'H': upper, 'I': upper, 'J': upper, 'K': upper, 'L': upper, 'M': upper, 'N': upper,
	'O': upper, 'P': upper, 'Q': upper, 'R': upper, 'S': upper, 'T': upper, 'U': upper,
	'V': upper, 'W': upper, 'X': upper, 'Y': upper, 'Z': upper,
	'_': underscore, '-': dash, '.': dot, '+': plusSlash, '/': plusSlash, '=': equals | trigger, '~': tilde,
	' ': blank, '\t': blank, '\n': newline, '\r': newline, '"': quote, '\'': quote, '`': quote,
	':': trigger, '<': trigger, '@': trigger, ',': trigger, '(': trigger, '%': trigger, '\\': trigger,
	'|': trigger, '?': trigger, escape: trigger, fullWidthLead: trigger,
	// The first bytes of kana, and of the Chinese characters that start a name.
	0xe3: trigger, 0xe4: trigger, 0xe5: trigger, 0xe6: trigger, 0xe7: trigger, 0xe8: trigger,
}

func is(b byte, c class) bool { return classes[b]&c != 0 }

// at returns s[i], or 0 outside s.
func at(s string, i int) byte {
	if i < 0 || i >= len(s) {
		return 0
	}
	return s[i]
}

// among reports whether b is one of the bytes of set.
func among(b byte, set string) bool { return strings.IndexByte(set, b) >= 0 }

// window cuts s off n bytes after i, so that indexes into it stay valid.
func window(s string, i, n int) string { return s[:min(len(s), i+n)] }

// skip returns the end of the run of c that starts at i.
func skip(s string, i int, c class) int {
	for i < len(s) && is(s[i], c) {
		i++
	}
	return i
}

// skipBack returns the start of the run of c that ends at i, within maxLookahead.
func skipBack(s string, i int, c class) int {
	for stop := max(0, i-maxLookahead); i > stop && is(s[i-1], c); {
		i--
	}
	return i
}

// only reports whether s is not empty and all its bytes are in c.
func only(s string, c class) bool { return s != "" && skip(s, 0, c) == len(s) }

// has reports whether some byte of s is in c.
func has(s string, c class) bool {
	for i := range len(s) {
		if is(s[i], c) {
			return true
		}
	}
	return false
}

func hasPrefixFold(s, prefix string) bool {
	return len(s) >= len(prefix) && strings.EqualFold(s[:len(prefix)], prefix)
}

func hasSuffixFold(s, suffix string) bool {
	return len(s) >= len(suffix) && strings.EqualFold(s[len(s)-len(suffix):], suffix)
}

// containsFold reports whether s holds sub, which starts with a lower-case letter.
func containsFold(s, sub string) bool {
	for i := range len(s) - len(sub) + 1 {
		if s[i]|0x20 == sub[0] && hasPrefixFold(s[i:], sub) {
			return true
		}
	}
	return false
}

// A wordBuffer lets a switch compare a word in any case without allocating.
type wordBuffer [24]byte

// fold returns w in lower case, or nothing if it is longer than any keyword.
func (b *wordBuffer) fold(w string) []byte {
	if len(w) > len(b) {
		return nil
	}
	for i := range len(w) {
		b[i] = w[i]
		if is(w[i], upper) {
			b[i] |= 0x20
		}
	}
	return b[:len(w)]
}
