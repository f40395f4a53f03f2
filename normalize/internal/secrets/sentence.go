package secrets

import (
	"strings"
	"unicode/utf8"
)

// A link is what ties a value to the name before it in a sentence.
type link uint8

const (
	unlinked      link = iota
	linkDirection      // "to"
	linkCopula         // "is", or a colon
)

// A clause reads the words that follow a name, such as "for the staging server
// is now", and stops at each place where the value could be.
type clause struct {
	text    string // cut off where the clause has to end
	cue     string // the word before it. The same word again starts a clause of its own.
	foreign bool   // the name is not English
	free    bool   // any words may follow the name, not only those that qualify it

	at    int
	link  link // the latest, if only fillers have come since
	words int  // passed, apart from links and fillers

	visited bool // the caller has seen this place
}

const (
	clauseBytes = 160
	clauseWords = 16 // a Chinese or Japanese character counts as one
)

// clauseAfter returns the clause that follows a word.
func (sc *scanner) clauseAfter(cue span) clause {
	return clause{text: window(sc.text, cue.end, clauseBytes), cue: sc.word(cue), at: cue.end}
}

// next moves to the next word that is no link, and reports whether the clause goes on.
func (c *clause) next() bool {
	if c.visited && !c.skipWord() {
		return false
	}
	c.visited = true
	for {
		c.at = skipSpacing(c.text, c.at)
		length, kind := c.linkHere()
		if length == 0 {
			return c.at < len(c.text) && markerLen(c.text[c.at:]) == 0
		}
		c.at += length
		c.link = max(c.link, kind)
		if c.text[c.at-1] == ':' {
			c.at = skipToLoneWord(c.text, c.at)
		}
	}
}

// linkHere measures the link or filler at the current place.
func (c *clause) linkHere() (int, link) {
	s := c.text[c.at:]
	switch {
	case strings.HasPrefix(s, "->"), strings.HasPrefix(s, "=>"), strings.HasPrefix(s, "- "):
		if at(s, 1) == ' ' || at(s, 2) == ' ' {
			return 2, linkDirection
		}
	case strings.HasPrefix(s, "'s "), strings.HasPrefix(s, "| ") && c.words == 0:
		return 2, linkDirection
	case c.link != unlinked && (strings.HasPrefix(s, "、") || strings.HasPrefix(s, "，")):
		return cjkRuneLen, unlinked
	case at(s, 0) == ':' && !among(at(s, 1), ":=/"), strings.HasPrefix(s, "= "):
		return 1, linkCopula
	case at(s, 0) >= firstCJKByte:
		char := window(s, 0, cjkRuneLen)
		if cjkCopulas.has(char) {
			return cjkRuneLen, linkCopula
		}
		if cjkDirections.has(char) {
			return cjkRuneLen, linkDirection
		}
	}
	w := s[:latinEnd(s, 0)]
	if after := at(s, len(w)); !is(after, blank) && after != ':' && after < utf8.RuneSelf {
		return 0, unlinked // the start of a value, as in is-1234
	}
	switch {
	case copulas.has(w):
		return len(w), linkCopula
	case directions.has(w), c.foreign && foreignDirections.has(w):
		return len(w), linkDirection
	case fillers.has(w):
		return len(w), unlinked
	}
	return 0, unlinked
}

// skipWord passes a word that is not the value, unless it ends the clause.
func (c *clause) skipWord() bool {
	s, start := c.text, c.at
	wasLinked := c.link
	first := c.words == 0
	c.link = unlinked
	c.words++
	repeatsCue := strings.HasPrefix(s[start:], c.cue) && !is(at(s, start+len(c.cue)), word)
	if c.words > clauseWords || repeatsCue {
		return false
	}
	if s[start] >= firstCJKByte {
		c.at = min(start+cjkRuneLen, len(s))
		c.free = true
		return !cjkStops.has(s[start:c.at]) && (!first || cjkProperties.prefixLen(s[start:]) == 0)
	}
	if end := parentheticalEnd(s, start); end > start && wasLinked == unlinked {
		c.at = end
		return true
	}
	c.at = plainEnd(s, start)
	w := s[start:c.at]
	switch {
	case w == "", conjunctions.has(w):
		return false
	case wasLinked == linkCopula && !c.free:
		return w == "used" || w == "this" || w == "following" // otherwise it has said what the secret is like
	case first && wasLinked == unlinked && !c.free:
		return qualifiers.has(w)
	}
	return true
}

// parentheticalEnd returns the end of the remark in brackets or between commas at i, or i.
// Between commas it counts only if "is" or the like follows.
func parentheticalEnd(s string, i int) int {
	if s[i] != '(' && s[i] != ',' {
		return i
	}
	length := strings.IndexAny(s[i+1:], "),\"\n")
	if length < 0 {
		return i
	}
	end := i + length + 2
	next := skip(s, end, blank)
	isBracket := s[i] == '(' && s[end-1] == ')'
	isBetweenCommas := s[i] == ',' && s[end-1] == ',' && copulas.has(s[next:latinEnd(s, next)])
	if isBracket || isBetweenCommas {
		return end
	}
	return i
}

