package shell

import (
	"bytes"
	"slices"
	"strings"
)

const (
	// A masker aborts beyond maxMaskDepth levels of nesting, or after reading
	// its text maxMaskPasses times and MaxScript bytes more.
	maxMaskDepth  = 200
	maxMaskPasses = 8

	metacharacters = " \t\n;&|()<>"
)

// A masker overwrites what the parser rejects but Bash does not look into until
// it runs the command. It finds only where each construct ends, as Bash does,
// and leaves it to the parser to say which are bad.
//
// Its methods read s, a prefix of text, from i. They return where the construct
// ends, which is past len(s) if it is not closed.
type masker struct {
	text   []byte
	parser parser
	breaks []int // where a heredoc's delimiter lacks its newline

	budget, depth int
	expansions    int // how many are open that Bash reads late
	syntaxErrors  int // in substitutions that Bash parses at once, even inside those
}

// mask returns text with each unparseable expansion made a plain one, and the
// text to quote from, in which everything has the same position.
func (p parser) mask(text string) (masked, source string) {
	m := masker{text: []byte(text), parser: p, budget: maxMaskPasses*len(text) + MaxScript}
	m.commands(m.text, 0, false)
	slices.Sort(m.breaks)
	breaks := slices.Compact(m.breaks)
	return breakLines(string(m.text), breaks), breakLines(text, breaks)
}

func breakLines(text string, offsets []int) string {
	lines, start := make([]string, 0, len(offsets)+1), 0
	for _, end := range offsets {
		lines, start = append(lines, text[start:end]), end
	}
	return strings.Join(append(lines, text[start:]), "\n")
}

// spend counts n bytes as read. Only nesting makes a masker read a byte again.
func (m *masker) spend(n int) {
	m.budget -= n
	if m.budget < 0 || m.depth > maxMaskDepth {
		panic(abort{ErrTooDeep})
	}
}

// rejects reports whether the parser fails on a word, put between two quotes.
func (m *masker) rejects(word []byte, quote string) bool {
	m.spend(len(word))
	text := ": " + quote + string(word) + quote
	_, err := m.parser.statements(text)
	if err == nil {
		return false
	}
	// A repair would make commands of bad arithmetic.
	isArithmetic := hasAt(word, 0, "$((") && bytes.HasSuffix(word, []byte("))"))
	repaired, ok := repair(text, err)
	if isArithmetic || !ok {
		return true
	}
	_, err = m.parser.statements(repaired)
	return err != nil
}

func hasAt(s []byte, i int, prefix string) bool {
	return i+len(prefix) <= len(s) && string(s[i:i+len(prefix)]) == prefix
}

// blank overwrites s with what is valid as a name, a word and a sum.
func blank(s []byte) {
	for i := range s {
		s[i] = '_'
	}
}

// makeDynamic overwrites s with a parameter expansion.
func makeDynamic(s []byte) {
	blank(s)
	s[0] = '$'
	if len(s) >= len("${_}") {
		s[1], s[len(s)-1] = '{', '}'
	}
}

// commands reads a script, or if nested the rest of a "$(".
func (m *masker) commands(s []byte, i int, nested bool) int {
	var (
		pending []pendingHeredoc
		command commandMasker
		parens  int
	)
	for i < len(s) {
		m.spend(1)
		switch c := s[i]; {
		case c == '#':
			i = lineEnd(s, i)
		case hasAt(s, i, "\\\n"):
			i += 2
		case hasAt(s, i, "<<<"):
			i += 3
		case hasAt(s, i, "<<"):
			var h pendingHeredoc
			h, i = readDelimiter(s, i+2)
			pending = append(pending, h)
		case c == '\n':
			i++
			for _, h := range pending {
				i = m.heredoc(s, i, h, nested)
			}
			pending, command.name = nil, ""
		case c == '(':
			if end, ok := m.arithmetic(s, i); ok {
				if command.name == "" && m.rejects(append([]byte("$"), s[i:end]...), "") {
					blank(s[i+2 : end-2])
				}
				i = end
			} else {
				i++
				parens++
				command.name = ""
			}
		case c == ')':
			if nested && parens == 0 && command.cases == 0 {
				return i + 1
			}
			i++
			parens = max(parens-1, 0)
			command.name = ""
		case c == ';' || c == '&' || c == '|':
			i++
			command.name = ""
		case strings.IndexByte(metacharacters, c) >= 0:
			i++
		default:
			if command.name == "" {
				m.subscript(s, i)
			}
			start := i
			for i < len(s) && strings.IndexByte(metacharacters, s[i]) < 0 {
				i = m.part(s, i, "")
			}
			command.word(s, start, min(i, len(s)))
		}
	}
	return len(s) + 1
}

// part reads one byte of a word, or the string or expansion that starts there.
// The quote is that of the string round it, if any.
func (m *masker) part(s []byte, i int, quote string) int {
	m.depth++
	defer func() { m.depth-- }()
	m.spend(1)
	switch {
	case s[i] == '\\', hasAt(s, i, "$$"):
		return i + 2
	case s[i] == '\'':
		return closing(s, i+1, '\'', false)
	case hasAt(s, i, "$'"):
		return closing(s, i+2, '\'', true)
	case s[i] == '"':
		for i++; i < len(s) && s[i] != '"'; {
			i = m.quotedPart(s, i, `"`)
		}
		return i + 1
	case hasAt(s, i, "=(") && m.expansions == 0:
		return m.commands(s, i+2, true) // an array
	case s[i] == '`', hasAt(s, i, "${"), hasAt(s, i, "$["), hasAt(s, i, "$("):
		return m.expansion(s, i, quote)
	}
	return i + 1
}

