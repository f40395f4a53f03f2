package rawjson

import (
	"slices"
	"strings"
)

// Canonical returns JSON as Repair writes it, with the key-value pairs of every object
// in byte order. It returns any other text as it is.
func Canonical(s string) string {
	if s == "" {
		return ""
	}
	compact, err := Repair(make([]byte, 0, len(s)), s, EnvelopeDepth)
	if err != nil {
		return s
	}
	sortKeys(compact, 0)
	return View(compact)
}

// A span is where a key-value pair lies.
type span struct{ start, end uint32 }

// sortKeys sorts the value that starts at i in place, and returns the index after it.
func sortKeys(b []byte, i int) int {
	s := View(b)
	open := s[i]
	if open != '{' && open != '[' {
		return skipValue(s, i)
	}
	pairs := make([]span, 0, 8)
	i++
	for s[i] != '}' && s[i] != ']' {
		if s[i] == ',' {
			i++
		}
		if start := i; open == '{' {
			i = sortKeys(b, skipString(s, i)+1)
			pairs = append(pairs, span{uint32(start), uint32(i)})
		} else {
			i = sortKeys(b, i)
		}
	}
	byText := func(x, y span) int { return strings.Compare(s[x.start:x.end], s[y.start:y.end]) }
	if !slices.IsSortedFunc(pairs, byText) {
		body := int(pairs[0].start)
		slices.SortFunc(pairs, byText)
		arrange(b, body, pairs)
	}
	return i + 1
}

// arrange writes the pairs from body on, in the order given. The longest is
// often nearly the whole document, so it alone is moved without a copy.
func arrange(b []byte, body int, pairs []span) {
	longest := slices.MaxFunc(pairs, func(x, y span) int { return int(x.end-x.start) - int(y.end-y.start) })
	others, before := make([]byte, 0, 128), 0
	for i, m := range pairs {
		if i > 0 {
			others = append(others, ',')
		}
		if m == longest {
			before = len(others)
		} else {
			others = append(others, b[m.start:m.end]...)
		}
	}
	after := body + before + copy(b[body+before:], b[longest.start:longest.end])
	copy(b[body:], others[:before])
	copy(b[after:], others[before:])
}
