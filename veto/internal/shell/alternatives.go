package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/hookledger/hookledger/veto/internal/argv"
)

// Alternatives expands the braces of a pattern, for a program that does so itself.
func Alternatives(pattern argv.Word) (patterns []argv.Word) {
	word := &syntax.Word{Parts: []syntax.WordPart{&syntax.Lit{Value: string(pattern)}}}
	for _, parts := range expandBraces(word) {
		var text strings.Builder
		for _, part := range parts {
			if lit, ok := part.(*syntax.Lit); ok {
				text.WriteString(lit.Value)
			}
		}
		patterns = append(patterns, argv.Word(text.String()))
	}
	return patterns
}