// quotedPart is part where quotes are text.
func (m *masker) quotedPart(s []byte, i int, quote string) int {
	isQuote := s[i] == '\'' || s[i] == '"' || hasAt(s, i, "$'")
	if isQuote || s[i] == '=' {
		return i + 1
	}
	return m.part(s, i, quote)
}

func closing(s []byte, i int, quote byte, escapes bool) int {
	for ; i < len(s) && s[i] != quote; i++ {
		if escapes && s[i] == '\\' {
			i++
		}
	}
	return i + 1
}

func lineEnd(s []byte, i int) int {
	if n := bytes.IndexByte(s[i:], '\n'); n >= 0 {
		return i + n
	}
	return len(s)
}

// expansion masks from the inside out, so that one bad part hides no good one.
func (m *masker) expansion(s []byte, i int, quote string) (end int) {
	errorsBefore := m.syntaxErrors
	m.expansions++
	switch {
	case s[i] == '`':
		end = closing(s, i+1, '`', true)
		if end <= len(s) {
			m.commands(s[:end-1], i+1, false)
		}
		m.syntaxErrors = errorsBefore
	case s[i+1] == '{':
		end = m.matching(s, i+2, 0, '}', quote)
	case s[i+1] == '[':
		end = m.matching(s, i+2, '[', ']', quote)
	default:
		var ok bool
		end, ok = m.arithmetic(s, i+1)
		if !ok {
			m.expansions--
			end = m.commands(s, i+2, true)
			if m.expansions > 0 && end <= len(s) && m.rejects(s[i:end], "") {
				m.syntaxErrors++
			}
			return end
		}
	}
	m.expansions--
	if end <= len(s) && m.syntaxErrors == errorsBefore && m.rejects(s[i:end], quote) {
		makeDynamic(s[i:end])
	}
	return end
}

// matching reads up to the closer of a bracket that is open at i.
func (m *masker) matching(s []byte, i int, opener, closer byte, quote string) int {
	for open := 1; i < len(s); i = m.part(s, i, quote) {
		if s[i] == opener && opener != 0 {
			open++
		} else if s[i] == closer {
			open--
			if open == 0 {
				return i + 1
			}
		}
	}
	return len(s) + 1
}

// arithmetic reads "((…))", unless that is two subshells.
func (m *masker) arithmetic(s []byte, i int) (end int, ok bool) {
	if !hasAt(s, i, "((") {
		return 0, false
	}
	end = m.matching(s, i+2, '(', ')', "")
	return end + 1, hasAt(s, end, ")")
}

// subscript makes a plain name of the a[1 2] that a command starts with.
func (m *masker) subscript(s []byte, start int) {
	i := start + nameLen(s[start:])
	if i == start || !hasAt(s, i, "[") {
		return
	}
	end := m.matching(s, i+1, '[', ']', "")
	if end > len(s) {
		return
	}
	if !assignsAt(s, end) || m.rejects([]byte("${a"+string(s[i:end])+"}"), "") {
		blank(s[i:end])
	}
}

func assignsAt(s []byte, i int) bool {
	return hasAt(s, i, "=") || hasAt(s, i, "+=")
}

// nameLen returns the length of the variable name that s starts with.
func nameLen(s []byte) int {
	for i, c := range s {
		isLaterDigit := i > 0 && '0' <= c && c <= '9'
		if c != '_' && !isLetter(c) && !isLaterDigit {
			return i
		}
	}
	return len(s)
}

// A commandMasker follows the words of commands. The parser has a grammar for
// some builtins whose arguments are to Bash words like any others.
type commandMasker struct {
	name    string // empty until the command has one
	negated bool   // the word before was "!"
	cases   int    // open case clauses, in which ")" ends a pattern
}

func (c *commandMasker) word(s []byte, start, end int) {
	w, negated := s[start:end], c.negated
	c.negated = false
	switch c.name {
	case "":
	case "export", "declare", "local", "readonly", "typeset", "nameref":
		name, _, assigns := bytes.Cut(w, []byte("="))
		name = bytes.TrimSuffix(name, []byte("+"))
		if assigns && nameLen(name) < len(name) && !bytes.ContainsAny(name, "\\'\"`$") {
			blank(name)
		}
		return
	default:
		return
	}
	switch string(w) {
	case "!":
		c.negated = true
		if negated {
			w[0] = ' '
		}
	case "if", "then", "elif", "else", "while", "until", "do", "{", "time":
	case "case":
		c.name = "case"
		c.cases++
	case "esac":
		c.cases = max(c.cases-1, 0)
	case "let":
		// Only as let may it have an argument such as a=(1+2).
		const lookahead = 256
		c.name = "let"
		if !bytes.Contains(s[end:min(end+lookahead, len(s))], []byte("=(")) {
			blank(w)
		}
	default:
		if n := nameLen(w); n == 0 || !assignsAt(w, n) {
			c.name = string(w)
		}
	}
}
