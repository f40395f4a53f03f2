package shell

import (
	"path/filepath"
	"strings"

	"mvdan.cc/sh/v3/pattern"
	"mvdan.cc/sh/v3/syntax"

	"github.com/hookledger/hookledger/veto/internal/argv"
)

// The parser's own package for expansion is not used here. It links os/user,
// which slows the hook's start, and it cannot leave a part of a word unknown.

// A field is one argument in the making.
type field struct {
	text, pattern []byte // pattern is text with what was quoted escaped
	exists        bool   // it is an argument even if it is empty
	hasVariable   bool
}

// An expansion turns the parts of one word into fields.
type expansion struct {
	*tracer
	state  state
	splits bool // unquoted values are split at white space
	// windows says that a backslash separates folders, and escapes nothing.
	windows bool

	done    []field
	current field
}

// commandFields expands the words of a simple command.
func (t *tracer) commandFields(words []*syntax.Word, in state) []argv.Word {
	windows := len(words) > 0 && IsWindowsCommand(words[0].Lit())
	return t.expand(words, in, windows)
}

// fields expands words as arguments: braces, "~", variables, substitutions and globs.
func (t *tracer) fields(words []*syntax.Word, in state) []argv.Word {
	return t.expand(words, in, false)
}

func (t *tracer) expand(words []*syntax.Word, in state, windows bool) (args []argv.Word) {
	for _, word := range words {
		for _, parts := range expandBraces(word) {
			e := expansion{tracer: t, state: in, splits: true, windows: windows}
			e.word(parts)
			e.endField()
			for _, f := range e.done {
				args = append(args, t.glob(f, in)...)
			}
		}
	}
	return args
}

// join expands a word that stays one text, such as the value of a variable.
func (t *tracer) join(word *syntax.Word, in state) string { return string(t.single(word, in).text) }

func (t *tracer) pattern(word *syntax.Word, in state) string {
	return string(t.single(word, in).pattern)
}

func (t *tracer) single(word *syntax.Word, in state) field {
	e := expansion{tracer: t, state: in}
	if word != nil {
		e.word(word.Parts)
	}
	return e.current
}

