package secrets

import "strings"

// flag hides the argument of the flag text[start:end] if it is a secret.
func (sc *scanner) flag(start, end int) {
	s := sc.text
	if before := at(s, start-1); start > 0 && !is(before, space|quote) && before != '[' {
		return
	}
	text := s[start:end]
	switch {
	case text == "--user", text == "--proxy-user":
		if sc.command(start) == commandCurl {
			sc.userPassword(nextArgument(s, start, end))
		}
	case text == "--password-stdin":
		sc.standardInput(password(), start, end)
	case text == "--with-token" && sc.word(sc.previous) == "login":
		sc.standardInput(name{text: "token", kind: kindToken, level: levelStrong}, start, end)
	case text == "--body":
		if sc.command(start) == commandGHSecret {
			sc.argument(storedSecret(), nextArgument(s, start, end))
		}
	case text == "--cookie":
		sc.header(name{kind: kindCookie}, nextArgument(s, start, end))
	case !sc.shortFlag(start, end) && at(s, end) != '=':
		if n, i := classifyFlag(text), nextArgument(s, start, end); n.level != levelNone && i > end {
			sc.flagValue(n, i)
		}
	}
}

// nextArgument returns where the argument after the flag s[start:i] starts, in a
// command line or in a list of quoted strings.
func nextArgument(s string, start, i int) int {
	if n := quoteLen(s, i); n > 0 && at(s, i+n) == ',' {
		j := skip(s, i+n+1, space)
		nextIsQuotedAlike := is(at(s, start-1), quote) && quoteLen(s, j) == n
		if nextIsQuotedAlike && !isObjectKey(s, j) {
			return j
		}
		return i
	}
	if at(s, i) == '=' {
		return i + 1
	}
	i = skip(s, i, blank)
	if strings.HasPrefix(s[i:], "\\\n") {
		i = skip(s, i+2, blank)
	}
	return i
}

// flagValue hides the argument at i, unless the flag is only being described.
func (sc *scanner) flagValue(n name, i int) {
	s := sc.text
	if at(s, i+quoteLen(s, i)) == '-' || sc.header(n, i) {
		return
	}
	if quoteLen(s, i) == 0 {
		end := bareValueEnd(s, i)
		v := s[i:end]
		padded := is(at(s, i-2), blank) && !startsLine(s, i)
		if isMetavariable(v) {
			return
		}
		if isPlainWord(v) && (padded || isFlagProse(v)) {
			return
		}
	}
	n.inShell = true
	sc.argument(n, i)
}

// isMetavariable reports whether v stands for a flag's value in a usage message.
func isMetavariable(v string) bool {
	const generic wordList = " value string str text arg name file path "
	if !only(v, upper|underscore) {
		return false
	}
	namesSecret := containsSecretWord(v) || mentionsSecret(v)
	return namesSecret || generic.has(v) || len(v) < 4
}

// isFlagProse reports whether v is a word that follows a flag in a sentence.
func isFlagProse(v string) bool {
	var buf wordBuffer
	switch string(buf.fold(strings.TrimRight(v, ".:"))) {
	case "flag", "flags", "option", "options", "arguments", "parameters", "argument", "parameter", "switch", "value",
		"will", "with", "when", "must", "instead", "from", "cannot", "requires", "should", "takes", "does", "that", "sets", "here":
		return true
	}
	return len(v) < 4
}

// argument hides the quoted or bare shell word at i if n accepts it.
func (sc *scanner) argument(n name, i int) {
	s := sc.text
	if sc.literal(n, i) || markerLen(s[i:]) > 0 {
		return
	}
	if end := bareValueEnd(s, i); !among(at(s, i), "-<>|&([") && n.accepts(s[i:end]) {
		sc.hideValue(i, fullEnd(s, i, end), n.kind)
	}
}

// shortFlag handles the one-letter flags whose meaning depends on the command,
// and reports whether text[start:end] is one.
func (sc *scanner) shortFlag(start, end int) bool {
	s := sc.text
	option := s[start+1]
	endsWithUser := end-start <= 6 && s[end-1] == 'u'
	if endsWithUser && !among(option, "pu") && only(s[start+1:end-1], letter) {
		option, start = 'u', end-2 // curl -sSu
	}
	if !among(option, "pPuUabw") {
		return false
	}
	value := start + 2
	attached := end > value || !is(at(s, end), blank)
	if !attached {
		value = nextArgument(s, start, end)
	}
	switch command := sc.command(start); {
	case command == commandCurl && among(option, "uU"), command == commandHTTPie && option == 'a':
		sc.userPassword(value)
	case command == commandCurl && option == 'b':
		sc.header(name{kind: kindCookie}, value)
	case command == commandGHSecret && option == 'b':
		sc.argument(storedSecret(), value)
	case command == commandAttachedP && option == 'p' && attached:
		isPortMapping := at(s, end) == ':' && only(s[value:end], digit) // docker's -p3306:3306
		if !isPortMapping {
			sc.argument(password(), value)
		}
	case command == commandSSHPass && option == 'p', !attached && option == command.separatePasswordOption():
		sc.argument(password(), value)
	default:
		return false
	}
	return true
}

// userPassword hides what follows the colon in the user:password at i.
func (sc *scanner) userPassword(i int) {
	s := sc.text
	start, end := i, bareValueEnd(s, i)
	if quoteLen(s, i) > 0 {
		var closed bool
		start, end, closed = quoted(s, i)
		if !closed || closesString(s, i, start) {
			return
		}
	}
	colon := start + markerLen(s[start:end])
	n := strings.IndexByte(s[colon:end], ':')
	if n < 0 {
		return
	}
	colon += n
	v := s[colon+1 : end]
	quoteFollows := v == "" && start == i && quoteLen(s, end) > 0 // user:"password"
	if quoteFollows && sc.literal(password(), end) {
		return
	}
	switch {
	case v == "" && isRandom(s[start:colon]) && !isPlaceholder(s[start:colon]):
		sc.hideValue(start, colon, kindToken)
	case !isPlaceholder(v) && !strings.HasPrefix(v, "-"):
		if start == i {
			end = fullEnd(s, start, end)
		}
		sc.hideValue(colon+1, end, kindPassword)
	}
}
