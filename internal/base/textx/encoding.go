// Package textx holds what every level needs to do with plain text: read it in
// the encodings that people save it in, shorten it, and make it safe to print.
package textx

import (
	"bytes"
	"encoding/binary"
	"strings"
	"unicode/utf16"
)

const bom = "\ufeff"

// Decode returns b as UTF-8 without leading byte order marks. It is UTF-16 if
// its mark says so, and any other bytes are kept.
//
// The hook calls it, and so it uses the standard library alone. A stream goes
// through records.UTF8.
func Decode(b []byte) string {
	var order binary.ByteOrder
	switch {
	case bytes.HasPrefix(b, []byte{0xff, 0xfe}):
		order = binary.LittleEndian
	case bytes.HasPrefix(b, []byte{0xfe, 0xff}):
		order = binary.BigEndian
	default:
		return strings.TrimLeft(string(b), bom)
	}
	units := make([]uint16, len(b)/2)
	for i := range units {
		units[i] = order.Uint16(b[2*i:])
	}
	return strings.TrimLeft(string(utf16.Decode(units)), bom)
}
