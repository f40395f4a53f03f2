// Package rawjson reads and writes JSON as text, without reflection and
// without building a tree.
//
// It exists because the hook needs what encoding/json does not offer: no
// warm-up cost, tolerance of the broken strings that hosts send, and key order
// and large numbers kept as they came. Repair and Valid accept any input. Every
// other function expects text that one of those two has accepted.
//
// gjson was measured in place of the scanner behind normalize.Value. With one call
// for each path, a whole hook ran 5% more instructions on a payload of 1 KB and 16%
// more on one of 270 KB. Behind Value's index it still cost 12% on the larger.
package rawjson

import (
	"iter"
	"strings"
	"unsafe"
)

// View returns b as a string without copying it. Neither the string nor any part
// of it may be kept once b changes.
func View(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// Bytes returns s as bytes that may be replaced but not written to: a large
// text is shared, since a copy of it would be much of a hook's memory.
func Bytes(s string) []byte {
	if len(s) < 1<<20 {
		return []byte(s)
	}
	return unsafe.Slice(unsafe.StringData(s), len(s))
}

// Members yields each key of an object with the text of its value,
// and nothing for any other value.
func Members(object string) iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		i := skipSpace(object, 0)
		if i == len(object) || object[i] != '{' {
			return
		}
		for i = skipSpace(object, i+1); object[i] == '"'; {
			nameEnd := skipString(object, i)
			start := skipSpace(object, skipSpace(object, nameEnd)+1)
			end := skipValue(object, start)
			if !yield(Unquote(object[i:nameEnd]), object[start:end]) {
				return
			}
			i = skipComma(object, end)
		}
	}
}

// Elements yields the text of each element of an array, and nothing for any
// other value.
func Elements(array string) iter.Seq[string] {
	return func(yield func(string) bool) {
		i := skipSpace(array, 0)
		if i == len(array) || array[i] != '[' {
			return
		}
		for i = skipSpace(array, i+1); array[i] != ']'; {
			end := skipValue(array, i)
			if !yield(array[i:end]) {
				return
			}
			i = skipComma(array, end)
		}
	}
}

func skipSpace(s string, i int) int {
	for i < len(s) && s[i] <= ' ' && isSpace(s[i]) {
		i++
	}
	return i
}

func isSpace(c byte) bool {
	switch c {
	case ' ', '\n', '\t', '\r':
		return true
	}
	return false
}

func skipComma(s string, i int) int {
	i = skipSpace(s, i)
	if s[i] == ',' {
		return skipSpace(s, i+1)
	}
	return i
}

// skipString returns the index after the string that opens at i.
func skipString(s string, i int) int {
	for {
		i += 1 + strings.IndexByte(s[i+1:], '"')
		before := i - 1
		for s[before] == '\\' {
			before--
		}
		if (i-before)%2 == 1 {
			return i + 1
		}
	}
}

// skipValue returns the index after the value that starts at i.
func skipValue(s string, i int) int {
	switch s[i] {
	case '"':
		return skipString(s, i)
	case '{', '[':
		for depth := 0; ; i++ {
			switch s[i] {
			case '"':
				i = skipString(s, i) - 1
			case '{', '[':
				depth++
			case '}', ']':
				depth--
				if depth == 0 {
					return i + 1
				}
			}
		}
	}
	for ; i < len(s) && s[i] > ' '; i++ {
		switch s[i] {
		case ',', '}', ']':
			return i
		}
	}
	return i
}
