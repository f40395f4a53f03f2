package secrets

import "strings"

// bare hides the unquoted value at i, unless it reads as code or prose.
func (sc *scanner) bare(b binding, i int) {
	s := sc.text
	if markerLen(s[i:]) > 0 {
		return
	}
	end := bareValueEnd(s, i)
	if stop := sc.envValueEnd(b, i, end); stop > 0 {
		if b.accepts(s[i:stop]) {
			sc.hideValue(i, stop, b.kind)
		}
		return
	}
	if inQuery := b.tight && among(at(s, b.start-1), "?&"); inQuery {
		if j := strings.IndexAny(s[i:end], "&#>"); j >= 0 {
			end = i + j
		}
	}
	if sc.odbcValue(b, i) {
		return
	}
	if end-i < maxLookahead-1 && !startsLine(s, b.start) {
		end = i + len(strings.TrimRight(s[i:end], ".:"))
	}
	v := s[i:end]
	if v == "" || sc.isCodeFor(b, v, end) {
		return
	}
	if b.quote != "" && b.colon && isNumber(v) {
		// A number becomes a string, so that JSON stays JSON.
		if b.accepts(v) {
			sc.hideQuoted(i, fullEnd(s, i, end), b.kind, b.quote)
		}
		return
	}
	if stop := sc.passphraseEnd(b, i, end); stop > end {
		sc.hide(i, stop, b.kind)
		return
	}
	if b.accepts(v) && sc.isData(b, v, end) {
		sc.hideValue(i, fullEnd(s, i, end), b.kind)
	}
}

// odbcValue hides the value at i if it is in braces, which is how ODBC quotes, and reports whether it is.
func (sc *scanner) odbcValue(b binding, i int) bool {
	s := sc.text
	if !b.tight || at(s, i) != '{' || at(s, b.start-1) != ';' {
		return false
	}
	j := strings.IndexByte(window(s, i, maxLookahead)[i:], '}')
	if j <= 0 || !isMixed(s[i+1:i+j]) {
		return false
	}
	sc.hide(i+1, i+j, b.kind)
	return true
}

// envValueEnd returns the end of the value at i if b is a whole line of a .env
// file, where punctuation has no meaning, or 0. A shell would stop at end.
func (sc *scanner) envValueEnd(b binding, i, end int) int {
	s := sc.text
	if !b.inShell || !startsLine(s, len(strings.TrimSuffix(s[:b.start], "export "))) {
		return 0
	}
	atDelimiter := at(s, end) > ' ' && s[end] != '\\'
	if atDelimiter && startsPair(s, end+1) {
		return 0
	}
	for end < min(len(s), i+maxLookahead) && isEnvValueByte(s[end]) {
		end++
	}
	if end == i {
		return 0
	}
	lastOnLine := endsLine(s, end) || at(s, end) == '"'
	if !lastOnLine || among(s[end-1], ",;([") || isCode(s[i:end], at(s, end)) {
		return 0
	}
	return end
}

func isEnvValueByte(b byte) bool {
	printable := b > ' ' && b < 0x7f
	return printable && b != '\\' && !is(b, quote)
}

// passphraseEnd returns the end of an unquoted password of several words that
// fills its line, or 0. The first word is text[i:end].
func (sc *scanner) passphraseEnd(b binding, i, end int) int {
	s := sc.text
	if !b.isStrongPassword() || b.tight {
		return 0
	}
	if at(s, end) != ' ' || !startsLine(s, b.start) {
		return 0
	}
	stop := skipBack(s, skip(window(s, i, 80), i, lower|digit|blank), blank)
	if stop <= end || !endsLine(s, stop) {
		return 0
	}
	v := s[i:stop]
	if strings.Count(v, " ") < 2 {
		return 0
	}
	if isSentence(v, true) || mentionsSecret(v) || isKeyword(s[i:end]) {
		return 0
	}
	return stop
}
