package edit

import (
	"cmp"
	"strings"
)

// A blockStyle is how far a YAML text indents a mapping, and a sequence, under a key.
type blockStyle struct{ mapping, sequence string }

func (t *tree) blockStyle() blockStyle {
	found := map[kind]string{}
	var visit func(n *node)
	visit = func(n *node) {
		for _, it := range n.items {
			if _, known := found[it.value.kind]; !known && n.kind == object && it.value.block {
				found[it.value.kind] = strings.Repeat(" ", max(t.column(it.value.items[0])-t.column(it), 0))
			}
			visit(it.value)
		}
	}
	visit(t.root)
	s := blockStyle{mapping: cmp.Or(found[object], "  ")}
	var known bool
	s.sequence, known = found[array]
	if !known {
		s.sequence = s.mapping
	}
	return s
}

func (t *tree) column(it item) int { return it.start - lineStart(t.text, it.start) }

func (t *tree) indentOf(it item) string { return strings.Repeat(" ", t.column(it)) }

// lines writes the items of n.
func (s blockStyle) lines(n *node, indent string) string {
	var b strings.Builder
	for _, it := range n.items {
		head := "-"
		if n.kind == object {
			head = style{bareKeys: true}.key(it.key) + ":"
		}
		switch {
		case len(it.value.items) == 0:
			b.WriteString(indent + head + " " + style{}.value(it.value, "") + "\n")
		case n.kind == array:
			b.WriteString(indent + "- " + strings.TrimLeft(s.lines(it.value, indent+"  "), " "))
		case it.value.kind == array:
			b.WriteString(indent + head + "\n" + s.lines(it.value, indent+s.sequence))
		default:
			b.WriteString(indent + head + "\n" + s.lines(it.value, indent+s.mapping))
		}
	}
	return b.String()
}

func (t *tree) addToBlock(n, more *node) string {
	at, indent := t.root.end, ""
	if len(n.items) > 0 {
		indent = t.indentOf(n.items[0])
	}
	if n != t.root {
		at = n.items[len(n.items)-1].end
	}
	return spliceLines(t.text, at, at, t.blockStyle().lines(more, indent))
}

func (t *tree) replaceInBlock(parent *node, i int, value *node) string {
	it := parent.items[i]
	replacement := &node{kind: parent.kind, items: []item{{key: it.key, value: value}}}
	return t.cutFromBlock(it, t.blockStyle().lines(replacement, t.indentOf(it)))
}

// cutFromBlock puts lines in the place of an item's, and keeps its comments.
func (t *tree) cutFromBlock(it item, lines string) string {
	start := lineStart(t.text, it.start)
	for line := range strings.Lines(t.text[start:it.end]) {
		line = strings.TrimRight(line, "\r\n")
		if strings.HasPrefix(strings.TrimSpace(line), "#") {
			lines += line + "\n"
			continue
		}
		comment := t.trailingComment(line)
		if first, rest, _ := strings.Cut(lines, "\n"); comment != "" && first != "" && !strings.Contains(first, "#") {
			lines = first + comment + "\n" + rest
		} else if comment != "" {
			lines += t.indentOf(it) + strings.TrimSpace(comment) + "\n"
		}
	}
	return spliceLines(t.text, start, it.end, lines)
}

// trailingComment returns the comment at the end of a line, with the space before it.
func (t *tree) trailingComment(line string) (longest string) {
	for _, comment := range t.trailingComments {
		if before, ok := strings.CutSuffix(line, comment); ok && len(comment) > len(longest) {
			longest = line[skipBack(before, len(before), " \t"):]
		}
	}
	return longest
}
