package secrets

import "strings"

const maxKeywordLen = len("ConvertTo-SecureString")

// keyword offers a word that a space follows to the rules that start at one.
func (sc *scanner) keyword(start, end int) {
	switch sc.text[start:end] {
	case "or":
		sc.fallback(sc.previous, start)
	case "gh":
		if strings.HasPrefix(sc.text[end:], " secret set ") {
			sc.piped(storedSecret(), start)
		}
	case "sqlplus", "sqlldr", "expdp", "impdp", "rman":
		sc.oracleLogin(end)
	case "sudo":
		sc.sudo(start, end)
	case "htpasswd":
		sc.htpasswd(end)
	case "ConvertTo-SecureString":
		sc.secureString(end)
	}
}

// storedSecret is the name of the value given to "gh secret set".
func storedSecret() name {
	return name{text: "secret", kind: kindSecret, level: levelStrong, inShell: true}
}

// echoed finds the one argument that echo or printf writes to the command that holds i.
func echoed(s string, i int) (argument span, found bool) {
	from := max(0, i-2*maxLookahead)
	pipe := from + strings.LastIndexByte(s[from:i], '|')
	if pipe <= from || s[pipe-1] == '|' || strings.ContainsAny(s[pipe:i], ";&") {
		return span{}, false
	}
	before := s[from:pipe]
	writer := max(strings.LastIndex(before, "echo "), strings.LastIndex(before, "printf "))
	if writer < 0 {
		return span{}, false
	}
	end := from + len(strings.TrimRight(before, " \t\r\n\\"))
	start := skip(s, skip(s, from+writer, letter), blank)
	first, _, more := strings.Cut(s[start:max(start, end)], " ")
	isOptionOrFormat := more && (at(first, 0) == '-' || at(first, quoteLen(first, 0)) == '%')
	if isOptionOrFormat {
		start = skip(s, start+len(first), blank)
	}
	if q := quoteLen(s, start); q > 0 {
		_, stop, closed := quoted(s[:pipe], start)
		return span{start, end}, closed && stop+q == end
	}
	v := s[start:max(start, end)]
	isOneWord := v != "" && !has(v, space|quote) && !strings.Contains(v, `\`)
	return span{start, end}, isOneWord
}

// piped hides what echo or printf writes to the command that holds i.
func (sc *scanner) piped(n name, i int) {
	argument, found := echoed(sc.text, i)
	if !found || sc.literal(n, argument.start) {
		return
	}
	if n.accepts(sc.word(argument)) {
		sc.hideValue(argument.start, argument.end, n.kind)
	}
}

// standardInput hides what is given to the command whose flag text[start:end]
// makes it read a secret there.
func (sc *scanner) standardInput(n name, start, end int) {
	s := sc.text
	sc.piped(n, start)
	rest := window(s, end, maxLookahead)
	j := strings.Index(rest[end:], "<<<")
	if j < 0 {
		return
	}
	hereString := end + j
	sameCommand := lineEnd(rest, end) > hereString && !strings.ContainsAny(rest[end:hereString], ";&|")
	if sameCommand {
		sc.argument(n, skip(s, hereString+len("<<<"), blank))
	}
}

// oracleLogin hides the password of user/password@service in the arguments at i.
func (sc *scanner) oracleLogin(i int) {
	s := window(sc.text, i, maxLookahead)
	for is(at(s, i), blank) {
		i = skip(s, i, blank)
		if hasPrefixFold(s[i:], "userid=") {
			i += len("userid=")
		}
		user := i + quoteLen(s, i)
		i = skip(s, user, word)
		if at(s, i) == '/' && i > user && s[user:i] != "and" {
			sc.oraclePassword(s, i+1)
			return
		}
		if at(s, user) != '-' && !strings.EqualFold(s[user:i], "target") {
			return
		}
	}
}

func (sc *scanner) oraclePassword(s string, i int) {
	if sc.literal(password(), i) || markerLen(s[i:]) > 0 {
		return
	}
	v := s[i:bareEnd(s, i)]
	if service := strings.LastIndexByte(v, '@'); service >= 0 {
		v = v[:service]
	} else if strings.HasSuffix(v, ".sql") {
		return
	}
	if password().accepts(v) {
		sc.hideValue(i, runeEnd(sc.text, i+len(v)), kindPassword)
	}
}
