package secrets

import (
	"strings"
	"unicode/utf8"

	"github.com/hookledger/hookledger/internal/textx"
)

// cue hides a secret that follows the word text[start:end] with no separator:
// "Bearer x", "my password is x", "the login is admin / x", SQL's PASSWORD 'x', or
// a line of a .netrc.
func (sc *scanner) cue(start, end int) {
	s, text := sc.text, sc.text[start:end]
	i := skip(s, end, blank)
	switch {
	case len(text) == 2 && text[1]|0x20 == 'n': // in
		if verb := sc.word(sc.previous); strings.EqualFold(verb, "log") || strings.EqualFold(verb, "sign") {
			sc.loginBefore(sc.previous.start)
			sc.login(sc.last, false)
		}
	case i > end && len(text) == len("bearer") && strings.EqualFold(text, "bearer"):
		sc.credentials(i, 8)
	case i > end && text == "Basic":
		if v := s[i:skip(s, i, base64)]; len(v)%4 == 0 && isEncodedPair(v) {
			sc.hide(i, i+len(v), kindAuthorization)
		}
	case len(text) == 2 && text[1]|0x20 == 'y': // by
		identifiedBy := at(s, i) == '\'' && strings.EqualFold(sc.word(sc.previous), "identified")
		if identifiedBy || strings.HasSuffix(s[:start], "_password ") {
			sc.literal(password(), i)
		}
	case s[end-1] == '.':
		if classify(text).isStrongPassword() {
			sc.statedBefore(start, end-1)
		}
	default:
		sc.nameCue(start, end)
	}
}

// proseMayFollow reports whether a sentence, and not code, may follow the word that ends at i.
func proseMayFollow(s string, i int) bool {
	if i == len(s) {
		return true
	}
	switch s[i] {
	case ':', ',', '\\':
		return true
	}
	return is(s[i], space|quote) || s[i] >= utf8.RuneSelf
}

// nameCue handles a word that may name a secret or introduce a login.
func (sc *scanner) nameCue(start, end int) {
	s, text := sc.text, sc.text[start:end]
	inPath := at(s, start-1) == '/'
	if may, sure := introducesLogin(text); may && !inPath {
		sc.login(sc.last, sure)
	} else if strings.HasPrefix(s[end:], " / ") && accounts.has(text) && !inPath {
		sc.spacedPair(start, false)
	}
	n := sc.phrase()
	if len(text) == len("passwords") && strings.EqualFold(text, "passwords") {
		n = name{text: text, kind: kindPassword, level: levelWeak}
	}
	switch {
	case n.level == levelNone, n.kind == kindCookie:
		return
	case n.kind == kindPassword && sc.followsUser(start):
		sc.login(sc.last, true)
	case inPath && (n.level < levelStrong || !has(text, underscore)):
		return
	}
	if n.isStrongPassword() {
		sc.statedBefore(start, end)
	}
	if is(at(s, end), blank) && sc.directive(n, skip(s, end, blank)) {
		return
	}
	// After a colon or an equals sign, the rule for assignments is better at telling code apart.
	next := at(s, skip(s, end, blank))
	if next == '=' {
		return
	}
	if next != ':' || sc.inSentence(start) || endsLine(s, end+1) {
		sc.stated(inProse(n), sc.last)
	}
}

// inProse is n in a sentence, where "pw" means nothing but a password.
func inProse(n name) name {
	if strings.EqualFold(n.text, "pw") {
		n.level = levelStrong
	}
	return n
}

// inSentence reports whether a plain word comes right before the word at start.
func (sc *scanner) inSentence(start int) bool {
	const keywords wordList = " case if else elif let var const val pub mut readonly private public with as in for not and or "
	return sc.followsPlainWord(start) && !keywords.has(sc.word(sc.previous))
}

// followsUser reports whether the word at start ends "user/password" or "login and password".
func (sc *scanner) followsUser(start int) bool {
	before := sc.text[max(0, start-maxLookahead):start]
	for _, joint := range [...]string{"/", " / ", ":", " and ", " & "} {
		if rest, found := strings.CutSuffix(before, joint); found && pairWords.has(rest[skipBack(rest, len(rest), ident):]) {
			return true
		}
	}
	return false
}

