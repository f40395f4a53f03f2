package edit

import (
	"strings"

	"github.com/hookledger/hookledger/internal/rawjson"
	"github.com/hookledger/hookledger/internal/textx"
)

// A style is how a text lays out what is between brackets.
type style struct {
	eol, unit string // eol is empty for one line
	space     string // after a colon, and after a comma within a line
	bareKeys  bool
}

var bareKey = textx.LazyRegexp(`^[A-Za-z_]\w*$`)

func (s style) key(key string) string {
	if s.bareKeys && bareKey().MatchString(key) {
		return key
	}
	return string(rawjson.AppendQuote(nil, key))
}

// style follows the first member of the top level.
func (t *tree) style(multiline bool) style {
	s := style{unit: "  ", space: " ", bareKeys: t.syntax == YAML}
	if multiline {
		s.eol = lineEnding(t.text)
	}
	if len(t.root.items) > 0 && !t.root.block {
		first := t.root.items[0]
		if startsLine(t.text, first.start) {
			s.unit = strings.TrimPrefix(indentAt(t.text, first.start), indentAt(t.text, t.root.start))
		}
		if t.text[first.value.start-1] == ':' && t.syntax != YAML {
			s.space = ""
		}
		s.bareKeys = !strings.ContainsRune(`"'`, rune(t.text[first.start]))
	}
	return s
}

func (s style) value(n *node, indent string) string {
	if n.kind == scalar {
		return n.raw
	}
	open, end := "{", "}"
	if n.kind == array {
		open, end = "[", "]"
	}
	if s.eol == "" || len(n.items) == 0 {
		return open + s.items(n, "") + end
	}
	return open + s.eol + indent + s.unit + s.items(n, indent+s.unit) + s.eol + indent + end
}

func (s style) items(n *node, indent string) string {
	items := make([]string, len(n.items))
	for i, it := range n.items {
		items[i] = s.value(it.value, indent)
		if n.kind == object {
			items[i] = s.key(it.key) + ":" + s.space + items[i]
		}
	}
	return strings.Join(items, ","+s.gap(indent))
}

// gap is what goes before an item.
func (s style) gap(indent string) string {
	if s.eol == "" {
		return s.space
	}
	return s.eol + indent
}

func (t *tree) replaceInBrackets(parent *node, i int, value *node) string {
	it := parent.items[i]
	s := t.style(startsLine(t.text, it.start))
	return splice(t.text, it.value.start, it.value.end, s.value(value, indentAt(t.text, it.start)))
}

// addToBrackets puts the items of more after everything in n, comments included.
func (t *tree) addToBrackets(n, more *node) string {
	closer := n.end - 1
	at := skipBack(t.text, closer, whiteSpace)
	if len(n.items) == 0 {
		indent := indentAt(t.text, n.start)
		s := t.style(n == t.root || strings.Contains(t.text[t.root.start:t.root.end], "\n"))
		if s.eol == "" {
			return splice(t.text, at, at, s.items(more, ""))
		}
		return splice(t.text, at, closer, s.gap(indent+s.unit)+s.items(more, indent+s.unit)+s.gap(indent))
	}
	last := n.items[len(n.items)-1]
	afterComment := at > max(last.value.end, last.comma+1) && startsLine(t.text, closer)
	s, indent := t.style(startsLine(t.text, last.start) || afterComment), indentAt(t.text, last.start)
	added := s.gap(indent) + s.items(more, indent)
	if last.comma > 0 {
		return splice(t.text, at, at, added+",")
	}
	return splice(splice(t.text, at, at, added), last.value.end, last.value.end, ",")
}

// cutFromBrackets undoes addToBrackets exactly.
func (t *tree) cutFromBrackets(n *node, i int) string {
	it, text := n.items[i], t.text
	start, end := it.start, it.value.end
	if it.comma > 0 {
		text = splice(text, it.comma, it.comma+1, "")
	}
	ownLine := startsLine(text, start)
	switch {
	case len(n.items) == 1 && blank(text[n.start+1:start]) && blank(strings.Replace(t.text[end:n.end-1], ",", "", 1)):
		return splice(t.text, n.start+1, n.end-1, "")
	case ownLine && blank(text[end:nextLine(text, end)]):
		// The line ending before it goes, since that is the one that came with it.
		start, end = len(strings.TrimSuffix(text[:lineStart(text, start)-1], "\r")), skipOver(text, end, " \t")
	case i > 0 && i == len(n.items)-1 && blank(text[n.items[i-1].comma+1:start]):
		start = n.items[i-1].comma + 1
	case ownLine || i == 0:
		end = skipOver(text, end, " \t")
	default:
		start = skipBack(text, start, " \t")
	}
	text = splice(text, start, end, "")
	if it.comma == 0 && i > 0 {
		text = splice(text, n.items[i-1].comma, n.items[i-1].comma+1, "")
	}
	return text
}
