package normalize

import (
	"strings"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/rawjson"
)

// deepestDocument is far beyond the nesting of any payload that was accepted.
const deepestDocument = 1024

// FindsInEnvelope reports whether r would replace anything in the content of e.
// A marker is no secret, so it is false for an event that r has redacted.
func (r Redactor) FindsInEnvelope(e *envelope.HookEventEnvelope) bool {
	found := false
	watch := func(redact func(string) string) func(string) string {
		return func(s string) string {
			found = found || redact(s) != s
			return s
		}
	}
	e.Rewrite(watch(r.Text), watch(r.document))
	return found
}

// SecretsIn returns the texts that r would replace in the content of e.
func (r Redactor) SecretsIn(e *envelope.HookEventEnvelope) (found []string) {
	watch := func(redact func(string) string) func(string) string {
		return func(s string) string {
			found = append(found, replacedIn(s, redact(s))...)
			return s
		}
	}
	e.Rewrite(watch(r.Text), watch(r.document))
	return found
}

// replacedIn returns what the markers of a redacted text stand for. It stops where
// the two differ in anything else.
func replacedIn(text, redacted string) (replaced []string) {
	if text == redacted {
		return nil
	}
	parts := PlainParts(redacted)
	rest, aligned := strings.CutPrefix(text, parts[0])
	for i := 1; i < len(parts) && aligned; i++ {
		var secret string
		if i == len(parts)-1 {
			secret, aligned = strings.CutSuffix(rest, parts[i])
		} else {
			secret, rest, aligned = strings.Cut(rest, parts[i])
		}
		if aligned && !strings.Contains(secret, MarkerStart) {
			replaced = append(replaced, strings.Clone(secret))
		}
	}
	return replaced
}

// FindsIn reports whether r would replace anything in the content of a file,
// which may be JSON, damaged JSON or plain text.
func (r Redactor) FindsIn(content string) bool {
	if rawjson.Valid(content, deepestDocument) == nil {
		return r.document(content) != content
	}
	text := rawjson.Respell(content)
	return r.Text(text) != text
}
