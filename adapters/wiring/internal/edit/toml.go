package edit

import (
	"errors"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// A tomlForm lists every table header and key/value pair, in the text's order.
type tomlForm struct {
	text    string
	entries []tomlEntry
}

type tomlEntry struct {
	path       Path
	keys       []span // of the path's last steps
	span              // a header's is its line
	header     bool
	inline     bool // it is inside braces
	valueStart int
}

type span struct{ start, end int }

func spanOf(r unstable.Range) span { return span{int(r.Offset), int(r.Offset + r.Length)} }

func parseTOML(text string) (form, any, error) {
	value := map[string]any{}
	if err := toml.Unmarshal([]byte(text), &value); err != nil {
		f := fault{message: strings.TrimPrefix(err.Error(), "toml: ")}
		if e, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, column := e.Position()
			for range line - 1 {
				f.offset = nextLine(text, f.offset)
			}
			f.offset += column - 1
		}
		return nil, nil, f
	}
	t := &tomlForm{text: text}
	var (
		parser unstable.Parser
		table  Path
	)
	for parser.Reset([]byte(text)); parser.NextExpression(); {
		if n := parser.Expression(); n.Kind == unstable.KeyValue {
			t.addPair(table, n, false)
		} else {
			e := keyed(nil, n)
			e.header, e.span = true, span{lineStart(text, e.keys[0].start), nextLine(text, e.keys[0].start)}
			t.entries, table = append(t.entries, e), e.path
		}
	}
	return t, plain(value), parser.Error()
}

func keyed(table Path, n *unstable.Node) tomlEntry {
	e := tomlEntry{path: table}
	for keys := n.Key(); keys.Next(); {
		e.path, e.keys = e.path.To(string(keys.Node().Data)), append(e.keys, spanOf(keys.Node().Raw))
	}
	return e
}

func (t *tomlForm) addPair(table Path, n *unstable.Node, inline bool) {
	e := keyed(table, n)
	e.span, e.inline = spanOf(n.Raw), inline
	e.valueStart = skipOver(t.text, e.keys[len(e.keys)-1].end, " \t=")
	t.entries = append(t.entries, e)
	if n.Value().Kind == unstable.InlineTable {
		for pairs := n.Value().Children(); pairs.Next(); {
			t.addPair(e.path, pairs.Node(), true)
		}
	}
}

// names reports whether the entry's own keys spell the last step of path.
func (e tomlEntry) names(path Path) bool {
	return e.path.Within(path) && len(e.path)-len(e.keys) < len(path)
}

func (t *tomlForm) offset(path Path) int {
	for ; len(path) > 0; path = path.Parent() {
		if i := slices.IndexFunc(t.entries, func(e tomlEntry) bool { return e.names(path) }); i >= 0 {
			return t.entries[i].start
		}
	}
	return 0
}

// annotated also spares a header that the user wrote for the outer table.
func (t *tomlForm) annotated(outer, _ Path) bool {
	return slices.ContainsFunc(t.entries, func(e tomlEntry) bool { return slices.Equal(e.path, outer) })
}

func dotted(path Path) string {
	keys := make([]string, len(path))
	for i, step := range path {
		key, _ := step.(string)
		keys[i] = style{bareKeys: true}.key(key)
	}
	return strings.Join(keys, ".")
}

func (t *tomlForm) set(path Path, value *node) (string, error) {
	pair := func(depth int) string { return dotted(path[depth:]) + " = " + value.raw }
	// Go by the innermost entry that leads to the path, or else by a sibling.
	for _, e := range slices.Backward(t.entries) {
		switch {
		case e.header || !path.Within(e.path):
		case len(e.path) == len(path):
			return splice(t.text, e.valueStart, e.end, value.raw), nil
		case blank(t.text[e.valueStart+1 : max(e.end-1, e.valueStart+1)]):
			return splice(t.text, e.valueStart+1, e.valueStart+1, pair(len(e.path))), nil
		default:
			return splice(t.text, e.valueStart+1, e.valueStart+1, " "+pair(len(e.path))+","), nil
		}
	}
	for _, e := range t.entries {
		if slices.Equal(e.path, path.Parent()) {
			return spliceLines(t.text, e.end, e.end, pair(len(e.path))+"\n"), nil
		}
		if !e.header && e.names(path.Parent()) {
			at := nextLine(t.text, e.end)
			return spliceLines(t.text, at, at, pair(len(e.path)-len(e.keys))+"\n"), nil
		}
	}
	table := "[" + dotted(path.Parent()) + "]\n" + pair(len(path)-1) + "\n"
	if t.text != "" {
		table = "\n" + table
	}
	return spliceLines(t.text, len(t.text), len(t.text), table), nil
}

func (t *tomlForm) remove(path Path) (string, error) {
	text := t.text
	for _, e := range slices.Backward(t.entries) {
		switch {
		case !e.path.Within(path), e.inline && !e.names(path):
		case e.inline:
			text = cutInline(text, e.span)
		case e.header:
			start, rest := e.start, strings.TrimLeft(t.text[e.keys[len(e.keys)-1].end:e.end], " \t]")
			if start > 0 && blank(rest) && blank(text[lineStart(text, start-1):start]) {
				start = lineStart(text, start-1) // the empty line that set gave it
			}
			text = spliceLines(text, start, min(e.end, len(text)), commentLine(rest))
		default:
			end := nextLine(text, e.end)
			text = spliceLines(text, lineStart(text, e.start), end, commentLine(text[e.end:end]))
		}
	}
	return text, nil
}

// commentLine keeps the comment from the rest of a line.
func commentLine(rest string) string {
	if blank(rest) {
		return ""
	}
	return strings.TrimSpace(rest) + "\n"
}

// cutInline removes a pair from between braces, with one of its commas.
func cutInline(text string, pair span) string {
	start := skipBack(text, pair.start, " \t")
	if after := skipOver(text, pair.end, whiteSpace); text[after] == ',' {
		return splice(text, start, after+1, "")
	}
	if before := skipBack(text, start, whiteSpace); text[before-1] == ',' {
		start = before - 1
	}
	return splice(text, start, pair.end, "")
}

func (t *tomlForm) rename(path Path, key string) string {
	text := t.text
	for _, e := range slices.Backward(t.entries) {
		if e.names(path) {
			at := e.keys[len(path)-1-(len(e.path)-len(e.keys))]
			text = splice(text, at.start, at.end, dotted(Path{key}))
		}
	}
	return text
}
