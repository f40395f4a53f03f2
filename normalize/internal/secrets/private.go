package secrets

import "strings"

const (
	privateOpen  = "<private>"
	privateClose = "</private>"
)

// private hides the span that opens at i, and reports whether a tag is there.
// A span that is never closed runs to the end of the text, unless its tag reads
// as a type argument or a mention.
func (sc *scanner) private(i int) bool {
	s := sc.text
	if at(s, i+1)|0x20 != 'p' || !hasPrefixFold(s[i:], privateOpen) {
		return false
	}
	if isQuotedTag(s, i) {
		return true
	}
	mention := isTagMention(s, i)
	// After one search has failed, mentions look only as far as the next tag.
	end := privateEnd(s, i, mention && sc.openPrivate)
	if end < 0 {
		sc.openPrivate = true
		if mention {
			return true
		}
		end = len(s)
	}
	sc.hide(i, end, "private")
	return true
}

// privateEnd returns the end of the tag that closes the one at i, or -1.
func privateEnd(s string, i int, flat bool) int {
	for depth := 1; ; {
		n := strings.IndexByte(s[i+1:], '<')
		if n < 0 {
			return -1
		}
		i += 1 + n
		switch {
		case hasPrefixFold(s[i:], privateClose):
			depth--
			if depth == 0 {
				return i + len(privateClose)
			}
		case !hasPrefixFold(s[i:], privateOpen):
		case flat:
			return -1
		case !isQuotedTag(s, i):
			depth++
		}
	}
}

// isQuotedTag reports whether the tag at i is alone between quotes.
func isQuotedTag(s string, i int) bool {
	end := i + len(privateOpen)
	n := quoteLen(s, end)
	return n > 0 && at(s, i-1) == s[end+n-1]
}

// isTagMention reports whether the tag at i is code, or is being talked about.
func isTagMention(s string, i int) bool {
	if isTypeArgument(s, i) {
		return true
	}
	end := i + len(privateOpen)
	before, next := at(s, i-1), at(s, end)
	if end == len(s) || among(next, ",.;)(>]}") || before == '`' {
		return true
	}
	if next != ' ' {
		return false
	}
	switch s[end+1 : skip(window(s, end, 16), end+1, letter)] {
	case "tag", "tags", "span", "spans", "element", "elements", "block", "blocks", "marker", "markers",
		"section", "sections":
		return true
	}
	return false
}

// isTypeArgument reports whether the tag at i reads as in List<Private> or Key::<private>.
func isTypeArgument(s string, i int) bool {
	before, next := at(s, i-1), at(s, i+len(privateOpen))
	afterIdentifier := is(before, ident) && at(s, i-2) != '\\'
	if !afterIdentifier && !strings.HasSuffix(s[:i], "::") {
		return false
	}
	if textFollows := is(next, alnum) || next >= 0x80; textFollows {
		return false
	}
	return s[i+1] == 'P' || before == ':' || is(at(s, skipBack(s, i, ident)), upper)
}
