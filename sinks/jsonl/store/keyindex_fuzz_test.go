package store

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// A damaged index reads as empty, says that it is corrupt, or answers rightly.
func FuzzDamage(f *testing.F) {
	const keys = 3 * slots
	keyOf := func(n int) IndexKey { return IndexKey{byte(n), byte(n >> 8)} }
	file, err := os.Create(filepath.Join(f.TempDir(), "index"))
	if err != nil {
		f.Fatal(err)
	}
	defer file.Close()
	x := openKeyIndex(file)
	x.Meta[0] = keys
	for n := range keys {
		err = errors.Join(err, x.Add(keyOf(n), indexEntry{Line: uint32(n)}))
	}
	if err := errors.Join(err, x.Save()); err != nil {
		f.Fatal(err)
	}
	whole, err := os.ReadFile(file.Name())
	if err != nil {
		f.Fatal(err)
	}
	f.Add(uint16(0), []byte{})
	f.Add(uint16(linkSize), []byte{9})
	f.Add(uint16(pageSize+countAt), []byte{0xff, 0xff})
	f.Fuzz(func(t *testing.T, at uint16, damage []byte) {
		content := slices.Clone(whole)
		copy(content[int(at)%len(content):], damage)
		if _, err := file.WriteAt(content, 0); err != nil {
			t.Fatal(err)
		}
		x, intact := openKeyIndex(file), slices.Equal(content, whole)
		for n := range keys {
			found, err := x.Lookup(keyOf(n))
			noticed := errors.Is(err, errIndexCorrupt) || x.Meta == indexMeta{}
			if right := err == nil && slices.Equal(found, []indexEntry{{Line: uint32(n)}}); !right && (intact || !noticed) {
				t.Fatalf("key %d gives %v, %v", n, found, err)
			}
		}
	})
}
