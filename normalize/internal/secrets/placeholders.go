package secrets

import "strings"

// These tests look at the whole value, never at a part of it: people put "your",
// a slash or "aes" into real passwords.

// isDummyValue reports whether v only holds a secret's place: it is empty, a
// reference, a placeholder or already redacted.
func isPlaceholder(v string) bool {
	if v == "" || isRedacted(v) || isReference(window(v, 0, maxLookahead)) {
		return true
	}
	return len(v) < 64 && isDummyValue(v)
}

// isRedacted reports whether v is a marker, with at most a line break after it.
func isRedacted(v string) bool {
	n := markerLen(v)
	if n == 0 || len(v)-n > 4 {
		return false
	}
	return n == len(v) || breakLen(v, n) > 0
}

// isReference reports whether v is filled in by a shell, template or formatter.
func isReference(v string) bool {
	var whole bool
	switch v[0] {
	case '$':
		whole = isVariable(v)
	case '%':
		whole = isFormat(v)
	case '{', '<', '[':
		whole = isBracketed(v)
	case '@':
		whole = at(v, 1) == '{' || isEnclosedName(v)
	}
	if whole || isInterpolated(v) {
		return true
	}
	for _, prefix := range [...]string{"env:", "env(", "process.env.", "os.environ", "arn:"} {
		if rest, found := strings.CutPrefix(v, prefix); found {
			isARN := prefix == "arn:" && strings.Count(rest, ":") >= 4
			return isARN || !looksLikePassword(rest)
		}
	}
	return false
}

// isVariable tells $TOKEN and $config.password from $2b$12$... and $uper5ecret.
func isVariable(v string) bool {
	if among(at(v, 1), "{(") || len(v) <= 2 || hasPrefixFold(v, "$env:") {
		return true
	}
	end := skip(v, 1, ident)
	variable, rest := v[1:end], v[end:]
	stem := strings.TrimRight(variable, "0123456789")
	numbered := len(variable)-len(stem) <= 1 || mentionsSecret(stem)
	if !isEnvName(variable) && (!only(stem, letter|underscore) || !numbered) {
		return false
	}
	switch {
	case rest == "":
		return true
	case among(rest[0], "$@"): // $USER@$HOST
		return isEnvName(variable) && !looksLikePassword(rest)
	case among(rest[0], "./[\\:=, \"'"), strings.HasPrefix(rest, "->"):
		return !only(rest[1:], digit)
	}
	return !has(rest, digit) && !strings.ContainsAny(rest, "!#%^&*")
}

// isFormat reports whether v is %s, %(name)s or %NAME%.
func isFormat(v string) bool {
	if len(v) <= 4 || isEnclosedName(v) || strings.HasPrefix(v, "%env(") {
		return true
	}
	isVerb := among(v[1], "sdvq") && !is(v[2], alnum)
	return (isVerb || among(v[1], "({")) && !looksLikePassword(v[2:])
}

// isEnclosedName reports whether v is a name between two of one mark, as @NAME@ is.
func isEnclosedName(v string) bool {
	inner := strings.Trim(v, v[:1])
	if v[len(v)-1] != v[0] {
		return false
	}
	return inner == "" || only(inner, word) && !looksLikePassword(inner)
}

// isBracketed reports whether v is a template's field, such as {token} or <your key>.
func isBracketed(v string) bool {
	if len(v) == 1 || among(at(v, 1), "{%") {
		return true
	}
	if !among(v[len(v)-1], "}>]") {
		return v[0] != '[' && only(v[1:], letter|underscore|dash) // the first word of <your key>
	}
	inner := v[1 : len(v)-1]
	isName := has(inner, space|quote|dot) || strings.ContainsAny(inner, ":([") || mentionsSecret(inner)
	return isName || !looksLikePassword(inner)
}

// isInterpolated reports whether v holds a closed reference after its start. A
// generated password may hold the opening alone.
func isInterpolated(v string) bool {
	for _, open := range [...]string{"${", "{{", "#{"} {
		if _, rest, ok := strings.Cut(v, open); ok && (rest == "" || strings.Contains(rest, "}")) {
			return true
		}
	}
	return strings.Contains(v, "$(") && strings.HasSuffix(v, ")")
}

// isDummyValue reports whether v is a mask, the name of the variable that holds
// the secret, or a request to fill it in.
func isDummyValue(v string) bool {
	const mask = "xX*.-_#?•…"
	isRegexp := strings.HasPrefix(v, ".*") && !has(v, digit)
	if isRegexp || strings.Trim(v, mask) == "" {
		return true
	}
	// A provider's prefix may stay, as in sk-... and ghp_xxxx.
	i := strings.LastIndexAny(v, "-_")
	hasShortPrefix := i > 0 && i <= 12
	if hasShortPrefix && len(v)-i > 3 && strings.Trim(v[i:], mask) == "" {
		return true
	}
	if !only(v, letter|dash|underscore|blank) {
		return false
	}
	if isSnakeEnvName(v) && mentionsSecret(v) && !hasMadeUpPrefix(v) {
		return true
	}
	return isFillInPrompt(v)
}

