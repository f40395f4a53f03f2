// Package textx formats text for a person to read: shortened, safe to print, and
// with counts and durations in words. It also has a few tests of text that strings lacks.
package textx

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Head returns at most n bytes from the start of s, in whole characters.
func Head(s string, n int) string {
	if len(s) <= n {
		return s
	}
	for n > 0 && !utf8.RuneStart(s[n]) {
		n--
	}
	return s[:n]
}

// Tail returns at most n bytes from the end of s, in whole characters.
func Tail(s string, n int) string {
	i := max(len(s)-n, 0)
	for i < len(s) && !utf8.RuneStart(s[i]) {
		i++
	}
	return s[i:]
}

// Printable replaces whatever a terminal would act on, except newlines and
// tabs, by a visible stand-in.
func Printable(s string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r >= ' ' && r <= '~', r == '\n', r == '\t':
			return r
		case r < ' ':
			return '␀' + r // the Control Pictures block is in ASCII's order
		case unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r), r == '\u2028', r == '\u2029':
			return utf8.RuneError
		}
		return r
	}, strings.ReplaceAll(s, "\r\n", "\n"))
}

// OneLine returns s as one printable line of at most width characters.
func OneLine(s string, width int) string {
	head := Head(s, 16*width)
	line := []rune(Printable(strings.Join(strings.Fields(head), " ")))
	if len(line) <= width && len(head) == len(s) {
		return string(line)
	}
	return string(line[:min(len(line), width-1)]) + "…"
}

// Clip returns s, or if it is longer than limit bytes, its start and its end in
// whole characters, round a marker that says how much is missing.
func Clip(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	head, tail := Head(s, limit-limit/4), Tail(s, limit/4)
	return head + "…[clipped " + strconv.Itoa(len(s)-len(head)-len(tail)) + " bytes]…" + tail
}

// BothEnds keeps n bytes of s, and puts "…" in the place of its middle.
func BothEnds(s string, n int) string {
	if len(s) <= n {
		return s
	}
	return Head(s, n-n/2) + "…" + Tail(s, n/2)
}

// ShortID is enough of an id to pass to --session. Some hosts' ids start with
// the time, so that takes more than the usual eight characters.
func ShortID(id string) string {
	return strings.TrimSuffix(OneLine(Head(id, 13), 13), "…")
}
