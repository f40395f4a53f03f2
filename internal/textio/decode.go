// Package textio reads text: in the encodings that people save it in, and line
// by line in bounded memory.
package textio

import (
	"bytes"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// decoder turns UTF-16 with a byte order mark into UTF-8, and leaves text without a mark as it is.
func decoder() transform.Transformer { return unicode.BOMOverride(transform.Nop) }

// NewReader reads r as UTF-8, or as UTF-16 if it starts with that byte order mark.
func NewReader(r io.Reader) io.Reader { return transform.NewReader(r, decoder()) }

// UTF8 returns b as UTF-8 without leading byte order marks. It is UTF-16 if its
// mark says so. Text that starts in ASCII has no mark, and is not copied.
func UTF8(b []byte) []byte {
	if len(b) == 0 || b[0] < utf8.RuneSelf {
		return b
	}
	decoded, _, _ := transform.Bytes(decoder(), b) // bad input is replaced, not refused
	return bytes.TrimLeft(decoded, "\ufeff")       // each tool in a pipe may add a mark
}

// Decode is UTF8 for a caller that wants a string.
func Decode(b []byte) string { return string(UTF8(b)) }

// encodingOf returns the byte order mark that content starts with, if any, and the encoding of the rest.
func encodingOf(content string) (mark string, rest encoding.Encoding) {
	switch {
	case strings.HasPrefix(content, "\xff\xfe"):
		return content[:2], unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case strings.HasPrefix(content, "\xfe\xff"):
		return content[:2], unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case strings.HasPrefix(content, "\ufeff"):
		return "\ufeff", encoding.Nop
	}
	return "", encoding.Nop
}

// HasMark reports whether content starts with a byte order mark. It is for writers: a reader need not ask.
func HasMark(content string) bool {
	mark, _ := encodingOf(content)
	return mark != ""
}

// EncodeLike returns text in the encoding of a file, with its byte order mark if it has one.
func EncodeLike(file, text string) string {
	mark, like := encodingOf(file)
	return mark + encode(like, text)
}

func encode(e encoding.Encoding, text string) string {
	encoded, _ := e.NewEncoder().String(text) // bad input is replaced, not refused
	return encoded
}