const (
	firstCJKByte = 0xe2 // the first byte of typographic marks, Chinese and Japanese
	cjkRuneLen   = 3
)

// latinEnd returns the end of the word at i, with its accents and apostrophes.
func latinEnd(s string, i int) int {
	for i < len(s) {
		switch {
		case is(s[i], letter), s[i] == '\'' && is(at(s, i-1), letter) && is(at(s, i+1), letter):
			i++
		case s[i] == 0xc3 && i+1 < len(s):
			i += 2
		case strings.HasPrefix(s[i:], "’e"):
			i += len("’")
		default:
			return i
		}
	}
	return i
}

// plainEnd returns the end of a word that a clause may hold, such as a name in
// quotes or an address. It is i at punctuation that ends a sentence.
func plainEnd(s string, i int) int {
	for i < len(s) {
		b, next := s[i], at(s, i+1)
		switch {
		case b == '.' && !is(next, alnum):
			return i
		case is(b, word), among(b, "()@/'`"), b > 0xc2 && b < firstCJKByte, b&0xc0 == 0x80:
			i++
		case quoteLen(s, i) > 0 && quotesWord(s, i):
			i += quoteLen(s, i)
		default:
			return i
		}
	}
	return i
}

// quotesWord reports whether the quote at i has a word on one side and a space on
// the other, unlike one that bounds a string in JSON.
func quotesWord(s string, i int) bool {
	before, after := at(s, i-1), at(s, i+quoteLen(s, i))
	opens := before == ' ' && is(after, alnum)
	closes := is(before, alnum) && after == ' '
	return opens || closes
}

// skipSpacing passes blanks of any width, and Markdown's emphasis.
func skipSpacing(s string, i int) int {
	for {
		i = skip(s, i, blank)
		rest := s[i:]
		switch {
		case strings.HasPrefix(rest, "\u00a0"), strings.HasPrefix(rest, "**") && at(rest, 2) != '*':
			i += 2
		case strings.HasPrefix(rest, "\u3000"), strings.HasPrefix(rest, "\u202f"):
			i += cjkRuneLen
		default:
			return i
		}
	}
}

// skipToLoneWord passes the line breaks at i if the next line is one word that
// looks like a password.
func skipToLoneWord(s string, i int) int {
	start := skipBreaks(s, i)
	end := bareValueEnd(s, start)
	v := s[start:end]
	aloneOnNextLine := endsLine(s, i) && endsLine(s, end)
	if aloneOnNextLine && looksLikePassword(v) && !strings.ContainsAny(v, ":=(._") {
		return start
	}
	return i
}

// quoteMarks are the typographic ones, opening and closing.
var quoteMarks = [...][2]string{{"“", "”"}, {"„", "“"}, {"‘", "’"}, {"«", "»"}, {"「", "」"}, {"『", "』"}, {"【", "】"}}

// proseValue returns the value at i in a sentence, and whether it is in quotes.
func proseValue(s string, i int) (v span, inQuotes bool) {
	near := window(s, i, maxLookahead)
	if quoteLen(s, i) > 0 {
		start, end, closed := quoted(near, i)
		if !closed || closesString(s, i, start) {
			return span{i, i}, false
		}
		return span{start, end}, s[start-1] != '`'
	}
	for _, marks := range &quoteMarks {
		if !strings.HasPrefix(s[i:], marks[0]) {
			continue
		}
		start := skipSpacing(near, min(i+len(marks[0]), len(near)))
		inner, _, closed := strings.Cut(near[start:], marks[1])
		if !closed || strings.ContainsAny(inner, "\"\\\n") {
			return span{i, i}, false
		}
		return span{start, start + len(strings.TrimRight(inner, " \u00a0\u202f"))}, true
	}
	if end := fullWidthEnd(near, i); end > i {
		return span{i, end}, false
	}
	end := bareValueEnd(s, i)
	if end-i >= maxLookahead-1 {
		return span{i, end}, false
	}
	text := strings.TrimSuffix(strings.TrimRight(s[i:end], ".:?"), "**")
	return span{i, i + len(text)}, false
}

// fullWidthEnd returns the end of the run of full-width letters and digits at i.
func fullWidthEnd(s string, i int) int {
	for {
		r, size := utf8.DecodeRuneInString(s[i:])
		if !isFullWidthWordRune(r) {
			return i
		}
		i += size
	}
}

func isFullWidthWordRune(r rune) bool {
	switch {
	case r >= '０' && r <= '９',
		r >= 'Ａ' && r <= 'Ｚ',
		r >= 'ａ' && r <= 'ｚ':
		return true
	}
	return r == '－' || r == '＿' || r == '＠'
}

// endsClause reports whether nothing more is said after i.
func endsClause(s string, i int) bool {
	if endsLine(s, i) || s[i] >= firstCJKByte {
		return true
	}
	return among(s[i], `.,;!)"`) && !is(at(s, i+1), alnum)
}
