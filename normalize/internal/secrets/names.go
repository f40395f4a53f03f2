package secrets

import (
	"strings"
	"unicode/utf8"
)

// A level says how firmly a name announces a secret, and so how much its value
// has to look like one.
type level uint8

const (
	levelNone   level = iota
	levelHint         // STRIPE_KEY: only a random value counts
	levelWeak         // token: also a lexer's word, so a plain word does not count
	levelStrong       // password: any literal counts
)

// A name is an identifier, header or flag, with what it announces.
type name struct {
	text  string
	kind  string
	level level

	inShell bool // given as NAME=value or to a flag, so it holds no label or lexeme
	foreign bool // not English
}

// classify reads a name from its end, since the last word says what the value
// is: a password_file is a file, and a file_password a password.
func classify(text string) name {
	if len(text) < 2 || len(text) > 128 {
		return name{}
	}
	last := text[len(text)-1]
	if last >= utf8.RuneSelf {
		n := classifyCJK(text)
		if n.level != levelNone {
			return n
		}
	}
	if last|0x20 == 'a' && hasSuffixFold(text, "contraseña") {
		return name{text: text, kind: kindPassword, level: levelStrong, foreign: true}
	}
	rest, w := lastWord(text)
	for i := 0; i < 2 && isVariant(w); i++ {
		rest, w = lastWord(rest)
	}
	kind, lv := classifyWord(rest, w)
	if lv == levelNone && isEnvName(text) && !isProperty(w) {
		// API_KEY_OPENAI puts the owner last.
		kind, lv = classifyWord(lastWord(rest))
		if lv != levelNone && kind != kindPIN {
			lv = levelHint
		} else {
			kind, lv = "", levelNone
		}
	}
	if lv != levelNone && isBooleanName(text) {
		return name{}
	}
	return name{text: text, kind: kind, level: lv, foreign: lv != levelNone && isForeign(w)}
}

// classifyCJK is classify for a name that ends in Chinese or Japanese.
func classifyCJK(text string) name {
	for _, n := range &cjkNames {
		if strings.HasSuffix(text, n.text) {
			n.foreign = true
			return n
		}
	}
	return name{}
}

// isForeign reports whether w, the deciding word of a name, is not English.
func isForeign(w string) bool {
	const words wordList = " contrasena contrasenia clave senha passe motdepasse mdp geheimzahl "
	return words.has(w) || hasSuffixFold(w, "wort")
}

// classifyWord judges w, the deciding word of a name, which follows rest.
func classifyWord(rest, w string) (string, level) {
	var buf wordBuffer
	switch string(buf.fold(w)) {
	case "key", "keys":
		return classifyKey(rest, w)
	case "token", "tkn":
		return kindToken, tokenLevel(rest)
	case "pass", "pw", "pwd":
		return kindPassword, passLevel(rest)
	case "passphrase", "passcode", "pword", "passw", "pswd", "requirepass", "masterauth", "sshpass",
		"dbpass", "storepass", "keypass", "rootpw", "bindpw", "psk":
		return kindPassword, levelStrong
	case "contrasena", "contrasenia", "senha", "motdepasse", "mdp":
		return kindPassword, levelStrong
	case "clave": // also a key
		return kindPassword, levelWeak
	case "passe": // mot de passe, palavra-passe
		if _, before := lastWord(rest); strings.EqualFold(before, "de") || strings.EqualFold(before, "palavra") {
			return kindPassword, levelStrong
		}
	case "pin", "pincode", "geheimzahl":
		return classifyPIN(rest)
	case "code", "number":
		if rest, before := lastWord(rest); strings.EqualFold(before, "pin") {
			return classifyPIN(rest)
		}
	case "apikey", "accesskey", "secretkey", "authkey", "appkey", "masterkey":
		return kindAPIKey, levelStrong
	case "privatekey", "privkey":
		return kindPrivateKey, levelStrong
	case "authtoken", "accesstoken", "apitoken", "refreshtoken":
		return kindToken, levelStrong
	case "authorization":
		return kindAuthorization, levelWeak
	case "cookie", "cookies":
		return kindCookie, levelWeak
	case "auth", "credential", "credentials", "creds":
		return kindSecret, levelWeak
	case "bearer", "jwt":
		return kindToken, levelWeak
	case "pat", "salt", "pepper", "sessid", "phpsessid", "jsessionid":
		return kindSecret, levelHint
	}
	switch {
	case len(w) < 6:
	case hasSuffixFold(w, "password"), hasSuffixFold(w, "passwd"), hasSuffixFold(w, "passwort"), hasSuffixFold(w, "kennwort"):
		return kindPassword, levelStrong
	case hasSuffixFold(w, "secret"):
		if hasSuffixFold(rest, "existing") || hasSuffixFold(rest, "pull") {
			break // the name of a Kubernetes object
		}
		return kindSecret, levelStrong
	case hasSuffixFold(w, "token"):
		return kindToken, levelHint
	}
	return "", levelNone
}

func classifyPIN(rest string) (string, level) {
	const others wordList = " gpio led version commit release year "
	if _, qualifier := lastWord(rest); others.has(qualifier) {
		return "", levelNone
	}
	return kindPIN, levelHint
}

