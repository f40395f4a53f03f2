package secrets

import "strings"

// A binding is a secret-looking name and the syntax that gives it a value.
type binding struct {
	name
	start int    // of the name
	quote string // that closes the name, if any
	colon bool   // name: value, not name = value
	tight bool   // name=value, as in a shell, query or connection string
}

// assignment hides the value after the separator text[sep:next] if the word
// before it is a secret's name.
func (sc *scanner) assignment(sep, next int) {
	s, w := sc.text, sc.last
	if w.end <= sc.named || sep-w.end > 48 {
		return
	}
	sc.named = w.end
	if w.end-w.start < len("key") && !mayBeCue(sc.word(w), at(s, w.start-1)) {
		return // most short variables
	}
	if s[sep] == ':' && sc.word(w) == "Private-Lines" {
		sc.putty(next)
		return
	}
	b, ok := sc.nameBefore(sep)
	if !ok {
		sc.pluralList(sep, next)
		return
	}
	sc.assigned(b, sep, next)
}

// assigned hides the value that the separator text[sep:next] gives to b.
func (sc *scanner) assigned(b binding, sep, next int) {
	s := sc.text
	b.colon = s[sep] != '='
	switch after := at(s, next); {
	case b.colon && after == '=', !b.colon && after == '>':
		b.colon = false
		next++
	case after == s[sep]: // == or ::
		return
	default:
		b.tight = !b.colon && !is(s[sep-1], blank) && !is(after, blank)
	}
	b.inShell = b.tight && isEnvName(b.text)
	inShellExpansion := b.colon && strings.HasSuffix(s[:b.start], "${")
	if inShellExpansion {
		sc.shellDefault(b.name, next)
		return
	}
	i := skipPadding(s, next)
	if !b.tight && is(at(s, i), newline) {
		sc.wrapped(b.name, i)
		return
	}
	if strings.HasPrefix(s[i:], "** ") { // **Password:** in Markdown
		i += 3
	}
	spaceOnlyAfter := !b.colon && i > next && !is(s[sep-1], blank)
	if spaceOnlyAfter && startsPair(s, i) {
		return // TOKEN= NEXT=1
	}
	handled := sc.header(b.name, i) || sc.blockScalar(b, i) || sc.literal(b.name, i)
	if !handled {
		sc.bare(b, i)
	}
	if sc.done <= i {
		sc.defaults(b.name, i)
		sc.list(b.name, i)
	}
}

