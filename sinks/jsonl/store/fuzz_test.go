package store

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/envelope"
)

// The quick reading of a stored line agrees with the whole one.
func FuzzReadHead(f *testing.F) {
	f.Add([]byte(`{"schema_version":1,"id":"01JGZ0000000000000000000A1","idempotency_key":"00000000000000000000000000000001","revision":2,` +
		`"partial":true,"origin":"o","seq":1,"kind":"error","agent":"a","via":"history","session_id":"s",` +
		`"occurred_at":"2026-01-02T03:04:00.000Z","captured_at":"2026-01-02T03:04:00.000Z"}`))
	f.Fuzz(func(t *testing.T, line []byte) {
		var whole, quick envelope.HookEventEnvelope
		_, _ = ReadHead(line, &quick, false) // it may refuse, but not panic
		if whole.UnmarshalJSON(line) != nil || whole.Validate() != nil {
			return
		}
		stored, err := whole.AppendJSON(nil)
		if err != nil || whole.UnmarshalJSON(stored) != nil {
			t.Fatalf("%s cannot be stored and read back: %v", line, err)
		}
		quick = envelope.HookEventEnvelope{}
		if _, err := ReadHead(stored, &quick, true); err != nil || HeadOf(&quick) != HeadOf(&whole) {
			t.Errorf("got %+v, %v; want %+v", HeadOf(&quick), err, HeadOf(&whole))
		}
	})
}

func FuzzFolderName(f *testing.F) {
	f.Add("../Nul", "nul")
	f.Fuzz(func(t *testing.T, a, b string) {
		name := folderName(a)
		if !filepath.IsLocal(name) || strings.ContainsAny(name, `/\.+`) || len(name) > 100 || a != b && strings.EqualFold(name, folderName(b)) {
			t.Errorf("%q is in %q, and %q in %q", a, name, b, folderName(b))
		}
	})
}

// A damaged index reads as empty, says that it is corrupt, or answers rightly.
func FuzzDamagedKeyIndex(f *testing.F) {
	const keys = 3 * slotsPerPage
	keyOf := func(n int) IndexKey { return IndexKey{byte(n), byte(n >> 8)} }
	file, err := os.Create(filepath.Join(f.TempDir(), "index"))
	if err != nil {
		f.Fatal(err)
	}
	defer file.Close()
	x := openKeyIndex(file)
	x.meta[0] = keys
	for n := range keys {
		err = errors.Join(err, x.add(keyOf(n), indexEntry{Line: uint32(n)}))
	}
	if err := errors.Join(err, x.save()); err != nil {
		f.Fatal(err)
	}
	whole, err := os.ReadFile(file.Name())
	if err != nil {
		f.Fatal(err)
	}
	f.Add(uint16(0), []byte{})
	f.Add(uint16(linkSize), []byte{9})
	f.Add(uint16(pageSize+countOffset), []byte{0xff, 0xff})
	f.Fuzz(func(t *testing.T, at uint16, damage []byte) {
		content := slices.Clone(whole)
		copy(content[int(at)%len(content):], damage)
		if _, err := file.WriteAt(content, 0); err != nil {
			t.Fatal(err)
		}
		x, intact := openKeyIndex(file), slices.Equal(content, whole)
		for n := range keys {
			found, err := x.lookup(keyOf(n))
			noticed := errors.Is(err, errIndexCorrupt) || x.meta == indexMeta{}
			if right := err == nil && slices.Equal(found, []indexEntry{{Line: uint32(n)}}); !right && (intact || !noticed) {
				t.Fatalf("key %d gives %v, %v", n, found, err)
			}
		}
	})
}
