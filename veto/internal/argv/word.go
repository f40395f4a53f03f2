package argv

import (
	"slices"
	"strings"
)

// A Word is one argument after quote removal, with [Dynamic] standing in for
// each expansion. Its literal start and end can so be tested like any string's,
// while it equals no literal.
type Word string

const (
	// Dynamic stands for text known only at run time. It is a Unicode
	// noncharacter, which stays in place when a word is parsed again as a script.
	Dynamic = "\ufdd0"

	// TreeRoot is a dynamic word that expands to the current directory or to
	// the top of the repository.
	TreeRoot Word = Dynamic + rootMark

	rootMark = "\ufdd1"
)

// IsLiteral reports whether w holds no expansion.
func (w Word) IsLiteral() bool { return !w.Contains(Dynamic) }

// Is reports whether w is one of some literals.
func (w Word) Is(literals ...Word) bool { return slices.Contains(literals, w) }

// HasPrefix reports whether w starts with the literal s.
func (w Word) HasPrefix(s string) bool { return strings.HasPrefix(string(w), s) }

// HasSuffix reports whether w ends with the literal s.
func (w Word) HasSuffix(s string) bool { return strings.HasSuffix(string(w), s) }

// Contains reports whether w holds the literal s.
func (w Word) Contains(s string) bool { return strings.Contains(string(w), s) }

// Text returns w for use inside a longer text, where [TreeRoot] is an
// expansion like any other.
func (w Word) Text() string {
	if w == TreeRoot {
		return Dynamic
	}
	return string(w)
}

// Program returns the name of the program that w starts: its base name under
// either path separator. A Windows executable loses ".exe" and its letter case.
func (w Word) Program() string {
	separator := max(strings.LastIndexByte(string(w), '/'), strings.LastIndexByte(string(w), '\\')) // LastIndexAny is slower
	name := string(w[separator+1:])
	if stem := len(name) - len(".exe"); stem > 0 && strings.EqualFold(name[stem:], ".exe") {
		return strings.ToLower(name[:stem])
	}
	return name
}

// Join joins words with spaces, as eval and echo do.
func Join(words []Word) string {
	var b strings.Builder
	for i, w := range words {
		if i > 0 {
			b.WriteByte(' ')
		}
		b.WriteString(w.Text())
	}
	return b.String()
}

// Append returns script followed by words, quoted so that each stays one word.
func Append(script Word, words []Word) string {
	var b strings.Builder
	b.WriteString(script.Text())
	for _, w := range words {
		b.WriteString(" '")
		b.WriteString(strings.ReplaceAll(w.Text(), "'", `'\''`))
		b.WriteByte('\'')
	}
	return b.String()
}
