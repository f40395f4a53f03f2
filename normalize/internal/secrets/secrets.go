// Package secrets finds credentials in text and replaces each with a marker,
// [REDACTED:<kind>].
//
// A secret is known by its shape (a provider's token, a JWT, a private key), by
// its place (a URL's password, an authorization header, a command's password
// flag), by the name that code or a sentence gives it, or by a <private> tag.
// Names, quotes and all other text are kept. Redaction is deterministic and
// idempotent, keeps valid UTF-8 valid, and takes time linear in the input.
//
// Randomness alone is never evidence, so hashes and ids survive, and so does a
// secret with no known shape, place or name. Encoded text is not decoded, and a
// secret split across strings is not put together.
package secrets

import "strings"

const (
	markerOpen  = "[REDACTED:"
	markerClose = "]"

	// maxPasses keeps Redact linear on text built to yield one secret per pass.
	maxPasses = 8
)

// Kinds that several rules report.
const (
	kindAPIKey        = "api-key"
	kindAuthorization = "authorization"
	kindCookie        = "cookie"
	kindPassword      = "password"
	kindPIN           = "pin"
	kindPrivateKey    = "private-key"
	kindSecret        = "secret"
	kindToken         = "token"
)

// Redact returns s with each secret replaced by a marker. When there is none it
// returns s itself and allocates nothing.
func Redact(s string) string {
	return redactUntilStable(s, maxPasses)
}

// redactUntilStable scans until nothing changes, because a marker alters the context of
// its neighbours. Text that still changes after all passes is redacted whole.
func redactUntilStable(s string, passes int) string {
	for range passes {
		sc := scanner{text: s}
		sc.scan()
		if sc.done == 0 {
			return s
		}
		sc.out.WriteString(s[sc.done:])
		s = sc.out.String()
	}
	return marker("text")
}

// RedactField redacts value, the string or number under the key name of a
// JSON object. All of it is replaced when the name looks secret and the value
// could be a credential; otherwise the result is Redact(value).
func RedactField(name, value string) string {
	n := classify(name)
	if n.level == levelNone {
		return Redact(value)
	}
	if !n.acceptsField(value) {
		// What is left is judged again, as a second call would judge it.
		value = Redact(value)
		if !n.acceptsField(value) {
			return value
		}
	}
	return marker(kindOf(value, n.kind))
}

// IsSecretName reports whether name, in any naming style, announces a secret:
// apiKey and DB_PASSWORD do; max_tokens, sessionKey and PASSWORD_FILE do not.
func IsSecretName(name string) bool {
	n := classify(name)
	return n.level >= levelWeak || n.kind == kindPIN
}

// IsSecretFlag reports whether arg is a flag, such as --password, whose next
// argument is a secret. It is false for a flag that carries its own value
// (--token=x, which Redact handles) and for a switch such as --no-password.
func IsSecretFlag(arg string) bool {
	return classifyFlag(arg).level >= levelWeak
}

func marker(kind string) string {
	return markerOpen + kind + markerClose
}

// markerLen returns the length of the marker that s starts with, or 0.
func markerLen(s string) int {
	if !strings.HasPrefix(s, markerOpen) {
		return 0
	}
	end := skip(window(s, 0, 64), len(markerOpen), word)
	if at(s, end) != ']' {
		return 0
	}
	return end + 1
}
