package markdown

import (
	"strings"

	"github.com/hookledger/hookledger/internal/textx"
)

// CodeSpan returns s as inline Markdown code, on one line of at most width characters.
func CodeSpan(s string, width int) string {
	s = textx.OneLine(s, width)
	if ticks := ticksFor(s, "`"); ticks != "`" {
		return ticks + " " + s + " " + ticks
	}
	return "`" + s + "`"
}

// Fenced returns s as a Markdown code block that nothing in s can close.
func Fenced(language, s string) string {
	ticks := ticksFor(s, "```")
	return ticks + language + "\n" + textx.Printable(s) + "\n" + ticks + "\n"
}

func ticksFor(s, ticks string) string {
	for strings.Contains(s, ticks) {
		ticks += "`"
	}
	return ticks
}
