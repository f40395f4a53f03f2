package normalize

import (
	"slices"

	"github.com/hookledger/hookledger/internal/rawjson"
)

// outlineDepth is far deeper than any field that an adapter reads.
const outlineDepth = 32

// Outline returns what can be read of a payload that Decode refuses as too large,
// too deep or cut off: its start, with null for whatever is deeply nested.
func Outline(payload []byte) Value {
	text := UTF8(payload[:min(len(payload), MaxPayload)])
	var o outliner
	o.text = make([]byte, 0, len(text)+2*outlineDepth)
	for _, c := range text {
		o.add(c)
	}
	slices.Reverse(o.closers)
	// The last value may be cut where it can be closed. If not, it is left out.
	if v, ok := o.close(o.withLastValue()); ok {
		return v
	}
	v, _ := o.close(o.text[:o.lastValueAt])
	return v
}

// An outliner copies JSON, and knows what is open at its end.
type outliner struct {
	text        []byte
	closers     []byte
	skipped     int // levels open below outlineDepth
	lastValueAt int // where the last key or element starts, with its comma
	inString    bool
	escaped     bool
	escapeAt    int
}

func (o *outliner) add(c byte) {
	opens := !o.inString && (c == '{' || c == '[')
	closes := !o.inString && (c == '}' || c == ']')
	separates := !o.inString && c == ','
	startsEscape := o.inString && !o.escaped && c == '\\'
	if c == '"' && !o.escaped {
		o.inString = !o.inString
	}
	o.escaped = startsEscape

	switch {
	case opens && o.skipped == 0 && len(o.closers) == outlineDepth:
		o.text = append(o.text, "null"...)
		o.skipped++
	case opens && o.skipped > 0:
		o.skipped++
	case closes && o.skipped > 0:
		o.skipped--
	case o.skipped > 0:
	default:
		if separates {
			o.lastValueAt = len(o.text)
		}
		if startsEscape {
			o.escapeAt = len(o.text)
		}
		o.text = append(o.text, c)
		o.nest(c, opens, closes)
	}
}

func (o *outliner) nest(c byte, opens, closes bool) {
	switch {
	case opens && c == '{':
		o.closers = append(o.closers, '}')
	case opens:
		o.closers = append(o.closers, ']')
	case closes && len(o.closers) > 0:
		o.closers = o.closers[:len(o.closers)-1]
	default:
		return
	}
	o.lastValueAt = len(o.text)
}

// withLastValue ends a string that is open, before any escape that may be cut.
func (o *outliner) withLastValue() []byte {
	if !o.inString || o.skipped > 0 {
		return o.text
	}
	escape := o.text[o.escapeAt:]
	isUnicode := len(escape) > 1 && string(escape[:2]) == `\u`
	isCut := o.escaped || isUnicode && len(escape) < len(`\u0000`)
	if isCut && o.escapeAt > o.lastValueAt {
		return append(o.text[:o.escapeAt], '"')
	}
	return append(o.text, '"')
}

func (o *outliner) close(text []byte) (Value, bool) {
	v, err := parse(rawjson.View(append(text, o.closers...)))
	if err != nil || !v.IsObject() {
		return Value{}, false
	}
	return v, true
}
