package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/hookledger/hookledger/veto/internal/argv"
)

// The characters that a backslash escapes. Outside quotes it escapes all.
const (
	escapedAnywhere  = ""
	escapedInHeredoc = "$`\\\n"
	escapedInQuotes  = escapedInHeredoc + `"`
)

func resolveAll(words []*syntax.Word) []argv.Word {
	resolved := make([]argv.Word, len(words))
	for i, w := range words {
		resolved[i] = resolve(w)
	}
	return resolved
}

// resolve removes the quoting from w, and marks its expansions.
func resolve(w *syntax.Word) argv.Word {
	if w == nil {
		return ""
	}
	if len(w.Parts) == 1 {
		if lit, ok := w.Parts[0].(*syntax.Lit); ok && (!strings.Contains(lit.Value, `\`) || isWindowsProgram(lit.Value)) {
			return argv.Word(lit.Value)
		}
		if isTreeRoot(w.Parts[0]) {
			return argv.TreeRoot
		}
	}
	var b strings.Builder
	writeParts(&b, w.Parts, escapedAnywhere)
	return argv.Word(b.String())
}

// isWindowsProgram reports whether the backslashes in an unquoted word were
// meant as path separators.
func isWindowsProgram(s string) bool {
	startsAsPath := hasDrive(s) || strings.HasPrefix(s, `.\`) || strings.HasPrefix(s, `..\`)
	return startsAsPath && strings.HasSuffix(strings.ToLower(s), ".exe")
}

func writeParts(b *strings.Builder, parts []syntax.WordPart, escaped string) {
	for _, part := range parts {
		switch p := part.(type) {
		case *syntax.Lit:
			writeUnescaped(b, p.Value, escaped)
		case *syntax.SglQuoted:
			if p.Dollar {
				b.WriteString(decodeEscapes(p.Value))
			} else {
				b.WriteString(p.Value)
			}
		case *syntax.DblQuoted:
			writeParts(b, p.Parts, escapedInQuotes)
		default:
			b.WriteString(argv.Dynamic)
		}
	}
}

func writeUnescaped(b *strings.Builder, s, escaped string) {
	for {
		i := strings.IndexByte(s, '\\')
		if i < 0 || i == len(s)-1 {
			b.WriteString(s)
			return
		}
		b.WriteString(s[:i])
		switch c := s[i+1]; {
		case c == '\n':
		case escaped == escapedAnywhere || strings.IndexByte(escaped, c) >= 0:
			b.WriteByte(c)
		default:
			b.WriteString(s[i : i+2])
		}
		s = s[i+2:]
	}
}

// decodeEscapes resolves the C-like escapes of $'...', printf and echo -e.
func decodeEscapes(s string) string {
	var b strings.Builder
	for {
		i := strings.IndexByte(s, '\\')
		if i < 0 || i == len(s)-1 {
			b.WriteString(s)
			return b.String()
		}
		b.WriteString(s[:i])
		s = s[i:]
		// UnquoteChar accepts an escaped quote only if it is the enclosing one.
		quote := byte('"')
		if s[1] == '\'' {
			quote = '\''
		}
		r, multibyte, rest, err := strconv.UnquoteChar(s, quote)
		switch {
		case err != nil:
			b.WriteString(s[:2])
			rest = s[2:]
		case multibyte:
			b.WriteRune(r)
		default:
			b.WriteByte(byte(r))
		}
		s = rest
	}
}

// isTreeRoot reports whether part is $PWD, $(pwd) or
// $(git rev-parse --show-toplevel), bare or in double quotes.
func isTreeRoot(part syntax.WordPart) bool {
	switch p := part.(type) {
	case *syntax.DblQuoted:
		return len(p.Parts) == 1 && isTreeRoot(p.Parts[0])
	case *syntax.ParamExp:
		isPWD := p.Param != nil && p.Param.Value == "PWD"
		hasPrefix := p.Excl || p.Length
		selectsPart := p.Index != nil || p.Slice != nil
		isRewritten := p.Repl != nil || p.Exp != nil
		isModified := hasPrefix || selectsPart || isRewritten
		return isPWD && !isModified
	case *syntax.CmdSubst:
		if len(p.Stmts) != 1 {
			return false
		}
		call, ok := p.Stmts[0].Cmd.(*syntax.CallExpr)
		return ok && (spells(call, "pwd") || spells(call, "git", "rev-parse", "--show-toplevel"))
	}
	return false
}

func spells(call *syntax.CallExpr, words ...string) bool {
	return slices.EqualFunc(call.Args, words, func(w *syntax.Word, s string) bool { return w.Lit() == s })
}

// heredoc returns the text that a heredoc delivers.
func heredoc(r *syntax.Redirect) string {
	if r.Hdoc == nil {
		return ""
	}
	var b strings.Builder
	if delimiter := r.Word.Lit(); delimiter == "" || strings.Contains(delimiter, `\`) {
		b.WriteString(r.Hdoc.Lit())
	} else {
		writeParts(&b, r.Hdoc.Parts, escapedInHeredoc)
	}
	if r.Op != syntax.DashHdoc {
		return b.String()
	}
	return stripTabs(b.String())
}

func stripTabs(text string) string {
	var stripped strings.Builder
	for line := range strings.Lines(text) {
		stripped.WriteString(strings.TrimLeft(line, "\t"))
	}
	return stripped.String()
}
