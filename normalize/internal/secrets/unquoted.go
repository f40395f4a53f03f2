package secrets

import "strings"

// bare hides the unquoted value at i, unless it reads as code or prose.
func (sc *scanner) bare(b binding, i int) {
	s := sc.text
	if markerLen(s[i:]) > 0 {
		return
	}
	end := bareValue(s, i)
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
	} else if b.tight && at(s, i) == '{' && at(s, b.start-1) == ';' {
		// ODBC quotes with braces.
		if j := strings.IndexByte(window(s, i, reach)[i:], '}'); j > 0 && isMixed(s[i+1:i+j]) {
			sc.hide(i+1, i+j, b.kind)
			return
		}
	}
	if end-i < reach-1 && !startsLine(s, b.start) {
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

// envValueEnd returns the end of the value at i if b is a whole line of a .env
// file, where punctuation has no meaning, or 0. A shell would stop at end.
func (sc *scanner) envValueEnd(b binding, i, end int) int {
	s := sc.text
	if !b.inShell || !startsLine(s, len(strings.TrimSuffix(s[:b.start], "export "))) || startsPair(s, min(len(s), end+1)) && at(s, end) > ' ' && s[end] != '\\' {
		return 0
	}
	for end < min(len(s), i+reach) && s[end] > ' ' && s[end] < 0x7f && s[end] != '\\' && !is(s[end], quote) {
		end++
	}
	if end == i || !endsLine(s, end) && at(s, end) != '"' || among(s[end-1], ",;([") || isCode(s[i:end], at(s, end)) {
		return 0
	}
	return end
}

// isCodeFor reports whether the unquoted v, which ends at end, is code. In a shell
// or a line of configuration little is, so there it has to be plainly so.
func (sc *scanner) isCodeFor(b binding, v string, end int) bool {
	s := sc.text
	next := at(s, end)
	if !isExpression(v, next) {
		return false
	}
	n := b.name
	if n.inShell {
		n = n.asData(v)
	}
	if n.level < levelStrong || among(next, ",;)]}") && !b.inShell {
		return true
	}
	isSetting := b.kind == kindPassword && b.colon && b.quote == "" && fillsLine(s, b.start, end)
	switch {
	case isCode(v, next):
		return true
	case b.inShell:
		return !has(v, alnum) || among(v[0], "<>|&=")
	case isSetting && isSelector(v):
		return false
	}
	return !looksChosen(v) || is(v[0], ident) || among(v[0], "&*[{") && !isSetting || has(v, dot|underscore)
}

// isCode reports whether all of v, followed by next, is a call, an index or a
// field, as in get_key(), os.environ["A"] and settings.SECRET.
func isCode(v string, next byte) bool {
	const receivers wordList = " this self process os env config cfg conf settings opts options args req request props var "
	end := skip(v, 0, ident|dot)
	head, rest := v[:end], v[end:]
	if head == "" || is(head[0], digit) {
		return false
	}
	if rest == "" {
		root, _, _ := strings.Cut(head, ".")
		last := head[strings.LastIndexByte(head, '.')+1:]
		isField := receivers.has(root) || mentionsSecret(last) && !isMadeUp(root)
		return isSelector(head) && isField || is(next, quote) && len(head) <= 2 // f"..."
	}
	opens := among(rest[0], "([") && among(v[len(v)-1], ")]([") || rest[0] == '(' && is(next, quote|blank) && !strings.Contains(rest, ")")
	return opens && isExpression(v, next)
}

// isExpression reports whether v, followed by next, is a call, an index, a
// pointer, a collection or the like.
func isExpression(v string, next byte) bool {
	i := 0
	for i < len(v) && among(v[i], "&*!@-+:\\") {
		i++
	}
	end := skip(v, i, ident|dot)
	head, rest := v[i:end], v[end:]
	switch {
	case head == "":
		return rest == "" || among(rest[0], "([{<>=|?") || rest[0] == '/' && among(at(rest, 1), `\[(^`)
	case strings.HasPrefix(head, "this."), strings.HasPrefix(head, "self."), isSelector(head) && among(at(rest, 0), ";,|&"):
		return true
	case rest == "":
		if is(next, quote) && len(head) <= 2 {
			return true // f"..."
		}
		return among(v[0], "&*:") && !isRandom(head) || i > 0 && !has(head, digit) || isSelector(head)
	case among(rest[0], "([{<"):
		if j := strings.LastIndexAny(v, ")]}"); j > 0 && is(at(v, j+1), alnum) && !strings.HasPrefix(rest, "[]") && head != "map" {
			return false // no language puts a word right after a call
		}
		return !isMixed(head) || isSelector(head) || among(v[len(v)-1], ")]}>([{") || !isRandom(v)
	}
	return strings.HasPrefix(rest, "::") || strings.HasPrefix(rest, "->") || strings.HasPrefix(rest, "?.") ||
		strings.HasPrefix(rest, "!.") || strings.HasPrefix(rest, "!(")
}

// isSelector reports whether v is a path of identifiers such as cfg.db.password.
func isSelector(v string) bool {
	if !has(v, dot) {
		return false
	}
	for part := range strings.SplitSeq(v, ".") {
		if is(at(part, 0), digit) || isRandom(part) {
			return false
		}
	}
	return !is(at(v, len(v)-2), digit) || mentionsSecret(v)
}

// isData decides between a value and a variable or a word of prose, for an
// unquoted v that ends at end. Only the text around them tells them apart.
func (sc *scanner) isData(b binding, v string, end int) bool {
	s := sc.text
	if _, w := lastWord(v); !b.tight && only(v, ident) && has(v, digit) && is(v[len(v)-1], lower) && is(at(w, 0), upper) && strings.HasSuffix(b.text, w) {
		return false // PrivateKey: testRSA2048Key
	}
	if isRandom(v) {
		return true
	}
	plain := !isMixed(v) && !only(v, digit)
	variable := only(v, ident) && !is(v[0], digit)
	next := at(s, skip(window(s, end, 8), end, blank))
	if b.tight {
		before := at(s, skipBack(s, b.start, blank)-1)
		argument := among(before, "(,") || among(next, ",)") && !among(at(s, b.start-1), "?&;-")
		// The last keyword argument of a call that spans lines has no comma.
		argument = argument || is(at(s, b.start-2), blank) && is(at(s, b.start-1), blank) && !b.inShell && mentionsSecret(v) && !isMadeUp(v)
		if variable && (argument || has(b.text, dot) && mentionsSecret(v) && (strings.HasPrefix(b.text, "self.") || strings.HasPrefix(b.text, "this."))) {
			return !plain && !mentionsSecret(v) && b.level == levelStrong && len(v) >= 6
		}
		return true
	}
	header := has(b.text, dash) && is(at(s, b.start-1), quote) && quoteLen(s, end) > 0 // curl -H 'X-Api-Key: x'
	alone := header || fillsLine(s, b.start, end)
	config := alone && (b.colon || !is(at(s, b.start-1), blank) && !isEnvName(b.text))
	if !plain {
		if only(v, digit) {
			return b.kind == kindPIN || b.kind == kindPassword && (config || len(v) >= 6 || b.level == levelStrong && !among(next, ",;)"))
		}
		return config || !variable || (b.level == levelStrong || b.kind == kindPassword && b.colon) && len(v) >= 6 && (b.colon && !among(next, ",;)") || !mentionsSecret(v))
	}
	if !config || len(v) < 4 || b.quote != "" || !is(v[0], letter) && (b.kind != kindPassword || !b.colon || variable) {
		return false
	}
	// A lone word in a configuration file, unless it is styled as a type or variable.
	return header || !variable || only(v, lower) || b.colon && !isEnvName(v) && (isEnvName(b.text) || !isCodeName(v, b.kind))
}

// fillsLine reports whether s[start:end] is all of its line, or of its string in JSON.
func fillsLine(s string, start, end int) bool {
	return startsLine(s, start) && (endsLine(s, end) || endsString(s, end))
}

// isCodeName reports whether the identifier v, as in "password: v", is more
// likely a type or a variable than a secret made of words.
func isCodeName(v, kind string) bool {
	if isMadeUp(v) {
		return false
	}
	_, w := lastWord(v)
	var buf wordBuffer
	switch string(buf.fold(w)) {
	case "field", "type", "input", "ref", "schema", "hash", "value", "like", "callback", "provider":
		return true
	}
	return isType(w) || mentionsSecret(v) || is(v[0], upper) && kind != kindPassword
}

// passphraseEnd returns the end of an unquoted password of several words that
// fills its line, or 0. The first word is text[i:end].
func (sc *scanner) passphraseEnd(b binding, i, end int) int {
	s := sc.text
	if b.kind != kindPassword || b.level != levelStrong || b.tight || at(s, end) != ' ' || !startsLine(s, b.start) {
		return 0
	}
	stop := skipBack(s, skip(window(s, i, 80), i, lower|digit|blank), blank)
	if stop <= end || !endsLine(s, stop) {
		return 0
	}
	if v := s[i:stop]; strings.Count(v, " ") < 2 || isSentence(v, true) || mentionsSecret(v) || isKeyword(s[i:end]) {
		return 0
	}
	return stop
}
