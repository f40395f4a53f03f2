package secrets

import (
	"strings"

	"github.com/hookledger/hookledger/internal/textx"
)

// isData decides between a value and a variable or a word of prose, for an
// unquoted v that ends at end. Only the text around them tells them apart.
func (sc *scanner) isData(b binding, v string, end int) bool {
	if !b.tight && isVariableNamedAfter(v, b.text) {
		return false
	}
	if isRandom(v) {
		return true
	}
	s := sc.text
	value := unquoted{
		text:         v,
		isIdentifier: only(v, ident) && !is(v[0], digit),
		next:         at(s, skip(window(s, end, 8), end, blank)),
	}
	if b.tight {
		return sc.isTightData(b, value)
	}
	inHeader := has(b.text, dash) && is(at(s, b.start-1), quote) && quoteLen(s, end) > 0 // curl -H 'X-Api-Key: x'
	alone := inHeader || fillsLine(s, b.start, end)
	inConfig := alone && (b.colon || isINIKey(s, b))
	switch {
	case only(v, digit):
		return b.takesNumber(value, inConfig)
	case isMixed(v):
		return inConfig || b.takesMixedWord(value)
	}
	return inConfig && b.takesPlainWord(value, inHeader)
}

// An unquoted is a value that may also be a variable.
type unquoted struct {
	text         string
	isIdentifier bool
	next         byte // the first after it that is not blank
}

// endsExpression reports whether the punctuation of code follows v.
func (v unquoted) endsExpression() bool { return among(v.next, ",;)") }

// isVariableNamedAfter reports whether v ends in the same word as key: "PrivateKey: testRSA2048Key".
func isVariableNamedAfter(v, key string) bool {
	if !only(v, ident) || !has(v, digit) || !is(v[len(v)-1], lower) {
		return false
	}
	_, last := lastWord(v)
	return is(at(last, 0), upper) && strings.HasSuffix(key, last)
}

// isINIKey reports whether b is neither indented nor styled as a constant.
func isINIKey(s string, b binding) bool {
	return !is(at(s, b.start-1), blank) && !isEnvName(b.text)
}

// isTightData is isData for name=value, which is data unless it passes or stores a variable.
func (sc *scanner) isTightData(b binding, v unquoted) bool {
	if !v.isIdentifier {
		return true
	}
	setsField := textx.HasAnyPrefix(b.text, "self.", "this.") && mentionsSecret(v.text)
	if !setsField && !sc.isKeywordArgument(b, v) {
		return true
	}
	if b.level != levelStrong || len(v.text) < 6 {
		return false
	}
	return !isPlainWord(v.text) && !mentionsSecret(v.text)
}

// isKeywordArgument reports whether name=value stands in a call.
func (sc *scanner) isKeywordArgument(b binding, v unquoted) bool {
	s := sc.text
	if before := at(s, skipBack(s, b.start, blank)-1); among(before, "(,") {
		return true
	}
	inQueryOrFlag := among(at(s, b.start-1), "?&;-")
	if among(v.next, ",)") && !inQueryOrFlag {
		return true
	}
	// The last keyword argument of a call that spans lines has no comma.
	indented := is(at(s, b.start-2), blank) && is(at(s, b.start-1), blank)
	if !indented || b.inShell {
		return false
	}
	return mentionsSecret(v.text) && !hasMadeUpPrefix(v.text)
}

// takesNumber reports whether v, which is all digits, is b's secret.
func (b binding) takesNumber(v unquoted, inConfig bool) bool {
	if b.kind != kindPassword {
		return b.kind == kindPIN
	}
	if inConfig || len(v.text) >= 6 {
		return true
	}
	return b.level == levelStrong && !v.endsExpression()
}

// takesMixedWord reports whether v, of letters with digits or symbols, is b's secret even in code.
func (b binding) takesMixedWord(v unquoted) bool {
	if !v.isIdentifier {
		return true
	}
	firmName := b.level == levelStrong || b.kind == kindPassword && b.colon
	if !firmName || len(v.text) < 6 {
		return false
	}
	return b.colon && !v.endsExpression() || !mentionsSecret(v.text)
}

// takesPlainWord reports whether v, a lone word in a configuration file, is b's secret.
// It is not if it is styled as a type or a variable.
func (b binding) takesPlainWord(v unquoted, inHeader bool) bool {
	if len(v.text) < 4 || b.quote != "" {
		return false
	}
	symbolMayLead := b.kind == kindPassword && b.colon && !v.isIdentifier
	if !is(v.text[0], letter) && !symbolMayLead {
		return false
	}
	if inHeader || !v.isIdentifier || only(v.text, lower) {
		return true
	}
	if !b.colon || isEnvName(v.text) {
		return false
	}
	return isEnvName(b.text) || !isCodeName(v.text, b.kind)
}

// fillsLine reports whether s[start:end] is all of its line, or of its string in JSON.
func fillsLine(s string, start, end int) bool {
	return startsLine(s, start) && (endsLine(s, end) || endsString(s, end))
}

// isCodeName reports whether the identifier v, as in "password: v", is more
// likely a type or a variable than a secret made of words.
func isCodeName(v, kind string) bool {
	if hasMadeUpPrefix(v) {
		return false
	}
	_, w := lastWord(v)
	var buf wordBuffer
	switch string(buf.fold(w)) {
	case "field", "type", "input", "ref", "schema", "hash", "value", "like", "callback", "provider":
		return true
	}
	isTypeName := is(v[0], upper) && kind != kindPassword
	return isTypeName || isType(w) || mentionsSecret(v)
}
