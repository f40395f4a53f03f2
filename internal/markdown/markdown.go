// Package markdown puts anyone's text into Markdown so that it stays text.
package markdown

import (
	"strings"
	"unicode/utf8"

	"github.com/hookledger/hookledger/internal/textx"
)

// Escape returns s as inline Markdown that shows as plain text, on one line.
// It must not stand at the start of a line, where more characters have a meaning.
func Escape(s string) string {
	s = textx.Printable(strings.Join(strings.Fields(s), " "))
	var b strings.Builder
	var previous rune
	for i, r := range s {
		next, _ := utf8.DecodeRuneInString(s[i+utf8.RuneLen(r):])
		// Inside a word an underscore means nothing, and names are easier to find without the backslash.
		isEmphasis := r == '_' && (!textx.IsAlphanumeric(previous) || !textx.IsAlphanumeric(next))
		if isEmphasis || strings.ContainsRune("\\`*[]<>&~|$", r) {
			b.WriteByte('\\')
		}
		b.WriteRune(r)
		previous = r
	}
	return b.String()
}
