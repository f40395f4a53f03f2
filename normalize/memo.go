package normalize

import "strings"

// memoBytes is about the most text that a memo holds.
const memoBytes = 1 << 20

// A memo holds what redaction has lately made of some texts. A nil one holds nothing.
type memo struct {
	redacted map[string]string
	bytes    int
}

// WithMemo returns a copy of r for a run of one session's events, which repeat their
// ids and folders, and each call's arguments. It scans such a text only once. It is not
// safe for concurrent use.
//
// The texts that it returns are copies, so an event no longer keeps its whole payload in memory.
func (r Redactor) WithMemo() Redactor {
	r.texts, r.documents = newMemo(), newMemo()
	return r
}

func newMemo() *memo { return &memo{redacted: map[string]string{}} }

// apply returns redact(text). A memo must always be given the same function.
func (m *memo) apply(text string, redact func(string) string) string {
	if m == nil {
		return redact(text)
	}
	if redacted, known := m.redacted[text]; known {
		return redacted
	}
	if m.bytes > memoBytes {
		clear(m.redacted)
		m.bytes = 0
	}
	text = strings.Clone(text)
	redacted := redact(text)
	m.redacted[text] = redacted
	m.bytes += len(text)
	return redacted
}
