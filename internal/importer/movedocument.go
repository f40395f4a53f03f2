package importer

import (
	"reflect"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

type table = map[string]any

// A document is TOML that is edited by inserting text, so that its comments and
// layout stay. An edit counts only if it parses to what was meant.
type document struct {
	text string
	tree table
}

func parseDocument(text string) (document, error) {
	d := document{text: text, tree: table{}}
	return d, toml.Unmarshal([]byte(text), &d.tree)
}

// at returns the value of a key, or nil.
func (d document) at(key []string) any {
	var value any = d.tree
	for _, name := range key {
		parent, _ := value.(table)
		value = parent[name]
	}
	return value
}

// with returns the document with a new key in a table that it has, or nil.
func (d document) with(key []string, value any) *document {
	parent, name := key[:len(key)-1], key[len(key)-1]
	want, _ := parseDocument(d.text) // a copy of a tree that has parsed
	into, ok := want.at(parent).(table)
	if !ok {
		return nil
	}
	into[name] = value
	// A table, and a key of a table that has no header yet, can go at the end.
	if _, isTable := value.(table); isTable {
		edited := d.insert(len(d.text), "\n"+section(key, value), want.tree)
		if edited != nil {
			return edited
		}
	}
	// A key goes below the header of its table, or with dots below that of one further out.
	for depth := len(parent); depth >= 0; depth-- {
		for _, offset := range d.tableStarts() {
			edited := d.insert(offset, assignment(key[depth:], value), want.tree)
			if edited != nil {
				return edited
			}
		}
	}
	return d.insert(len(d.text), "\n["+dotted(parent)+"]\n"+assignment(key[len(parent):], value), want.tree)
}

// withItem returns the document with one more table in a top-level array, or nil.
func (d document) withItem(name string, item any) *document {
	want, _ := parseDocument(d.text) // a copy of a tree that has parsed
	items, _ := want.tree[name].([]any)
	want.tree[name] = append(items, item)
	return d.insert(len(d.text), "\n[["+name+"]]\n"+encode(item), want.tree)
}

func (d document) insert(offset int, lines string, want table) *document {
	before := d.text[:offset]
	if before != "" && !strings.HasSuffix(before, "\n") {
		lines = "\n" + lines
	}
	if strings.Contains(d.text, "\r\n") {
		lines = strings.ReplaceAll(lines, "\n", "\r\n")
	}
	edited, err := parseDocument(before + lines + d.text[offset:])
	if err != nil || !reflect.DeepEqual(edited.tree, want) {
		return nil
	}
	return &edited
}

// tableStarts returns the start of the text, and the end of each line that may be a header.
func (d document) tableStarts() []int {
	starts, end := []int{0}, 0
	for line := range strings.Lines(d.text) {
		end += len(line)
		if strings.HasPrefix(strings.TrimSpace(line), "[") {
			starts = append(starts, end)
		}
	}
	return starts
}

func section(key []string, value any) string { return "[" + dotted(key) + "]\n" + encode(value) }

func assignment(key []string, value any) string {
	return dotted(key) + strings.TrimPrefix(encode(table{"k": value}), "k")
}

func dotted(key []string) string {
	var names []string
	for _, name := range key {
		names = append(names, strings.TrimSuffix(encode(table{name: 0}), " = 0\n"))
	}
	return strings.Join(names, ".")
}

// encode writes a table's keys, each on one line.
func encode(value any) string {
	var text strings.Builder
	_ = toml.NewEncoder(&text).SetTablesInline(true).Encode(value) // insert checks the result
	return text.String()
}