func classifyKey(rest, w string) (string, level) {
	var buf wordBuffer
	before, qualifier := lastWord(rest)
	switch string(buf.fold(qualifier)) {
	case "private", "priv":
		return kindPrivateKey, levelStrong
	case "api":
		return kindAPIKey, levelStrong
	case "access":
		if _, owner := lastWord(before); strings.EqualFold(owner, "secret") {
			return "aws-secret-key", levelStrong
		}
		return kindAPIKey, levelWeak
	case "secret", "encryption", "signing", "master":
		return kindSecret, levelStrong
	case "account", "admin", "aes", "app", "application", "auth", "client", "consumer", "crypto",
		"decryption", "deploy", "enc", "functions", "hmac", "jwt", "licence", "license", "preshared",
		"role", "server", "service", "shared", "ssh", "subscription", "tls", "webhook", "write":
		return kindSecret, levelWeak
	case "", "cache", "foreign", "gpg", "host", "idempotency", "lock", "object", "partition", "primary",
		"pub", "public", "publishable", "routing", "row", "site", "sort", "storage", "unique":
		return "", levelNone
	}
	if w == "KEY" || isProvider(qualifier) {
		return kindAPIKey, levelHint
	}
	return "", levelNone
}

func tokenLevel(rest string) level {
	var buf wordBuffer
	_, qualifier := lastWord(rest)
	switch string(buf.fold(qualifier)) {
	case "access", "admin", "api", "auth", "bearer", "bot", "deploy", "gateway", "jwt", "oauth",
		"private", "refresh", "secret", "security", "session":
		return levelStrong
	case "bos", "cancel", "cancellation", "cls", "continuation", "cursor", "end", "eos", "first",
		"idempotency", "key", "last", "mask", "max", "next", "pad", "page", "pagination", "per", "prev",
		"previous", "progress", "resume", "sep", "start", "stop", "sync", "unk":
		return levelNone
	}
	if isProvider(qualifier) {
		return levelStrong
	}
	return levelWeak
}

// passLevel judges pass, pw and pwd, which compilers, tests and shells also use.
func passLevel(rest string) level {
	var buf wordBuffer
	_, qualifier := lastWord(rest)
	switch string(buf.fold(qualifier)) {
	case "admin", "auth", "database", "db", "email", "ftp", "key", "login", "mail", "mongo", "mysql",
		"pg", "postgres", "proxy", "rabbitmq", "redis", "root", "smtp", "ssh", "store", "user":
		return levelStrong
	}
	return levelWeak
}

func isProvider(w string) bool {
	var buf wordBuffer
	switch string(buf.fold(w)) {
	case "ai", "anthropic", "aws", "azure", "datadog", "discord", "gemini", "gh", "github", "gitlab",
		"google", "hf", "mailgun", "npm", "openai", "pypi", "sendgrid", "slack", "stripe", "telegram",
		"twilio", "vault":
		return true
	}
	return false
}

// isVariant reports whether w, after a secret's name, still names the secret.
func isVariant(w string) bool {
	var buf wordBuffer
	switch string(buf.fold(w)) {
	case "b", "base", "confirm", "confirmation", "data", "dev", "hex", "live", "new", "old", "pem",
		"plain", "prod", "production", "raw", "staging", "str", "string", "v", "value":
		return true
	}
	return false
}

// isProperty reports whether w, after a secret's name, names a fact about it.
func isProperty(w string) bool {
	var buf wordBuffer
	switch string(buf.fold(w)) {
	case "algorithm", "arn", "checksum", "digest", "dir", "endpoint", "env", "file", "fingerprint",
		"header", "id", "name", "path", "pattern", "prefix", "ref", "regex", "sha", "type", "uri", "url",
		"version":
		return true
	}
	return false
}

// isBooleanName reports whether a name is a switch, as in hasPassword or --no-token.
func isBooleanName(text string) bool {
	text = strings.TrimLeft(text, "-")
	end := skip(text, 1, lower)
	if end == 1 {
		end = skip(text, 0, upper)
	}
	var buf wordBuffer
	switch string(buf.fold(text[:end])) {
	case "ask", "disable", "enable", "err", "has", "hide", "invalid", "is", "missing", "no", "prompt",
		"require", "show", "skip", "use", "with", "without":
		return end < len(text)
	}
	return false
}

// asData is n in a place where no lexer or compiler uses it, so that a plain
// word of some length counts as its secret.
func (n name) asData(v string) name {
	isAmbiguous := n.level == levelWeak && (n.kind == kindToken || n.kind == kindPassword)
	if isAmbiguous && len(v) >= 8 && !has(v, space) {
		n.level = levelStrong
	}
	return n
}

func isEnvName(text string) bool {
	return is(at(text, 0), upper) && only(text, upper|digit|underscore)
}

// isSnakeEnvName reports whether text is an environment variable's name of several words.
func isSnakeEnvName(text string) bool {
	return isEnvName(text) && has(text, underscore)
}

// isStrongPassword reports whether n can only be the name of a password.
func (n name) isStrongPassword() bool {
	return n.kind == kindPassword && n.level == levelStrong
}

// lastWord splits the last word off a name in any style, dropping digits.
func lastWord(text string) (rest, w string) {
	end := len(text)
	for end > 0 && !is(text[end-1], letter) {
		end--
	}
	start := skipBack(text, end, lower)
	if start == end {
		start = skipBack(text, end, upper)
	} else if is(at(text, start-1), upper) {
		start--
	}
	return text[:start], text[start:end]
}

// classifyFlag is classify for a command-line flag without a value.
func classifyFlag(arg string) name {
	text := strings.TrimPrefix(strings.TrimPrefix(arg, "-"), "-")
	if len(text) == len(arg) || !only(text, word) || text[0] == '-' {
		return name{}
	}
	return classify(text)
}

// password is the name of a value whose place, not its name, makes it one.
func password() name {
	return name{text: "password", kind: kindPassword, level: levelStrong}
}
