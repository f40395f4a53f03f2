package textx

import (
	"strings"
	"unicode/utf8"
)

// EscapeMarkdown returns s as inline Markdown that shows as plain text, on one line.
// It must not stand at the start of a line, where more characters have a meaning.
func EscapeMarkdown(s string) string {
	s = Printable(strings.Join(strings.Fields(s), " "))
	var b strings.Builder
	var previous rune
	for i, r := range s {
		next, _ := utf8.DecodeRuneInString(s[i+utf8.RuneLen(r):])
		// Inside a word an underscore means nothing, and names are easier to find without the backslash.
		isEmphasis := r == '_' && (!IsAlphanumeric(previous) || !IsAlphanumeric(next))
		if isEmphasis || strings.ContainsRune("\\`*[]<>&~|$", r) {
			b.WriteByte('\\')
		}
		b.WriteRune(r)
		previous = r
	}
	return b.String()
}

// CodeSpan returns s as inline Markdown code, on one line of at most width characters.
func CodeSpan(s string, width int) string {
	s = OneLine(s, width)
	if ticks := ticksFor(s, "`"); ticks != "`" {
		return ticks + " " + s + " " + ticks
	}
	return "`" + s + "`"
}

// CodeBlock returns s as a Markdown code block that nothing in s can close.
func CodeBlock(language, s string) string {
	ticks := ticksFor(s, "```")
	return ticks + language + "\n" + Printable(s) + "\n" + ticks + "\n"
}

func ticksFor(s, ticks string) string {
	for strings.Contains(s, ticks) {
		ticks += "`"
	}
	return ticks
}
