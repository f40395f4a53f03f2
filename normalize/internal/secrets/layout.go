package secrets

import "strings"

// ansiLen returns the length of the terminal control sequence that s starts
// with, raw or spelled out as in JSON and source code, or 0.
func ansiLen(s string) int {
	i := 0
	switch {
	case at(s, 0) == escape:
		i = 1
	case at(s, 0) != '\\':
		return 0
	case hasPrefixFold(s, `\u001b`):
		i = 6
	case hasPrefixFold(s, `\x1b`), strings.HasPrefix(s, `\033`):
		i = 4
	case at(s, 1) == 'e':
		i = 2
	}
	if i == 0 || at(s, i) != '[' {
		return 0
	}
	i++
	for i < 40 && (is(at(s, i), digit) || among(at(s, i), ";?")) {
		i++
	}
	if !is(at(s, i), letter) {
		return 0
	}
	return i + 1
}

// escapeLen returns the length of the colour code or backslash escape that s
// starts with, or 0. The letters of an escape are no part of the next word.
func escapeLen(s string) int {
	if n := ansiLen(s); n > 0 || at(s, 0) != '\\' {
		return n
	}
	switch at(s, 1) {
	case 'n', 'r', 't':
		return 2
	case 'u':
		if len(s) >= 6 && is(s[2], digit|upper|lowerHex) && only(s[3:6], hex|upper) {
			return 6
		}
	}
	return 0
}

// skipPadding passes the blanks and colour codes at i.
func skipPadding(s string, i int) int {
	for {
		i = skip(s, i, blank)
		n := ansiLen(s[i:])
		if n == 0 {
			return i
		}
		i += n
	}
}

// breakLen returns the length of the line break at i, real or escaped, or 0.
func breakLen(s string, i int) int {
	j := i
	for j-i < 4 && at(s, j) == '\\' {
		j++
	}
	isReal := j == i && is(at(s, i), newline)
	isEscaped := j > i && among(at(s, j), "nr")
	if isReal || isEscaped {
		return j + 1 - i
	}
	return 0
}

// followsEscapedNewline reports whether a backslash and an n come right before i.
func followsEscapedNewline(s string, i int) bool {
	return at(s, i-1) == 'n' && at(s, i-2) == '\\'
}

// lineEnd returns the index of the first line break from i on, or len(s).
func lineEnd(s string, i int) int {
	for i < len(s) && breakLen(s, i) == 0 {
		i++
	}
	return i
}

// endsLine reports whether at most a comment follows i on its line.
func endsLine(s string, i int) bool {
	j := skipPadding(window(s, i, maxLookahead), i)
	if j == len(s) || breakLen(s, j) > 0 {
		return true
	}
	return j > i && s[j] == '#'
}

// lineStart returns where the line holding i starts, within maxLookahead.
func lineStart(s string, i int) int {
	for stop := max(0, i-maxLookahead); i > stop; i-- {
		if s[i-1] == '\n' || followsEscapedNewline(s, i) {
			break
		}
	}
	return i
}

// startsLine reports whether only indentation, a line number, or a list, diff
// or comment mark comes before i on its line or in its string.
func startsLine(s string, i int) bool {
	i = skipBack(s, i, blank|digit|dash|plusSlash)
	if i == 0 {
		return true
	}
	switch s[i-1] {
	case '\n':
		return true
	case 'n':
		return followsEscapedNewline(s, i)
	case '"':
		return !is(at(s, i), blank)
	case ':', '|': // after a line number
		return is(at(s, i-2), digit)
	case '#', '>':
		return i == 1 || s[i-2] == '\n'
	}
	return strings.HasSuffix(s[:i], "→")
}

// quoteLen returns the length of the quote at i, with the backslashes that it
// has gained inside up to three levels of JSON strings, or 0.
func quoteLen(s string, i int) int {
	j := i
	for j-i < 7 && at(s, j) == '\\' {
		j++
	}
	if !is(at(s, j), quote) {
		return 0
	}
	return j + 1 - i
}

