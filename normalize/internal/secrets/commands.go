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
		if sc.command(start) == "curl" {
			sc.userPassword(nextArgument(s, start, end))
		}
	case text == "--password-stdin":
		sc.standardInput(password(), start, end)
	case text == "--with-token" && sc.word(sc.previous) == "login":
		sc.standardInput(name{text: "token", kind: kindToken, level: levelStrong}, start, end)
	case text == "--body":
		if sc.command(start) == "gh secret" {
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
		if j := skip(s, i+n+1, space); is(at(s, start-1), quote) && quoteLen(s, j) == n && !isMemberName(s, j) {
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
		end := bareValue(s, i)
		v := s[i:end]
		padded := is(at(s, i-2), blank) && !startsLine(s, i)
		if isMetavariable(v) || !isMixed(v) && !only(v, digit) && (padded || isFlagProse(v)) {
			return
		}
	}
	n.inShell = true
	sc.argument(n, i)
}

// isMetavariable reports whether v stands for a flag's value in a usage message.
func isMetavariable(v string) bool {
	const generic wordList = " value string str text arg name file path "
	return only(v, upper|underscore) && (holdsSecretWord(v) || mentionsSecret(v) || generic.has(v) || len(v) < 4)
}

// isFlagProse reports whether v is a word that follows a flag in a sentence.
func isFlagProse(v string) bool {
	var buf wordBuffer
	switch string(buf.fold(strings.TrimRight(v, ".:"))) {
	case "flag", "flags", "option", "options", "arguments", "parameters", "argument", "parameter", "switch", "value", "will", "with", "when", "must",
		"instead", "from", "cannot", "requires", "should", "takes", "does", "that", "sets", "here":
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
	if end := bareValue(s, i); !among(at(s, i), "-<>|&([") && n.accepts(s[i:end]) {
		sc.hideValue(i, fullEnd(s, i, end), n.kind)
	}
}

// shortFlag handles the one-letter flags whose meaning depends on the command,
// and reports whether text[start:end] is one.
func (sc *scanner) shortFlag(start, end int) bool {
	s := sc.text
	letter := s[start+1]
	if end-start <= 6 && s[end-1] == 'u' && only(s[start+1:end-1], lower|upper) && letter != 'p' && letter != 'u' {
		letter, start = 'u', end-2 // curl -sSu
	}
	if !among(letter, "pPuUabw") {
		return false
	}
	value, attached := start+2, end > start+2 || !is(at(s, end), blank)
	if !attached {
		value = nextArgument(s, start, end)
	}
	switch command := sc.command(start); {
	case command == "curl" && among(letter, "uU"), command == "http" && letter == 'a':
		sc.userPassword(value)
	case command == "curl" && letter == 'b':
		sc.header(name{kind: kindCookie}, value)
	case command == "gh secret" && letter == 'b':
		sc.argument(storedSecret(), value)
	case command == "mysql" && letter == 'p' && attached:
		if at(s, end) != ':' || !only(s[value:end], digit) { // not docker's -p3306:3306
			sc.argument(password(), value)
		}
	case command == "sshpass" && letter == 'p',
		command == "login" && letter == 'p' && !attached,
		command == "redis-cli" && letter == 'a' && !attached,
		command == "sqlcmd" && letter == 'P' && !attached,
		command == "ldap" && letter == 'w' && !attached:
		sc.argument(password(), value)
	default:
		return false
	}
	return true
}

// userPassword hides what follows the colon in the user:password at i.
func (sc *scanner) userPassword(i int) {
	s := sc.text
	start, end := i, bareValue(s, i)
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
	switch v := s[colon+1 : end]; {
	case v == "" && start == i && quoteLen(s, end) > 0 && sc.literal(password(), end):
	case v == "" && isRandom(s[start:colon]) && !isStandIn(s[start:colon]):
		sc.hideValue(start, colon, kindToken)
	case !isStandIn(v) && !strings.HasPrefix(v, "-"):
		if start == i {
			end = fullEnd(s, start, end)
		}
		sc.hideValue(colon+1, end, kindPassword)
	}
}

// command returns the family of the nearest known command before i in the same
// shell statement, or "".
func (sc *scanner) command(i int) string {
	sc.family, sc.familyAt = sc.findCommand(i), i
	return sc.family
}

// findCommand reads back from i, no further than to the previous answer.
func (sc *scanner) findCommand(i int) string {
	s := sc.text
	for stop := max(0, i-2*reach); i > stop; {
		if i <= sc.familyAt {
			return sc.family
		}
		start := skipBack(s, i, word)
		if start == i {
			i--
			if s[i] == '\n' && !strings.HasSuffix(strings.TrimSuffix(s[:i], "\r"), `\`) || among(s[i], "|&") && at(s, i+1) == ' ' {
				break
			}
			continue
		}
		w := s[start:i]
		newLine := at(s, start-1) == '\\' && w[0] == 'n'
		if newLine {
			w = w[1:]
		}
		if w == "gh" && strings.HasPrefix(s[i:], " secret set ") {
			return "gh secret"
		}
		if family := commandFamily(w); family != "" && !among(at(s, i), ":/=") && !isOperand(s, start) {
			if w != "login" || isRegistryClient(s[:start]) {
				return family
			}
		}
		if newLine && at(s, start-2) != '\\' {
			break
		}
		i = start
	}
	return ""
}

// isOperand reports whether the word at i is the value of a flag such as -h.
func isOperand(s string, i int) bool {
	return at(s, i-1) == ' ' && among(at(s, i-2), "huD") && at(s, i-3) == '-'
}

func isRegistryClient(before string) bool {
	before = strings.TrimSuffix(before, " ")
	switch before[skipBack(before, len(before), word):] {
	case "docker", "podman", "buildah", "skopeo", "registry", "az", "oc", "cf", "oras":
		return true
	}
	return false
}

func commandFamily(w string) string {
	switch w {
	case "curl", "curl.exe":
		return "curl"
	case "http", "xh":
		return "http"
	case "mysql", "mysqldump", "mysqladmin", "mysqlimport", "mysqlsh", "mariadb", "mariadb-dump", "7z":
		return "mysql"
	case "login", "mongo", "mongosh", "mongodump", "mongorestore":
		return "login"
	case "redis-cli", "valkey-cli":
		return "redis-cli"
	case "sqlcmd", "bcp", "mosquitto_pub", "mosquitto_sub", "zip", "unzip": //nolint:misspell // the MQTT broker's name
		return "sqlcmd"
	case "ldapsearch", "ldapadd", "ldapmodify":
		return "ldap"
	case "sshpass":
		return "sshpass"
	case "ssh", "scp", "sftp", "rsync", "mkdir", "docker":
		return "other"
	}
	return ""
}
