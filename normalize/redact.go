package normalize

import (
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/rawjson"
	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/normalize/internal/secrets"
)

// MarkerStart is how every marker begins.
const MarkerStart = "[REDACTED:"

// RulesVersion goes up with each release whose built-in rules find more. What a home
// stored under an earlier one is redacted again before it is indexed or sent.
const RulesVersion = 1

// A Redactor replaces secrets by markers such as [REDACTED:password]. Redacting
// twice changes nothing more. The zero Redactor has only the built-in rules.
type Redactor struct {
	patterns []*regexp.Regexp
	literals *strings.Replacer // or nil

	texts, documents *memo // of the built-in rules; see WithMemo
}

// NewRedactor adds regular expressions (RE2) to the built-in rules. Where one
// has a group named "secret", only that part of a match is replaced.
func NewRedactor(patterns ...string) (Redactor, error) {
	var r Redactor
	for i, pattern := range patterns {
		re, err := regexp.Compile(pattern)
		if err != nil {
			// The pattern may spell out the very secret, so do not quote it.
			reason, _, _ := strings.Cut(strings.TrimPrefix(err.Error(), "error parsing regexp: "), ": `")
			return Redactor{}, fmt.Errorf("pattern %d: %s", i+1, reason)
		}
		r.patterns = append(r.patterns, re)
	}
	return r, nil
}

// WithLiterals returns r with a rule that replaces some texts wherever they occur.
func (r Redactor) WithLiterals(texts []string) Redactor {
	var pairs []string
	for _, text := range texts {
		pairs = append(pairs, text, MarkerStart+"custom]")
	}
	r.literals = strings.NewReplacer(pairs...)
	return r
}

// HasPatterns reports whether r does more than the zero Redactor. If not, it
// would change nothing in an event that this version has recorded.
func (r Redactor) HasPatterns() bool { return len(r.patterns) > 0 || r.literals != nil }

// BuiltIn returns r with only the built-in rules.
func (r Redactor) BuiltIn() Redactor { return Redactor{texts: r.texts, documents: r.documents} }

// Text returns s redacted.
func (r Redactor) Text(s string) string { return r.texts.apply(r.custom(s), secrets.Redact) }

// JSON returns v as compact JSON, redacted.
func (r Redactor) JSON(v Value) string { return r.document(v.text) }

// Envelope redacts every part of e that can hold a secret, known fields or not.
func (r Redactor) Envelope(e *envelope.HookEventEnvelope) {
	e.Rewrite(r.Text, r.document)
	for _, id := range [...]*string{&e.SessionID, &e.TurnID, &e.SubagentID, &e.ParentSessionID, &e.Data.Tool.CallID} {
		*id = r.id(*id)
	}
}

// id makes an id fit to store. One that has to change gets a hash of what it
// was, so that different ids stay apart.
func (r Redactor) id(id string) string {
	safe := strings.ToValidUTF8(r.Text(id), "\ufffd")
	if safe == id && utf8.RuneCountInString(id) <= envelope.MaxID {
		return safe
	}
	return fmt.Sprintf("%s~%016x", textx.Head(safe, 256), xxhash.Sum64String(id))
}

func (r Redactor) document(doc string) string {
	if r.HasPatterns() {
		return r.scanDocument(doc)
	}
	return r.documents.apply(doc, r.scanDocument)
}

func (r Redactor) scanDocument(doc string) string {
	return rawjson.Rewrite(rawjson.RewriteLeaves(doc, r.related), func(s rawjson.Scalar) string {
		if s.IsName {
			return r.Text(s.Text)
		}
		return secrets.RedactField(s.Name, r.custom(s.Text))
	})
}

// custom applies the user's patterns to the text between existing markers.
func (r Redactor) custom(s string) string {
	for _, re := range r.patterns {
		if !re.MatchString(s) {
			continue
		}
		var b strings.Builder
		for s != "" {
			plain, marker := cutMarker(s)
			replaceMatches(&b, re, plain)
			b.WriteString(marker)
			s = s[len(plain)+len(marker):]
		}
		s = b.String()
	}
	if r.literals != nil {
		return r.literals.Replace(s)
	}
	return s
}

// PlainParts returns the text before, between and after the markers in s.
func PlainParts(s string) []string {
	var parts []string
	for {
		plain, marker := cutMarker(s)
		parts = append(parts, plain)
		if marker == "" {
			return parts
		}
		s = s[len(plain)+len(marker):]
	}
}

// cutMarker returns the text before the first marker in s, and that marker.
func cutMarker(s string) (plain, marker string) {
	for from := 0; ; {
		i := strings.Index(s[from:], MarkerStart)
		if i < 0 {
			return s, ""
		}
		start := from + i
		from = start + len(MarkerStart)
		if rest := strings.TrimLeft(s[from:], "abcdefghijklmnopqrstuvwxyz0123456789-"); strings.HasPrefix(rest, "]") {
			return s[:start], s[start : len(s)-len(rest)+1]
		}
	}
}

func replaceMatches(b *strings.Builder, re *regexp.Regexp, s string) {
	group, copied := max(re.SubexpIndex("secret"), 0), 0
	for _, match := range re.FindAllStringSubmatchIndex(s, -1) {
		if start, end := match[2*group], match[2*group+1]; start < end {
			b.WriteString(s[copied:start])
			b.WriteString(MarkerStart + "custom]")
			copied = end
		}
	}
	b.WriteString(s[copied:])
}