const (
	requestWords wordList = " your here insert replace placeholder redacted "
	// requestedWords may stand beside those, as may the name of a provider.
	requestedWords wordList = " api key token password pass secret access auth client private bot app admin db database " +
		"user account personal service webhook jwt session id value own actual real new strong secure " +
		"me my with this the a put add enter paste goes sk "
)

// isFillInPrompt reports whether all of v asks for a secret, as your-api-key-here does.
func isFillInPrompt(v string) bool {
	asks := false
	for part := range strings.FieldsFuncSeq(v, func(r rune) bool { return !is(byte(r), letter) }) {
		for part != "" && !isProvider(part) {
			request := requestWords.prefixLen(part)
			length := max(request, requestedWords.prefixLen(part))
			if length == 0 {
				return isNamedFillInPrompt(v)
			}
			asks = asks || request > 0
			part = part[length:]
		}
	}
	return asks
}

// isNamedFillInPrompt reports whether v is a request with any owner in it, such as
// your-acme-api-key.
func isNamedFillInPrompt(v string) bool {
	if !hasPrefixFold(v, "your") || !is(at(v, len("your")), dash|underscore|blank) {
		return false
	}
	rest, last := lastWord(v)
	if strings.EqualFold(last, "here") {
		_, last = lastWord(rest)
	}
	return secretWords.has(last)
}

// namesFile reports whether v, given to n, says where the secret is kept.
func (n name) namesFile(v string) bool {
	v = window(v, 0, maxLookahead)
	if strings.ContainsAny(v, "!#^&") {
		return false
	}
	isFolder := strings.EqualFold(n.text, "pwd")
	if n.level < levelStrong || n.kind == kindPrivateKey || isFolder {
		return isPath(v)
	}
	bareFileCounts := n.kind != kindPassword && !n.inShell
	return isWellKnownPath(v) || bareFileCounts && isFileName(v)
}

// isWellKnownPath reports whether v is a path by its whole form: /run/secrets/db
// and ./keys/db.txt are, /Zq8vT3m and ./hunter2 are not.
func isWellKnownPath(v string) bool {
	const roots wordList = " . .. ~ etc run var home users tmp opt usr mnt srv root dev path secrets vault app data "
	root, rest, found := strings.Cut(strings.TrimPrefix(v, "/"), "/")
	if !found || !roots.has(root) || !only(rest, word|plusSlash) {
		return false
	}
	if v[0] == '/' {
		return true
	}
	return !is(root[0], letter) && (strings.Contains(rest, "/") || isFileName(rest))
}

// isPath reports whether v may be a path, which is enough under a name that often has one.
func isPath(v string) bool {
	switch {
	case strings.HasPrefix(v, "./"), strings.HasPrefix(v, "../"), strings.HasPrefix(v, "~/"):
		return true
	case at(v, 1) == ':' && is(v[0], letter) && among(at(v, 2), `\/`):
		return true
	case at(v, 0) == '/':
		// One base64 secret in 64 starts with a slash.
		first := v[1:skip(v, 1, alnum)]
		mayBeSecret := only(v, base64) && has(v, upper) && isRandom(v)
		if !mayBeSecret {
			return true
		}
		return len(first) >= 3 && only(first[1:], lower)
	}
	return isFileName(v)
}

func isFileName(v string) bool {
	const extensions wordList = " crt env json pem p12 key txt yaml yml toml ini conf cfg xml md " +
		"sql sh go py js ts tsx jsx rs rb java php html "
	i := strings.LastIndexByte(v, '.')
	if i < 0 || !extensions.has(v[i+1:]) || !only(v, word|plusSlash|tilde) {
		return false
	}
	return v[i:] != ".key" || !isRandom(v)
}

// isTechnicalTerm reports whether all of v is technical vocabulary with a digit in it, such
// as base64-encoded, 8-character or SHA256.
func isTechnicalTerm(v string) bool {
	const (
		stems wordList = " aes argon base ed md oauth pbkdf pkcs rfc rsa sha utf x hs rs es int uint tls ipv "
		whole wordList = " argon2i argon2d argon2id utf8mb4 1password 2fa "
		units wordList = " encoded hashed encrypted signed based hmac gcm cbc ctr crypt proxy " +
			"character characters char chars digit digits bit bits byte bytes letter word "
	)
	if isType(strings.TrimLeft(v, "*&[]")) {
		return true
	}
	if only(v, digit|dash) {
		return false
	}
	for part := range strings.SplitSeq(v, "-") {
		stem := strings.TrimRight(part, "0123456789")
		isWord := stem != "" && !stems.has(stem)
		unknown := isWord && !whole.has(part) && !units.has(part)
		if unknown || len(part)-len(stem) > 5 {
			return false
		}
	}
	return true
}