func (t *tracer) heredoc(r *syntax.Redirect, in state) string {
	delimiter := r.Word.Lit()
	isQuoted := delimiter == "" || strings.Contains(delimiter, `\`)
	if r.Hdoc == nil || isQuoted {
		return heredoc(r)
	}
	e := expansion{tracer: t, state: in}
	e.quoted(r.Hdoc.Parts, escapedInHeredoc)
	if r.Op == syntax.DashHdoc {
		return stripTabs(string(e.current.text))
	}
	return string(e.current.text)
}

// output traces a substitution, and returns what it prints.
func (t *tracer) output(stmts []*syntax.Stmt, in state) string {
	t.subshell(stmts, in)
	if len(stmts) != 1 {
		return argv.Dynamic
	}
	return strings.TrimRight(t.stdout, "\n")
}

func (e *expansion) word(parts []syntax.WordPart) {
	for i, part := range parts {
		switch p := part.(type) {
		case *syntax.Lit:
			text := p.Value
			if i == 0 {
				text = e.tilde(text, len(parts) == 1)
			}
			e.literal(text)
		case *syntax.SglQuoted:
			if p.Dollar {
				e.add(decodeEscapes(p.Value), true)
			} else {
				e.add(p.Value, true)
			}
		case *syntax.DblQuoted:
			e.current.exists = e.current.exists || len(p.Parts) == 0
			e.quoted(p.Parts, escapedInQuotes)
		case *syntax.ExtGlob:
			e.add(p.Op.String()+p.Pattern.Value+")", false)
		default:
			e.unquotedValue(e.value(p))
		}
	}
}

// tilde expands the start of a word, or of the value in "of=~/file", and returns the rest.
func (e *expansion) tilde(text string, isWholeWord bool) string {
	if name, value, ok := strings.Cut(text, "=~"); ok && syntax.ValidName(name) {
		e.add(name+"=", true)
		text = "~" + value
	}
	user, _, hasSlash := strings.Cut(strings.ReplaceAll(text, `\`, "/"), "/")
	if !strings.HasPrefix(user, "~") || !hasSlash && !isWholeWord {
		return text
	}
	switch user[1:] {
	case "":
		e.add(e.variable("HOME", e.state), true)
	case "+":
		e.add(e.variable("PWD", e.state), true)
	case "-":
		e.add(e.variable("OLDPWD", e.state), true)
	case filepath.Base(e.Home), e.variable("USER", e.state):
		e.add(e.Home, true)
	default:
		return text
	}
	return text[len(user):]
}

// literal adds text from outside any quotes.
func (e *expansion) literal(text string) {
	for text != "" {
		before, after, found := strings.Cut(text, `\`)
		e.add(before, false)
		text = after
		precedesName := after != "" && isLetter(after[0])
		isSeparator := e.windows || filepath.Separator == '\\' && precedesName
		switch {
		case !found:
		case isSeparator || after == "":
			e.add(`\`, true)
		case after[0] == '\n':
			text = after[1:]
		default:
			e.add(after[:1], true)
			text = after[1:]
		}
	}
}

func (e *expansion) quoted(parts []syntax.WordPart, escaped string) {
	for _, part := range parts {
		if lit, ok := part.(*syntax.Lit); ok {
			var text strings.Builder
			writeUnescaped(&text, lit.Value, escaped)
			e.add(text.String(), true)
			continue
		}
		for i, element := range e.value(part) {
			if i > 0 {
				e.separate()
			}
			e.add(string(element), true)
		}
	}
}

func (e *expansion) unquotedValue(list []argv.Word) {
	for i, element := range list {
		if i > 0 {
			e.separate()
		}
		text := string(element)
		for e.splits {
			end := strings.IndexAny(text, e.state.separators())
			if end < 0 {
				break
			}
			e.add(text[:end], false)
			e.endField()
			text = text[end+1:]
		}
		e.add(text, false)
	}
}

// separate goes on to the next element of an array.
func (e *expansion) separate() {
	if e.splits {
		e.endField()
	} else {
		e.add(" ", true)
	}
}

// value returns what an expansion stands for: one text, or the elements of an array.
func (e *expansion) value(part syntax.WordPart) []argv.Word {
	e.current.hasVariable = true
	switch p := part.(type) {
	case *syntax.ParamExp:
		return e.parameter(p, e.state)
	case *syntax.CmdSubst:
		return []argv.Word{argv.Word(e.output(p.Stmts, e.state))}
	case *syntax.ProcSubst:
		e.subshell(p.Stmts, e.state)
		return []argv.Word{"/dev/fd/63"}
	}
	e.substitutions(part, e.state)
	return []argv.Word{argv.Dynamic}
}

func (e *expansion) add(text string, quoted bool) {
	if len(e.current.text)+len(text) > maxNestedBytes {
		text = argv.Dynamic
	}
	if e.windows {
		text = strings.ReplaceAll(text, `\`, "/")
	}
	e.current.exists = e.current.exists || quoted || text != ""
	e.current.text = append(e.current.text, text...)
	if quoted {
		text = pattern.QuoteMeta(text, pattern.ExtendedOperators)
	}
	e.current.pattern = append(e.current.pattern, text...)
}

func (e *expansion) endField() {
	if e.current.exists {
		e.done = append(e.done, e.current)
	}
	e.current = field{hasVariable: e.current.hasVariable}
}

// IsWindowsCommand reports whether a program is one of PowerShell's or cmd's own that change files.
func IsWindowsCommand(program string) bool {
	switch strings.ToLower(program) {
	case "remove-item", "ri", "del", "erase", "rd", "rmdir", "move-item", "move", "copy-item", "copy",
		"set-content", "clear-content", "out-file", "set-location", "push-location":
		return true
	}
	return false
}
