package textx

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// LazyRegexp compiles a pattern at its first use, so that a hook does not pay for it at start-up.
func LazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// HasAnyPrefix reports whether s starts with one of the prefixes.
func HasAnyPrefix(s string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(s, prefix) {
			return true
		}
	}
	return false
}

// IsAlphanumeric reports whether r is a letter or a digit of any script.
func IsAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// NotAlphanumeric is the opposite of IsAlphanumeric, for splitting a text into words.
func NotAlphanumeric(r rune) bool { return !IsAlphanumeric(r) }

// IsText reports whether s is valid UTF-8 with no zero byte.
func IsText(s string) bool { return utf8.ValidString(s) && !strings.ContainsRune(s, 0) }
