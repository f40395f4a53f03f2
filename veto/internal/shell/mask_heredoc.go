package shell

import (
	"bytes"
	"strings"
)

// A pendingHeredoc has its body after the current line.
type pendingHeredoc struct {
	delimiter         string
	quoted, stripTabs bool
}

// readDelimiter reads what follows "<<".
func readDelimiter(s []byte, i int) (h pendingHeredoc, end int) {
	h.stripTabs = hasAt(s, i, "-")
	if h.stripTabs {
		i++
	}
	for hasAt(s, i, " ") || hasAt(s, i, "\t") {
		i++
	}
	var delimiter []byte
	for i < len(s) && strings.IndexByte(metacharacters, s[i]) < 0 {
		switch c := s[i]; c {
		case '\'', '"':
			end := min(closing(s, i+1, c, false)-1, len(s))
			delimiter = append(delimiter, s[i+1:end]...)
			h.quoted = true
			i = end + 1
		case '\\':
			delimiter = append(delimiter, s[i+1:min(i+2, len(s))]...)
			h.quoted = true
			i += 2
		default:
			delimiter = append(delimiter, c)
			i++
		}
	}
	h.delimiter = string(delimiter)
	return h, i
}

// heredoc reads a body and its delimiter. Bash finds the end first, so nothing
// in the body is a syntax error, and nothing left open reaches beyond it.
func (m *masker) heredoc(s []byte, start int, h pendingHeredoc, nested bool) int {
	bodyEnd, end := len(s), len(s)
	for i, continued := start, false; i < len(s); {
		stop := lineEnd(s, i)
		line := s[i:stop]
		if h.stripTabs {
			line = bytes.TrimLeft(line, "\t")
		}
		if !continued && string(line) == h.delimiter {
			bodyEnd, end = i-1, min(stop+1, len(s))
			break
		}
		closesSubstitution := nested && hasAt(line, 0, h.delimiter) && hasAt(line, len(h.delimiter), ")")
		if !continued && closesSubstitution {
			bodyEnd, end = i-1, stop-len(line)+len(h.delimiter)
			m.breaks = append(m.breaks, end)
			break
		}
		continued = !h.quoted && (len(line)-len(bytes.TrimRight(line, `\`)))%2 == 1
		i = stop + 1
	}
	m.spend(end - start)
	if h.quoted {
		return end
	}
	errorsBefore := m.syntaxErrors
	m.expansions++
	for i := start; i < bodyEnd; {
		next := m.quotedPart(s[:bodyEnd], i, "")
		isBad := next > bodyEnd || m.syntaxErrors > errorsBefore
		if isBad && s[i] != '\\' {
			makeDynamic(s[i:min(next, bodyEnd)])
		}
		i, m.syntaxErrors = next, errorsBefore
	}
	m.expansions--
	return end
}
