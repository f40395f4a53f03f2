package secrets

import "strings"

type span struct{ start, end int }

// A scanner makes one pass over a text. It stops at each word and at trigger
// punctuation and offers the place to the rules, which call hide.
type scanner struct {
	text string
	out  strings.Builder // text[:done], redacted
	done int

	last, previous span // the two latest words
	named          int  // the end of the latest word that was tried as a name
	openPrivate    bool // a <private> tag was followed to the end of the text

	family   commandFamily // the cached result of command
	familyAt int           // the index that it is for
}

func (sc *scanner) scan() {
	s := sc.text
	for i := 0; i < len(s); {
		c := classes[s[i]]
		switch {
		case c&word != 0:
			start := i
			i = skip(s, i+1, word)
			sc.previous, sc.last = sc.last, span{start, i}
			if i-start >= minTokenLen {
				sc.token(start, i)
			}
			if at(s, i) == ' ' && i-start <= maxKeywordLen {
				sc.keyword(start, i)
			}
			if s[start] == '-' {
				sc.dashed(start, i)
			} else if mayBeCue(s[start:i], at(s, start-1)) && proseMayFollow(s, i) {
				sc.cue(start, i)
			}
		case c&trigger != 0:
			i = sc.punctuation(i)
		default:
			i++
			for i < len(s) && !is(s[i], word|trigger) {
				i++
			}
			continue
		}
		i = max(i, sc.done)
	}
}

// dashed offers a word that starts with a dash to the rules.
func (sc *scanner) dashed(start, end int) {
	if end-start > 1 && !sc.pemBlock(start, end) {
		sc.flag(start, end)
	}
}

// punctuation offers the trigger at i to the rules, and returns where to go on.
func (sc *scanner) punctuation(i int) int {
	s := sc.text
	switch s[i] {
	case ':':
		if strings.HasPrefix(s[i:], "://") {
			sc.url(i + 3)
		} else if !sc.telegram(i) {
			sc.assignment(i, i+1)
		}
	case '=':
		sc.assignment(i, i+1)
	case fullWidthLead:
		if strings.HasPrefix(s[i:], fullWidthColon) {
			sc.assignment(i, i+len(fullWidthColon))
		}
	case 0xe3, 0xe4, 0xe5, 0xe6, 0xe7, 0xe8:
		if cjkEndings[at(s, i+cjkRuneLen-1)] {
			return sc.cjkCue(i)
		}
	case '<':
		if !sc.private(i) {
			sc.element(i)
		}
	case '@':
		sc.dsn(i)
		sc.mailPair(i)
	case ',':
		sc.namedArgument(i)
	case '(':
		sc.authCall(i)
		sc.typingCall(i)
	case '|', '?':
		sc.fallback(sc.last, i)
		sc.chpasswd(i)
	case '%':
		// A token may follow percent-encoded punctuation such as %3D.
		if among(at(s, i+1), "023") && is(at(s, i+2), hex|upper) {
			return i + 3
		}
	default:
		return i + max(1, escapeLen(s[i:]))
	}
	return i + 1
}

// hide replaces text[start:end] with a marker, and reports whether it did.
func (sc *scanner) hide(start, end int, kind string) bool {
	return sc.hideQuoted(start, end, kind, "")
}

// hideQuoted is hide with q written on both sides of the marker.
func (sc *scanner) hideQuoted(start, end int, kind, q string) bool {
	if start < sc.done || start >= end || markerLen(sc.text[start:]) >= end-start {
		return false
	}
	if sc.done == 0 {
		sc.out.Grow(len(sc.text) + 64)
	}
	for _, part := range [...]string{sc.text[sc.done:start], q, markerOpen, kind, markerClose, q} {
		sc.out.WriteString(part)
	}
	sc.done = end
	return true
}

// hideValue is hide under the kind of the value's own shape, if it has one.
func (sc *scanner) hideValue(start, end int, kind string) {
	sc.hide(start, end, kindOf(sc.text[start:end], kind))
}

func (sc *scanner) word(w span) string { return sc.text[w.start:w.end] }
