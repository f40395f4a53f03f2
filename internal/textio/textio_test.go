package textio

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"
)

func encodeUTF16(order binary.AppendByteOrder, s string) (b []byte) {
	for _, unit := range utf16.Encode([]rune(s)) {
		b = order.AppendUint16(b, unit)
	}
	return b
}

func TestDecode(t *testing.T) {
	const bom = "\ufeff"
	text := "{é 日本 😀}\n" + strings.Repeat("😀", 40000)
	for name, in := range map[string][]byte{
		"UTF-8":     []byte(text),
		"two marks": []byte(bom + bom + text),
		"UTF-16LE":  encodeUTF16(binary.LittleEndian, bom+text),
		"UTF-16BE":  encodeUTF16(binary.BigEndian, bom+text),
	} {
		if got := Decode(in); got != text {
			t.Errorf("%s: Decode gave %.40q", name, got)
		}
	}
}

func TestLines(t *testing.T) {
	const limit = 100_000
	lines := NewLines(strings.NewReader("a\n\n"+strings.Repeat("x", limit)+"\n"+strings.Repeat("y", limit+1)+"\nend"), limit)
	var got []string
	for {
		l, err := lines.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		got = append(got, fmt.Sprint(len(l.Text), l.Size, l.Whole, l.TooLong))
	}
	want := []string{"1 2 true false", "0 1 true false", "100000 100001 true false", "0 100002 true true", "3 3 false false"}
	if !slices.Equal(got, want) {
		t.Errorf("lines = %q, want %q", got, want)
	}
}

func TestPlainTextIsNotCopied(t *testing.T) {
	text := []byte("{\"a\":\"caf\xe9\"}")
	if got := UTF8(text); &got[0] != &text[0] || len(got) != len(text) {
		t.Errorf("UTF8 made a copy, %q", got)
	}
}