// quoted returns the contents of the string that opens at i. A string that is
// not closed ends with its line, or with the string around it.
func quoted(s string, i int) (start, end int, closed bool) {
	n := quoteLen(s, i)
	start = i + n
	q, escapes := s[start-1], 0
	if open := s[i:start]; strings.HasPrefix(s[start:], open) && strings.HasPrefix(s[start+n:], open) {
		start += 2 * n
	}
	for end = start; end < len(s) && !is(s[end], newline); end++ {
		switch {
		case s[end] == '\\':
			escapes++
			continue
		case s[end] != q:
		case escapes%(2*n) == n-1:
			return start, end - (n - 1), true
		case escapes < n-1 || n > 1 && escapes%2 == 0:
			return start, end - escapes, false
		}
		escapes = 0
	}
	return start, end, false
}

// isObjectKey reports whether the string that opens at i is followed by a colon.
func isObjectKey(s string, i int) bool {
	_, end, closed := quoted(window(s, i, maxLookahead), i)
	return closed && at(s, end+quoteLen(s, end)) == ':'
}

// stringEnd returns where the JSON string that holds i ends, or len(s). A line
// break in that string is written with the given number of backslashes.
func stringEnd(s string, i, escapes int) int {
	for run := 0; i < len(s); i++ {
		if s[i] == '"' && run%(2*escapes) < escapes {
			return i - run%(2*escapes)
		}
		run++
		if s[i] != '\\' {
			run = 0
		}
	}
	return i
}

// closesString reports whether the quote at i, which ends at next, closes a
// string such as "password: " rather than opening a value.
func closesString(s string, i, next int) bool {
	b := at(s, next)
	if is(b, alnum) {
		return false
	}
	if is(b, space) || among(b, "),;") {
		return true
	}
	// The count of quotes can mislead, and code does not look like a password.
	if start, end, closed := quoted(window(s, i, 80), i); closed && isPasswordWord(s[start:end]) {
		return false
	}
	return strings.Count(s[lineStart(s, i):i], s[next-1:next])%2 == 1
}

// isPasswordWord reports whether v looks like a password, and not like the code or the
// JSON between two strings.
func isPasswordWord(v string) bool {
	if !looksLikePassword(v) || has(v, space|quote) {
		return false
	}
	return !among(v[0], "+.:]}") && !strings.ContainsAny(v, ",(")
}

// endsString reports whether the quote at i closes a string in JSON.
func endsString(s string, i int) bool {
	return at(s, i) == '"' && among(at(s, i+1), ",}]")
}

// bareEnd returns the end of the unquoted value at i. Punctuation belongs to
// the value unless what follows shows it to be a delimiter.
func bareEnd(s string, i int) int {
	for depth := 0; i < len(s); i++ {
		b, next := s[i], at(s, i+1)
		switch {
		case is(b, word):
		case b <= ' ', b >= 0xe0, is(b, quote): // from 0xe0: CJK text and typographic marks
			return i
		case b == '\\':
			if !is(next, alnum) || among(next, "nrtubf") || ansiLen(s[i:]) > 0 {
				return i
			}
		case b == '<':
			if next == '/' {
				return i
			}
		case among(b, "([{"):
			depth++
		case among(b, ")]}"):
			if depth == 0 && !is(next, alnum) {
				return i
			}
			depth = max(0, depth-1)
		case among(b, "&;,|"):
			valueGoesOn := is(next, alnum) || among(next, "!@#%^*")
			if !valueGoesOn || startsPair(s, i+1) {
				return i
			}
		}
	}
	return i
}

// startsPair reports whether a name and its = or : start at i. The name may be
// several capitalized words, as in "Initial Catalog=".
func startsPair(s string, i int) bool {
	c := word
	if is(at(s, i), upper) {
		c |= blank
	}
	j := skip(window(s, i, 40), i, c)
	return j > i && among(at(s, j), "=:") || strings.HasPrefix(s[i:], "amp;")
}

// bareValueEnd is bareEnd, limited to [maxLookahead] bytes. A rule that accepts the value
// finds the rest of it with fullEnd.
func bareValueEnd(s string, i int) int {
	return bareEnd(window(s, i, maxLookahead), i)
}

// fullEnd completes the bare value s[start:end] if bareValueEnd cut it short.
func fullEnd(s string, start, end int) int {
	if end-start < maxLookahead-1 {
		return end
	}
	return bareEnd(s, runeEnd(s, end))
}

// runeEnd moves i past the rest of a character that a window has cut in two.
func runeEnd(s string, i int) int {
	for i < len(s) && s[i]&0xc0 == 0x80 {
		i++
	}
	return i
}
