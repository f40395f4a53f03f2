package importer

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/hookledger/hookledger/envelope"
	"github.com/hookledger/hookledger/internal/rawjson"
	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/normalize"
	"github.com/hookledger/hookledger/taxonomy"
)

// A signature is enough of an event's content to recognise it, even if one copy was
// clipped, or redacted by other rules.
type signature struct {
	tool string // the sort of tool, in a tool event
	hash uint64
	// head and tail are the ends of the text, as far as no marker interrupts them.
	head, tail string
	masked     bool // some or all of the text is missing
}

const signatureEndBytes = 96 // bytes

var markers = [...]struct{ start, end string }{{normalize.MarkerStart, "]"}, {"…[clipped ", "]…"}}

func signatureOf(e *event) signature {
	s, text := signature{}, cmp.Or(e.Data.Prompt, e.Data.Response)
	if t := &e.Data.Tool; t.Name != "" {
		s.tool = string(t.Class)
		switch t.Class {
		case taxonomy.ClassOther, taxonomy.ClassMCP:
			s.tool = strings.ToLower(t.Name)
		case taxonomy.ClassWrite:
			s.tool = string(taxonomy.ClassEdit) // Cursor's hooks call every change a Write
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
	if e.Kind == taxonomy.TurnUsage {
		text = tokenText(&e.Data.Usage)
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
	s.hash = xxhash.Sum64String(text)
	s.masked = len(head) < len(text) || e.Partial
	s.tool = strings.Clone(s.tool)
	s.head = strings.Clone(textx.Head(head, signatureEndBytes))
	s.tail = strings.Clone(textx.Tail(tail, signatureEndBytes))
	return s
}

func tokenText(u *envelope.Usage) string {
	return fmt.Sprintf("(%d %d %d %d)", u.InputTokens, u.OutputTokens, u.CacheReadTokens, u.CacheWriteTokens)
}

// same reports whether two texts are the same, as far as both are known.
func (s *signature) same(other *signature) bool {
	if s.tool != other.tool {
		return false
	}
	if s.hash == other.hash {
		return true
	}
	partlyHidden := s.masked || other.masked
	return partlyHidden && s.sameStart(other) && s.sameEnd(other)
}

func (s *signature) sameStart(other *signature) bool {
	return strings.HasPrefix(s.head, other.head) || strings.HasPrefix(other.head, s.head)
}

func (s *signature) sameEnd(other *signature) bool {
	return strings.HasSuffix(s.tail, other.tail) || strings.HasSuffix(other.tail, s.tail)
}
