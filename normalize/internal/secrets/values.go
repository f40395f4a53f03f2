package secrets

import (
	"strings"

	"github.com/hookledger/hookledger/internal/textx"
)

// acceptsField reports whether all of the value of a JSON key is the secret.
func (n name) acceptsField(v string) bool {
	if i := schemeLen(v); i > 0 && n.level >= levelWeak {
		return !isPlaceholder(v[i:]) && (n.kind == kindAuthorization || !has(v[i:], space))
	}
	if n.kind == kindCookie && isCookie(v) {
		return true
	}
	return n.asData(v).accepts(v)
}

// accepts reports whether the literal v, given to n, is a secret.
func (n name) accepts(v string) bool {
	if isPlaceholder(v) {
		return false
	}
	v = window(v, 0, maxLookahead)
	if n.inShell {
		n = n.asData(v)
	}
	switch {
	case n.kind == kindPIN:
		return isPIN(v)
	case n.rulesOut(v):
		return false
	case n.level == levelHint:
		return !has(v, space) && isRandom(v)
	case isNumber(v):
		return n.acceptsNumber(v)
	case has(v, space):
		return n.acceptsPhrase(v)
	case n.level == levelWeak:
		return looksLikeCredential(v)
	}
	return has(v, alnum)
}

// rulesOut reports whether v, given to n, is known to be something other than a secret.
func (n name) rulesOut(v string) bool {
	isShellPassword := n.isStrongPassword() && n.inShell
	switch {
	case isKeyword(v), n.isEchoedBy(v), n.namesFile(v), isURL(v):
		return true
	case !isShellPassword && isVersion(v):
		return true
	case strings.Contains(v, "-----BEGIN "):
		return true // the rule for key blocks knows a key from a certificate
	case hasPrefixFold(v, `\u`) && len(v) <= len(`\ud83d\udd11`):
		return true // an emoji
	case n.kind == kindPrivateKey && only(v, letter|underscore) && strings.HasSuffix(v, "Key"):
		return true // a type's name
	}
	return n.level < levelStrong && (isPattern(v) || isTechnicalTerm(v))
}

func (n name) acceptsNumber(v string) bool {
	if n.isStrongPassword() {
		return len(v) >= 4 && (n.inShell || !hasPrefixFold(v, "0x"))
	}
	shortest := 12
	if n.level == levelStrong {
		shortest = 6
	}
	return len(v) >= shortest && only(v, digit)
}

func (n name) acceptsPhrase(v string) bool {
	mayBePhrase := n.kind == kindPassword || n.kind == kindSecret
	if n.level != levelStrong || !mayBePhrase {
		return false
	}
	return n.inShell || !isSentence(v, mentionsSecret(v))
}

// looksLikeCredential is the test for a value whose name has other uses too.
func looksLikeCredential(v string) bool {
	switch {
	case isRandom(v), len(v) >= 16 && only(v, lower), len(v) >= 6 && isMixed(v):
		return true
	}
	return len(v) >= 10 && !has(v, upper|dot) && containsSecretWord(v)
}

// isPIN tells a PIN from the pin of a chip, a version or a commit.
func isPIN(v string) bool {
	if only(v, digit) {
		return len(v) >= 4 && len(v) <= 12
	}
	if !looksLikePassword(v) || has(v, space|underscore|dot|plusSlash|equals) {
		return false
	}
	isHex := only(v, hex) || hasPrefixFold(v, "0x")
	return !isHex && v[0] != '\\'
}

// isKeyword reports whether v is a constant, a type or a setting's state.
func isKeyword(v string) bool {
	var buf wordBuffer
	switch string(buf.fold(v)) {
	case "true", "false", "yes", "no", "on", "off", "null", "nil", "none", "undefined", "empty", "unset",
		"set", "required", "optional", "enabled", "disabled", "auto", "default", "hidden", "masked",
		"missing", "invalid", "incorrect", "expired", "unknown", "todo", "tbd", "n/a", "ok", "read",
		"write", "inherit", "include", "omit", "same-origin", "await", "new", "function", "lambda", "not",
		"oauth2", "sha256", "base64", "x-oauth-basic", "compat", "files":
		return true
	}
	return isType(v)
}

func isType(v string) bool {
	var buf wordBuffer
	switch string(buf.fold(v)) {
	case "any", "bool", "boolean", "buffer", "byte", "bytes", "char", "dict", "float", "int", "int32",
		"int64", "integer", "list", "never", "number", "object", "secretstr", "str", "string", "text",
		"uint16", "uint32", "uint64", "uint8array", "varchar", "void":
		return true
	}
	return false
}

// isURL reports whether v is a URL, whose secret parts have their own rules.
func isURL(v string) bool {
	scheme, rest, found := strings.Cut(v, "://")
	if !found {
		return false
	}
	if scheme != "" && !only(scheme, lower|digit|dash|plusSlash) {
		return false
	}
	return strings.ContainsAny(rest, "./:") || !looksLikePassword(rest)
}

// isPattern reports whether v is a grammar, a regular expression or a colour,
// which is what lexers and themes give to a token.
func isPattern(v string) bool {
	return textx.HasAnyPrefix(v, "#", "1*") || strings.ContainsAny(v, `\[`) || strings.Contains(v, "(?")
}

