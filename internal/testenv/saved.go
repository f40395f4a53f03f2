package testenv

import (
	"strings"

	"golang.org/x/text/encoding/unicode"
)

// Saved returns a file's text as editors and Windows tools save it, by the name of the change.
func Saved(text string) map[string]string {
	crlf := strings.ReplaceAll(text, "\n", "\r\n")
	inUTF16 := func(order unicode.Endianness) string {
		encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(crlf) // bad bytes are replaced
		return encoded
	}
	return map[string]string{
		"BOM":              "\ufeff" + text,
		"CRLF":             crlf,
		"UTF-16LE":         inUTF16(unicode.LittleEndian),
		"UTF-16BE":         inUTF16(unicode.BigEndian),
		"blank lines":      "\n \n" + text + "\n\n",
		"no final newline": strings.TrimRight(text, "\n"),
	}
}
