// Package textx holds what every level needs to do with plain text: read it in
// the encodings that people save it in, shorten it, and make it safe to print.
package textx

import (
	"bytes"
	"encoding/binary"
	"unicode/utf16"
)

const bom = "\ufeff"

// Decode returns b as UTF-8 without leading byte order marks. It is UTF-16 if
// its mark says so, and any other bytes are kept.
//
// The hook calls it, and so it uses the standard library alone. A stream goes
// through records.UTF8.
func Decode(b []byte) string { return string(UTF8(b)) }

// UTF8 is Decode without the copy: it returns a part of b, unless that is UTF-16.
func UTF8(b []byte) []byte {
	var order binary.ByteOrder
	switch {
	case bytes.HasPrefix(b, []byte{0xff, 0xfe}):
		order = binary.LittleEndian
	case bytes.HasPrefix(b, []byte{0xfe, 0xff}):
		order = binary.BigEndian
	default:
		return bytes.TrimLeft(b, bom)
	}
	units := make([]uint16, len(b)/2)
	for i := range units {
		units[i] = order.Uint16(b[2*i:])
	}
	return bytes.TrimLeft([]byte(string(utf16.Decode(units))), bom)
}