// nameBefore finds the secret's name that the separator at sep belongs to.
func (sc *scanner) nameBefore(sep int) (b binding, ok bool) {
	s, w, before := sc.text, sc.last, sc.previous
	text := sc.word(w)
	b.start = w.start
	b.name = sc.phrase()
	near := before.end > 0 && w.start-before.end <= 48
	adjacent := near && w.start-before.end <= 3
	tightEquals := s[sep] == '=' && sep == w.end
	switch {
	case b.level != levelNone:
	case near && strings.EqualFold(text, "value") && !has(s[before.end:w.start], equals):
		// name: DB_PASSWORD, value: x
		if i := skipBack(s, before.start, blank|quote); among(at(s, i-1), `:=\`) {
			b.name = classify(sc.word(before))
		}
	case adjacent && s[sep] == '=' && isType(text):
		// password: str = "x"
		if strings.Trim(s[before.end:w.start], ": &") == "" {
			b.name = classify(sc.word(before))
		}
	case tightEquals && (among(at(s, w.start-1), "?&;") || text == "SharedAccessSignature"):
		b.name = classifyParameter(text)
	}
	if b.level == levelNone {
		return b, false
	}
	i := w.end + ansiLen(s[w.end:])
	b.quote = s[i : i+quoteLen(s, i)]
	i += len(b.quote)
	if at(s, i) == ']' && b.quote != "" {
		i++
	} else if strings.HasPrefix(s[i:], "**") {
		i += 2
	}
	i = skipPadding(s, i)
	if i+1 == sep && s[i] == '?' && s[sep] == '=' {
		i++
	}
	return b, i == sep && !sc.isMention(b, sep)
}

// phrase classifies the latest word, with the one before it where the two are a
// name written out, such as "API key".
func (sc *scanner) phrase() name {
	w, before := sc.last, sc.previous
	if sc.endsTwoWordName() {
		return classify(sc.text[before.start:w.end])
	}
	text := sc.word(w)
	isToken := len(text) == len("token") && strings.EqualFold(text, "token")
	isKey := len(text) == len("key") && strings.EqualFold(text, "key")
	if (isToken || isKey) && sc.followsPlainWord(w.start) {
		both := classify(sc.text[before.start:w.end])
		if both.level != levelNone || isToken {
			return both
		}
	}
	return classify(text)
}

// followsPlainWord reports whether a word of letters and one space come right before start.
func (sc *scanner) followsPlainWord(start int) bool {
	return sc.previous.end == start-1 && sc.text[start-1] == ' ' && only(sc.word(sc.previous), letter)
}

// endsTwoWordName reports whether the two latest words are one name: "mot de
// passe", "PIN code", or contraseña, whose ñ is no ASCII letter.
func (sc *scanner) endsTwoWordName() bool {
	w, before := sc.last, sc.previous
	if w.start-before.end > len("ñ") {
		return false
	}
	switch w.end - w.start {
	case len("a"):
		return hasSuffixFold(sc.text[:w.end], "contraseña")
	case len("passe"):
		return w.start == before.end+1 && hasSuffixFold(sc.text[:w.end], "de passe")
	case len("code"), len("number"):
		second := sc.word(w)
		afterPIN := before.end-before.start == len("pin") && hasSuffixFold(sc.text[:w.start], "pin ")
		return afterPIN && (strings.EqualFold(second, "code") || strings.EqualFold(second, "number"))
	}
	return false
}

// isMention reports whether the colon at sep does not make b a name: b is a
// path, a marker's kind, or a branch of a conditional.
func (sc *scanner) isMention(b binding, sep int) bool {
	s := sc.text
	if s[sep] != ':' {
		return false
	}
	if b.text == "PASS" { // a test's result
		return true
	}
	if b.quote != "" {
		i := skipBack(s, b.start, blank|quote)
		return at(s, i-1) == '?' || strings.HasSuffix(s[:i], "case")
	}
	before := at(s, b.start-1)
	inPath := before == '/' && at(s, b.start-2) != '/'
	inMarker := before == ':' && !is(at(s, sep+1), blank)
	return inPath || inMarker || strings.HasSuffix(s[:b.start], "? ")
}

// literal hides the string at i if n accepts it. It reports whether there was a
// string at i, hidden or not.
func (sc *scanner) literal(n name, i int) bool {
	s := sc.text
	for _, prefix := range [...]string{"b", "r", "u", "@", "[]byte(", "SecretStr("} {
		if strings.HasPrefix(s[i:], prefix) && quoteLen(s, i+len(prefix)) > 0 {
			i += len(prefix)
			break
		}
	}
	if quoteLen(s, i) == 0 {
		return false
	}
	start, end, closed := quoted(s, i)
	if closesString(s, i, start) {
		return true
	}
	if !closed {
		end = min(end, fullEnd(s, start, bareValueEnd(s, start)))
	}
	v := s[start:end]
	isCommand := s[start-1] == '`' && has(v, blank)
	if isCommand || isConcatenation(v) {
		return true
	}
	unexpanded := n.inShell && s[start-1] == '\''
	if n.accepts(v) || unexpanded && isDollarWord(v) {
		sc.hideValue(start, end, n.kind)
	}
	return true
}

// isDollarWord reports whether v is a word such as $uperMan, which a shell does not
// expand in single quotes. $TOKEN may be meant for an inner shell.
func isDollarWord(v string) bool {
	if at(v, 0) != '$' {
		return false
	}
	return only(v[1:], alnum) && has(v, lower) && !mentionsSecret(v)
}

// wrapped hides a string that a formatter has moved to the line after i.
func (sc *scanner) wrapped(n name, i int) {
	s := sc.text
	i = skip(s, i, space)
	if !among(at(s, i), `"'`) || at(s, i+1) == s[i] {
		return
	}
	start, end, closed := quoted(s, i)
	isValue := closed && at(s, end+1) != ':'
	if isValue && isMixedWord(s[start:end]) {
		sc.literal(n, i)
	}
}

// shellDefault hides the default in ${PASSWORD:-default}, whose dash is at i.
func (sc *scanner) shellDefault(n name, i int) {
	s := sc.text
	if at(s, i) != '-' {
		return
	}
	if end := bareValueEnd(s, i+1); at(s, end) == '}' && n.accepts(s[i+1:end]) {
		sc.hideValue(i+1, end, n.kind)
	}
}

// isConcatenation reports whether v is the code between two strings: '"+x+"'.
func isConcatenation(v string) bool {
	return is(at(v, 0), quote) && v[0] == v[len(v)-1]
}
