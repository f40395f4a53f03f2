package statement

import (
	"strings"
	"unicode/utf8"
)

const (
	maxLiteral = 120  // bytes in a quoted name or command
	maxQuote   = 2000 // bytes in a quotation within a paragraph
	// elision stands where a quotation was. A clause that holds it has lost
	// part of its meaning.
	elision = `"…"`
)

// closer returns the mark that ends a quotation opened at s[i], if one is.
func closer(s string, i int) (closers string, size int) {
	r, size := utf8.DecodeRuneInString(s[i:])
	switch r {
	case '`':
		return "`", size
	case '“':
		return "”\"", size
	case '„':
		return "“”\"", size
	case '«':
		return "»", size
	case '「', '『':
		return "」』", size
	case '"', '\'', '‘':
		if before, _ := utf8.DecodeLastRuneInString(s[:i]); alphanumeric(before) {
			return "", 0 // an apostrophe, or inches
		}
		if r == '"' {
			return "\"”", size
		}
		return "'’", size
	}
	return "", 0
}

// quoteEnd returns the end of the quotation that opens at s[i] and closes
// within limit bytes, or 0.
func quoteEnd(s string, i, limit int) int {
	closers, size := closer(s, i)
	if closers == "" {
		return 0
	}
	for j, r := range s[i+size : min(len(s), i+size+limit)] {
		if !strings.ContainsRune(closers, r) {
			continue
		}
		if end := i + size + j + utf8.RuneLen(r); closers[0] != '\'' || !alphanumeric(runeAt(s, end)) {
			return end
		}
	}
	return 0
}

// withoutQuotations elides what is quoted as speech, and keeps what is quoted
// as a name. A double quote that never closes takes the rest of its line.
func withoutQuotations(s string) string {
	var b strings.Builder
	copied := 0
	// Giving up after many marks that never close keeps the search cheap.
	for i, misses := 0, 0; i < len(s); {
		closers, size := closer(s, i)
		if closers == "" {
			i++
			continue
		}
		limit := maxQuote
		if misses > 16 {
			limit = maxLiteral
		}
		end := quoteEnd(s, i, limit)
		closed := end > 0
		if !closed {
			misses++
			if closers[0] == '\'' || closers[0] == '`' {
				i += size
				continue
			}
			line, _, _ := strings.Cut(s[i:], "\n")
			end = i + len(line)
		}
		if !closed || isSpeech(s[i+size:end], closers[0] == '`') {
			b.WriteString(s[copied:i])
			b.WriteString(elision)
			copied = end
		}
		i = end
	}
	if copied == 0 {
		return s
	}
	return b.String() + s[copied:]
}

// isSpeech tells a quoted sentence from a quoted name or command.
func isSpeech(quoted string, code bool) bool {
	if len(quoted) > maxLiteral || strings.Contains(quoted, "\n") {
		return true
	}
	words := tokenize(quoted)
	if len(words) < 3 {
		return false
	}
	words = detect(words, &english).tag(words)
	return !code && len(words) > 7 || marksOf(words).has(we|me|our|habit|standing|keep|prohibit|must)
}
