package importer

import (
	"cmp"
	"path"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/hookledger/hookledger/internal/rawjson"
	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/taxonomy"
)

// A gist is enough of an event's content to know it again, even if one copy was
// clipped, or redacted by other rules.
type gist struct {
	tool string // the sort of tool, in a tool event
	hash uint64
	// head and tail are the ends of the text, as far as no marker interrupts them.
	head, tail string
	masked     bool // some or all of the text is missing
}

const gistEnd = 96 // bytes

var markers = [...]struct{ start, end string }{{normalize.MarkerStart, "]"}, {"…[clipped ", "]…"}}

func gistOf(e *event) gist {
	g, text := gist{}, cmp.Or(e.Data.Prompt, e.Data.Response)
	if t := &e.Data.Tool; t.Name != "" {
		g.tool = string(t.Class)
		switch t.Class {
		case taxonomy.ClassOther, taxonomy.ClassMCP:
			g.tool = strings.ToLower(t.Name)
		case taxonomy.ClassWrite:
			g.tool = string(taxonomy.ClassEdit) // Cursor's hooks call every change a Write
		default:
		}
		// One side may have made a path absolute.
		text = t.Command
		if len(t.Paths) > 0 {
			text = path.Base(strings.ReplaceAll(t.Paths[0], `\`, "/"))
		} else if text == "" && len(t.Input) > 0 {
			text = rawjson.Canonical(string(t.Input))
		}
	}
	text = strings.TrimSpace(text)
	head, tail := text, text
	for _, marker := range markers {
		head, _, _ = strings.Cut(head, marker.start)
		if i := strings.LastIndex(tail, marker.start); i >= 0 {
			_, tail, _ = strings.Cut(tail[i:], marker.end)
		}
	}
	if len(head) < len(text) { // a number gains quotes when it is redacted
		head, tail = strings.TrimRight(head, `\"'`), strings.TrimLeft(tail, `\"'`)
	}
	g.hash, g.masked = xxhash.Sum64String(text), len(head) < len(text) || e.Partial
	g.tool, g.head, g.tail = strings.Clone(g.tool), strings.Clone(textx.Head(head, gistEnd)), strings.Clone(textx.Tail(tail, gistEnd))
	return g
}

// same reports whether two texts are the same, as far as both are known.
func (g *gist) same(other *gist) bool {
	return g.tool == other.tool && (g.hash == other.hash || (g.masked || other.masked) && g.sameStart(other) && g.sameEnd(other))
}

func (g *gist) sameStart(other *gist) bool {
	return strings.HasPrefix(g.head, other.head) || strings.HasPrefix(other.head, g.head)
}

func (g *gist) sameEnd(other *gist) bool {
	return strings.HasSuffix(g.tail, other.tail) || strings.HasSuffix(other.tail, g.tail)
}
