package statement

import (
	"strings"

	"github.com/hookledger/hookledger/internal/textx"
)

var (
	// inlineSecret matches a redaction, a login, or a value that is assigned to a name such as API_KEY.
	inlineSecret = textx.LazyRegexp(`\[REDACTED|://[^/\s:]+:[^/\s]+@|\b(admin|root) ?/ ?\pL+\d|(?i:secret|pass|pwd|token|[_i]key)\w*=[^\s$<]`)
	randomName   = textx.LazyRegexp(`^[^/]*(\d+\pL+){3}`)
)

// mayBeKey reports whether a word is long and random. It may as well be a commit's hash, which a handoff must keep.
func (w word) mayBeKey() bool { return len(w.text) >= 16 && randomName().MatchString(w.text) }

// holdsCredential also knows a password that redaction could not tell from a word. A sentence
// may say where a credential is kept, but not what it is.
func (s sentence) holdsCredential() bool {
	name := s.index(secret)
	for i := name + 1; i < len(s); i++ {
		w, previous := s[i], s[i-1]
		mayBeValue := w.isContent() && !w.has(secret) && !previous.has(preposition|scoping) && !isUnspaced(w.text)
		endsClause := i+1 == len(s) || s[i+1].isPause() || s[i+1].has(filler)
		isAssigned := previous.has(copula) || previous.key == ":" || previous.key == "=" || previous.has(secret) && (endsClause || w.isName())
		looksLikeValue := len(w.text) >= 4 && strings.ContainsAny(w.text, "0123456789\"'`")
		if mayBeValue && (isAssigned || looksLikeValue) {
			return true
		}
	}
	// "Swordfish is the staging password."
	endsWithName := name < len(s) && s[name:].contentCount() <= 2 && s[:name].has(copula|scoping)
	text := s.String()
	// The pattern is slow, and few sentences have what it needs.
	mayMatch := strings.ContainsAny(text, "[@=") || strings.Contains(text, "admin") || strings.Contains(text, "root")
	return endsWithName || mayMatch && inlineSecret().MatchString(text)
}