// cjkCue handles the Chinese or Japanese name at i, if any, and returns where to go on.
func (sc *scanner) cjkCue(i int) int {
	s := sc.text
	length, n := cjkName(s[i:])
	if length == 0 {
		return i + 1
	}
	end := i + length
	if n.level == levelNone {
		sc.login(span{i, end}, false)
		return end
	}
	n.foreign = true
	q := quoteLen(s, end)
	sep := skip(s, end+q, blank)
	isQuotedKey := at(s, sep) == ':' && q > 0
	if at(s, sep) == '=' || isQuotedKey {
		sc.assigned(binding{name: n, start: i, quote: s[end : end+q]}, sep, sep+1)
	} else {
		sc.stated(n, span{i, end})
	}
	return end
}

// credentials hides the word at i if it is long enough and no plain word.
func (sc *scanner) credentials(i, shortest int) {
	s := sc.text
	v := strings.TrimRight(s[i:skip(s, i, token68)], ".")
	if len(v) < shortest {
		return
	}
	looksSecret := isMixed(v) || isRandom(v)
	if looksSecret && !isPlaceholder(v) && !isWellKnownPath(v) {
		sc.hideValue(i, i+len(v), kindAuthorization)
	}
}

// isEncodedPair reports whether v is base64 for printable text with a colon.
func isEncodedPair(v string) bool {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
	bits, held, colon := 0, 0, false
	for i := 0; i < len(v) && v[i] != '='; i++ {
		bits = (bits<<6 | strings.IndexByte(alphabet, v[i])) & 0xffff
		held += 6
		if held >= 8 {
			held -= 8
			b := bits >> held & 0xff
			if b < ' ' || b > '~' {
				return false
			}
			colon = colon || b == ':'
		}
	}
	return colon && len(v) >= 8
}

// directive hides the value at i if the name n is a keyword of a .netrc, a
// Dockerfile, Redis or SQL, and reports whether it is.
func (sc *scanner) directive(n name, i int) bool {
	s, before := sc.text, sc.word(sc.previous)
	switch {
	case n.text == "password" && sc.inNetrc(i),
		before == "ENV" && isEnvName(n.text) && at(s, i) != '=',
		n.text == "requirepass" && endsLine(s, bareValueEnd(s, i)),
		n.text == "PASSWORD" && at(s, i) == '\'',
		n.text == "password" && at(s, i) == '\'' && strings.EqualFold(before, "with"):
		sc.argument(n, i)
		return true
	}
	return false
}

// inNetrc reports whether the latest word, whose value is at i, follows a
// .netrc's "login NAME" or "machine HOST".
func (sc *scanner) inNetrc(i int) bool {
	s := sc.text
	j := sc.last.start
	for range 2 {
		j = skipSpaceBack(s, j)
		if strings.HasSuffix(s[:j], "login") && j < sc.previous.start {
			break
		}
		j = skipFieldBack(s, j)
	}
	if !strings.HasPrefix(s[j:], "machine ") && !strings.HasSuffix(s[:j], "login") {
		return false
	}
	near := s[max(0, j-maxLookahead):sc.last.start]
	if !strings.Contains(near, "machine ") && !strings.Contains(near, "default") {
		return false
	}
	end := bareValueEnd(s, i)
	return !continuesInProse(s, end) || textx.HasAnyPrefix(s[end:], " login ", " machine ", " account ")
}

// skipSpaceBack returns the start of the white space and escaped newlines that end at i.
func skipSpaceBack(s string, i int) int {
	for stop := max(0, i-maxLookahead); i > stop; {
		switch {
		case is(s[i-1], space):
			i--
		case followsEscapedNewline(s, i):
			i -= 2
		default:
			return i
		}
	}
	return i
}

// skipFieldBack returns the start of the field of a .netrc that ends at i.
func skipFieldBack(s string, i int) int {
	stop := max(0, i-80)
	for i > stop && !is(s[i-1], space) && !followsEscapedNewline(s, i) {
		i--
	}
	return i
}