// isVersion reports whether v is a package's version, such as ^3.1.0-rc1.
func isVersion(v string) bool {
	v = strings.TrimLeft(v, "^~>=v")
	end := skip(v, 0, digit|dot)
	if end > 12 || strings.Count(v[:end], ".") < 2 {
		return false
	}
	return end == len(v) || among(v[end], "-+ ") && !has(v, upper)
}

func isNumber(v string) bool {
	if hasPrefixFold(v, "0x") {
		return len(v) <= 18 && only(v[2:], hex|upper|underscore)
	}
	return only(v, digit|dot|dash|underscore) && (len(v) < 16 || only(v, digit))
}

// isEchoedBy reports whether v only spells the name, as constants and labels do.
func (n name) isEchoedBy(v string) bool {
	if isSnakeEnvName(n.text) && only(v, lower) {
		return false // DB_PASSWORD=password is a real, if poor, password
	}
	text := n.text
	for v != "" {
		var a, b string
		if has(v, digit) {
			return false
		}
		text, a = lastWord(text)
		v, b = lastWord(v)
		if !strings.EqualFold(a, b) && b != "" {
			return false
		}
	}
	return true
}

// isMixed reports whether v has letters along with digits or rarer symbols.
func isMixed(v string) bool {
	return has(v, letter) && (has(v, digit) || strings.ContainsAny(v[1:], "!@#$%^"))
}

// isMixedWord reports whether v is mixed and has no blanks.
func isMixedWord(v string) bool { return isMixed(v) && !has(v, blank) }

// isPlainWord reports whether v is neither mixed nor a number.
func isPlainWord(v string) bool { return !isMixed(v) && !only(v, digit) }

// isRandom reports whether v looks generated rather than made of words.
func isRandom(v string) bool {
	if len(v) < 12 {
		return false
	}
	var digits, capitals, changes, run, longest int
	for i := range min(len(v), maxLookahead) {
		b, before := v[i], at(v, i-1)
		if is(b, digit) {
			digits++
		} else if is(b, upper) {
			capitals++
		}
		if changesClass(before, b) {
			changes++
		}
		run++
		if !is(b, lower) {
			run = 0
		}
		longest = max(longest, run)
	}
	n := min(len(v), maxLookahead)
	switch {
	case longest >= 24: // more lower-case letters in a row than a word has
		return true
	case digits >= 2 && changes*4 >= n:
		return true
	case n >= 16 && digits >= 6 && has(v, letter):
		return true
	}
	return n >= 20 && changes*6 >= n && capitals*10 >= n*3
}

// changesClass reports whether b follows before as a digit after a letter, a
// letter after a digit, or a capital after a small letter.
func changesClass(before, b byte) bool {
	from, to := classes[before], classes[b]
	switch {
	case to&digit != 0:
		return from&letter != 0
	case to&upper != 0:
		return from&(digit|lower) != 0
	}
	return to&lower != 0 && from&digit != 0
}

const secretWords wordList = " pass password passwords passwd passphrase pwd pw secret secrets token tokens key keys apikey " +
	"cred creds credential credentials auth authorization passwort kennwort senha passe "

// mentionsSecret reports whether one of the words of v names secrets, as in
// dbPass but not in Compass.
func mentionsSecret(v string) bool {
	for v = window(v, 0, maxLookahead); v != ""; {
		var w string
		v, w = lastWord(v)
		if secretWords.has(w) || hasSuffixFold(w, "password") || hasSuffixFold(w, "token") {
			return true
		}
	}
	return false
}

// containsSecretWord is mentionsSecret for words that are run together.
func containsSecretWord(v string) bool {
	for _, w := range [...]string{"pass", "pwd", "secret", "token", "key", "cred", "auth"} {
		if containsFold(v, w) {
			return true
		}
	}
	return false
}

// hasMadeUpPrefix reports whether v starts as invented secrets do: mySecret, SUPER_SECRET.
func hasMadeUpPrefix(v string) bool {
	if hasPrefixFold(v, "my") {
		return !hasPrefixFold(v, "mysql")
	}
	return hasPrefixFold(v, "super") || hasPrefixFold(v, "top")
}

// isSentence tells a message or description from a passphrase. Where prose is
// likely, as outside quotes, small words such as "the" are enough.
func isSentence(v string, likely bool) bool {
	if !has(v, letter) || among(v[len(v)-1], ":. ") && !has(v, digit) {
		return true
	}
	titled := is(v[0], upper) && !has(v, digit)
	var buf wordBuffer
	for w := range strings.FieldsSeq(v) {
		switch string(buf.fold(strings.Trim(w, ".,:;()"))) {
		case "the", "to", "of", "for", "if", "or", "be", "not", "used", "de":
			if likely || titled {
				return true
			}
		case "must", "should", "required", "invalid",
			"optional", "enter", "str", "string", "|", "=", "+", "least":
			return true
		case "password", "passwords", "secret", "key", "is", "a", "an", "your":
			if titled {
				return true
			}
		}
	}
	return false
}
