package secrets

import "strings"

// operatorLen returns the length of the "or else" operator at i, or 0.
func operatorLen(s string, i int) int {
	switch window(s, i, 2)[i:] {
	case "||", "??", "?:":
		return 2
	case "or":
		if is(at(s, i-1), blank) && is(at(s, i+2), space) {
			return 2
		}
	}
	return 0
}

// fallback hides the string in env.API_KEY || "x", at the operator that follows
// the word w.
func (sc *scanner) fallback(w span, op int) {
	s := sc.text
	if operatorLen(s, op) == 0 || op-w.end > 16 {
		return
	}
	if between := s[w.end:op]; strings.Trim(between, "\\\"')] \t\r\n") != "" {
		return
	}
	i := skipBreaks(s, op+2)
	if quoteLen(s, i) == 0 {
		return
	}
	// Prose and comparisons look the same, so a plain word needs a variable's name.
	text := sc.word(w)
	n := classify(text)
	if n.level == levelNone {
		return
	}
	variable := text[strings.LastIndexByte(text, '.')+1:]
	if isSnakeEnvName(variable) || isMixedString(s, i) {
		sc.literal(n, i)
	}
}

// isMixedString reports whether the string at i is one word, and no plain one.
func isMixedString(s string, i int) bool {
	start, end, closed := quoted(s, i)
	v := s[start:end]
	if !closed || has(v, blank) {
		return false
	}
	return isMixed(v) || isRandom(v)
}

// defaults hides the strings that the expression at i, given to n, falls back
// on: a.b || "x", or getenv("A", "x").
func (sc *scanner) defaults(n name, i int) {
	s := window(sc.text, i, maxLookahead)
	for i < len(s) && is(s[i], ident) {
		start := i
		for i = skip(s, i, word); among(at(s, i), "(["); {
			if s[i] == '(' && containsFold(s[start:i], "env") {
				sc.secondArgument(n, i+1)
			}
			length := strings.IndexAny(s[i:], ")]\n")
			if length < 0 || s[i+length] == '\n' {
				return
			}
			i = skip(s, i+length+1, word)
		}
		i = skip(s, i, space)
		if operatorLen(s, i) == 0 {
			return
		}
		i = skipBreaks(s, i+2)
		if quoteLen(s, i) > 0 {
			sc.literal(n, i)
		}
	}
}

// secondArgument hides the string that follows the string at i in a call.
func (sc *scanner) secondArgument(n name, i int) {
	s := window(sc.text, i, maxLookahead)
	i = skip(s, i, space)
	if quoteLen(s, i) == 0 {
		return
	}
	_, end, closed := quoted(s, i)
	end += quoteLen(s, end)
	if closed && at(s, end) == ',' {
		i = skip(s, end+1, space)
		if strings.HasPrefix(s[i:], "default=") {
			i += len("default=")
		}
		sc.literal(n, i)
	}
}

// list hides the strings of the list at i that n accepts. Words stay, since
// such a list as often holds the names of secrets.
func (sc *scanner) list(n name, i int) {
	// Each list may be read past this many strings without progress.
	const maxKept = 16
	s := sc.text
	i += quoteLen(s, i)
	if strings.HasPrefix(s[i:], "[]string{") {
		i += len("[]string")
	} else if !among(at(s, i), "[(") {
		return
	}
	i = skipBreaks(s, i+1)
	for q, kept := quoteLen(s, i), 0; q > 0 && quoteLen(s, i) == q && kept < maxKept; {
		start, end, closed := quoted(s, i)
		if !closed || closesString(s, i, start) || at(s, end+q) == ':' {
			return
		}
		v := s[start:end]
		looksSecret := isMixedString(s, i) && (isRandom(v) || n.kind == kindPassword)
		if looksSecret && n.accepts(v) {
			sc.hideValue(start, end, n.kind)
		} else {
			kept++
		}
		i = end + q
		if at(s, i) == ',' {
			i++
		}
		i = skipBreaks(s, i)
	}
}

// pluralList is list for a name such as TOKENS, where only random strings count.
func (sc *scanner) pluralList(sep, next int) {
	s, w := sc.text, sc.last
	isPlural := s[w.end-1]|0x20 == 's'
	if isPlural && skip(s, w.end+quoteLen(s, w.end), blank) == sep {
		if n := classify(s[w.start : w.end-1]); n.level != levelNone {
			n.level = levelHint
			sc.list(n, skip(s, next, blank))
		}
	}
}

// skipBreaks passes blanks and line breaks, real or escaped, within maxLookahead.
func skipBreaks(s string, i int) int {
	for s = window(s, i, maxLookahead); ; {
		i = skip(s, i, space)
		n := breakLen(s, i)
		if n == 0 {
			return i
		}
		i += n
	}
}
