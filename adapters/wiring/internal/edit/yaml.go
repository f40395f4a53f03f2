package edit

import (
	"errors"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/hookledger/hookledger/internal/textx"
)

var (
	yamlBreak       = textx.LazyRegexp("\r\n|[\r\n\u0085\u2028\u2029]")
	yamlErrorLine   = textx.LazyRegexp(`(?s)^.*?line (\d+): ([^\n]*).*`)
	yamlDocumentEnd = textx.LazyRegexp(`(?m)^\.\.\.(\s|$)`)
	yamlFiller      = textx.LazyRegexp(`^(\s|#.*)*`)
)

// A yamlMapper finds the ends of the nodes, of which the library gives the starts.
type yamlMapper struct {
	*tree
	lines []int
}

func parseYAML(text string) (form, any, error) {
	m := yamlMapper{tree: &tree{text: text, syntax: YAML}, lines: []int{0}}
	for _, at := range yamlBreak().FindAllStringIndex(text, -1) {
		m.lines = append(m.lines, at[1])
	}
	var (
		document, second yaml.Node
		value            any
	)
	decoder := yaml.NewDecoder(strings.NewReader(text))
	err := decoder.Decode(&document)
	if err == nil {
		err = document.Decode(&value)
	}
	if err == nil {
		err = decoder.Decode(&second)
		if err == nil {
			return nil, nil, fault{m.place(&second), "there is more than one document"}
		}
	}
	if !errors.Is(err, io.EOF) {
		return nil, nil, m.fault(err)
	}
	limit := len(text)
	if at := yamlDocumentEnd().FindStringIndex(text); at != nil {
		limit = at[0]
	}
	if value == nil {
		m.root = &node{kind: object, block: true, end: limit}
		return m.tree, map[string]any{}, nil
	}
	m.root = m.node(document.Content[0], limit)
	if m.root.block {
		m.root.end = limit
	}
	return m.tree, plain(value), nil
}

func (m *yamlMapper) fault(err error) fault {
	if match := yamlErrorLine().FindStringSubmatch(err.Error()); match != nil {
		line, _ := strconv.Atoi(match[1]) // digits
		return fault{m.place(&yaml.Node{Line: line}), match[2]}
	}
	return fault{0, strings.TrimPrefix(err.Error(), "yaml: ")}
}

func (m *yamlMapper) place(y *yaml.Node) int {
	if y.Line < 1 || y.Line > len(m.lines) {
		return len(m.text)
	}
	at := m.lines[y.Line-1]
	for range y.Column - 1 {
		_, size := utf8.DecodeRuneInString(m.text[at:])
		at += size
	}
	return at
}

// node maps a value that ends before limit.
func (m *yamlMapper) node(y *yaml.Node, limit int) *node {
	n := &node{start: m.place(y), null: y.Tag == "!!null", alias: y.Kind == yaml.AliasNode}
	if y.LineComment != "" {
		m.trailingComments = append(m.trailingComments, y.LineComment)
	}
	step := 1
	switch y.Kind {
	case yaml.MappingNode:
		n.kind, step = object, 2
	case yaml.SequenceNode:
		n.kind = array
	default:
		n.end = m.scalarEnd(y, n.start)
		return n
	}
	n.block = y.Style&yaml.FlowStyle == 0
	for i := 0; i < len(y.Content); i += step {
		it := item{start: m.place(y.Content[i])}
		if n.kind == object {
			it.key = y.Content[i].Value
			m.node(y.Content[i], limit) // for its comment
		} else if n.block {
			it.start = m.dashBefore(it.start)
		}
		n.items = append(n.items, it)
	}
	n.end = min(n.start+1, len(m.text))
	for i := range n.items {
		it, next := &n.items[i], limit
		if i+1 < len(n.items) {
			next = lineStart(m.text, n.items[i+1].start)
		}
		it.end = m.contentEnd(it.start, next)
		it.value = m.node(y.Content[i*step+step-1], it.end)
		n.end = m.pastFiller(it.value.end)
		if !n.block && strings.HasPrefix(m.text[n.end:], ",") {
			it.comma, n.end = n.end, n.end+1
		}
	}
	n.end = min(m.pastFiller(n.end)+1, len(m.text))
	return n
}

func (m *yamlMapper) pastFiller(at int) int { return at + len(yamlFiller().FindString(m.text[at:])) }

// scalarEnd is right for quoted scalars, and for plain ones of one line.
func (m *yamlMapper) scalarEnd(y *yaml.Node, start int) int {
	end := start + len(y.Value)
	switch {
	case y.Kind == yaml.AliasNode:
		end++
	case y.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0:
		// Two single quotes in a row stand for one.
		for end = start; end >= 0 && end < len(m.text) && m.text[end] == m.text[start]; {
			end = quoteEnd(m.text, end, m.text[start] == '"')
		}
	}
	return min(max(end, start), len(m.text))
}

func (m *yamlMapper) dashBefore(at int) int {
	for ; ; at = lineStart(m.text, at) - 1 {
		start := lineStart(m.text, at)
		if first := skipOver(m.text, start, " "); start == 0 || strings.HasPrefix(m.text[first:], "-") {
			return first
		}
	}
}

// contentEnd goes back from limit over the empty lines, and the comments that
// are not indented under the item at start.
func (m *yamlMapper) contentEnd(start, limit int) int {
	for limit > start {
		at := lineStart(m.text, limit-1)
		line := strings.TrimSpace(m.text[at:limit])
		if line != "" && (line[0] != '#' || len(indentAt(m.text, at)) > len(indentAt(m.text, start))) {
			return limit
		}
		limit = at
	}
	return nextLine(m.text, start)
}
