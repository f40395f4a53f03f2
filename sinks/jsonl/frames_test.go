package jsonl

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// A damaged table of frames is passed over, and is never believed.
func FuzzFrames(f *testing.F) {
	var part bytes.Buffer
	w, want := frameWriter{out: &part}, []frameStart{}
	for range 3 {
		want = append(want, w.next)
		if _, err := w.Write([]byte(strings.Repeat("x", frameBytes) + "\n")); err != nil {
			f.Fatal(err)
		}
	}
	file, err := os.Create(filepath.Join(f.TempDir(), "part"))
	if err != nil || w.close() != nil {
		f.Fatal(err)
	}
	defer file.Close()
	f.Add(uint8(0), []byte{}, uint8(0))
	f.Add(uint8(15), []byte{0x40}, uint8(0))
	f.Add(uint8(30), []byte{1}, uint8(3))
	f.Fuzz(func(t *testing.T, fromEnd uint8, damage []byte, cut uint8) {
		content := bytes.Clone(part.Bytes())
		copy(content[len(content)-1-int(fromEnd)%len(content):], damage)
		content = content[:len(content)-int(cut)%len(content)]
		if _, err := file.WriteAt(content, 0); err != nil {
			t.Fatal(err)
		}
		got := (&segment{file: file, size: int64(len(content))}).frames()
		if !slices.Equal(got, want) && (bytes.Equal(content, part.Bytes()) || !slices.Equal(got, want[:1])) {
			t.Errorf("got %v; want %v", got, want)
		}
	})
}
