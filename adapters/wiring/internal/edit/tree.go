package edit

import (
	"fmt"
	"slices"
)

type kind int

const (
	scalar kind = iota
	object
	array
)

// A node is a JSON or YAML value, and its place in the text.
type node struct {
	kind       kind
	start, end int // a YAML block has no end of its own; its item has
	items      []item
	block      bool   // laid out by indentation, not by brackets
	value      any    // of a JSON scalar
	raw        string // a JSON scalar as it is written
	null       bool
	alias      bool
}

// An item is a member of an object, or an element of an array.
type item struct {
	key   string
	start int // of its key or dash, if it has one
	end   int // in a block: where the line after its last starts
	comma int // between brackets: the comma after it, or 0
	value *node
}

// find returns the index of the item that a step names, or -1. Of two equal
// keys the last counts, as it does for the hosts.
func (n *node) find(step any) int {
	for i, it := range slices.Backward(n.items) {
		isKey := n.kind == object && step == it.key
		isIndex := n.kind == array && step == i
		if isKey || isIndex {
			return i
		}
	}
	return -1
}

func (n *node) data() any {
	switch n.kind {
	case object:
		table := map[string]any{}
		for _, it := range n.items {
			table[it.key] = it.value.data()
		}
		return table
	case array:
		list := []any{}
		for _, it := range n.items {
			list = append(list, it.value.data())
		}
		return list
	default:
		return n.value
	}
}

// nest returns the smallest value in which path leads to value.
func nest(path Path, value *node) *node {
	for _, step := range slices.Backward(path) {
		if key, ok := step.(string); ok {
			value = &node{kind: object, items: []item{{key: key, value: value}}}
		} else {
			value = &node{kind: array, items: []item{{value: value}}}
		}
	}
	return value
}

// A tree is the form of JSON and of YAML.
type tree struct {
	text             string
	syntax           Syntax
	root             *node
	comments         []int    // JSON: where each starts
	trailingComments []string // YAML: the comments that follow something on its line
}

// A spot is as far as a path leads: to a node, which is an item of its parent.
type spot struct {
	node, parent *node
	index        int
	rest         Path
}

func (t *tree) follow(path Path) spot {
	s := spot{node: t.root, rest: path}
	for len(s.rest) > 0 {
		i := s.node.find(s.rest[0])
		if i < 0 {
			break
		}
		s = spot{s.node.items[i].value, s.node, i, s.rest[1:]}
	}
	return s
}

func (t *tree) offset(path Path) int { return t.follow(path).node.start }

func (t *tree) annotated(outer, inner Path) bool {
	o, i := t.follow(outer).node, t.follow(inner).node
	return slices.ContainsFunc(t.comments, func(at int) bool {
		inOuter := at > o.start && at < o.end
		inInner := at >= i.start && at < i.end
		return inOuter && !inInner
	})
}

func (t *tree) set(path Path, value *node) (string, error) {
	s := t.follow(path)
	value = nest(s.rest, value)
	inBlock := s.parent != nil && s.parent.block
	switch {
	case s.node.alias:
		return "", errForm
	case len(s.rest) > 0 && !s.node.null && s.node.kind != value.kind:
		what := map[kind]string{object: "an object", array: "a list"}[value.kind]
		return "", fmt.Errorf("%s is not %s", path[:len(path)-len(s.rest)], what)
	case inBlock && (len(s.rest) == 0 || len(s.node.items) == 0):
		return t.replaceInBlock(s.parent, s.index, value), nil
	case len(s.rest) == 0 || s.node.null:
		return t.replaceInBrackets(s.parent, s.index, value), nil
	case s.node.block:
		return t.addToBlock(s.node, value), nil
	default:
		return t.addToBrackets(s.node, value), nil
	}
}

func (t *tree) remove(path Path) (string, error) {
	switch s := t.follow(path); {
	case len(s.rest) > 0:
		return "", errForm
	case s.parent.block:
		return t.cutFromBlock(s.parent.items[s.index], ""), nil
	default:
		return t.cutFromBrackets(s.parent, s.index), nil
	}
}
