package normalize

import (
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

// FindsIn reports whether r would replace anything in the content of a file,
// which may be JSON, damaged JSON or plain text.
func (r Redactor) FindsIn(content string) bool {
	if rawjson.Valid(content, deepestDocument) == nil {
		return r.document(content) != content
	}
	text := rawjson.Respell(content)
	return r.Text(text) != text
}
