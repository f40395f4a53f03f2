package fsx

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestWhatAPathLeadsTo(t *testing.T) {
	dir := t.TempDir()
	in := func(name string) string { return filepath.Join(dir, name) }
	if err := errors.Join(os.WriteFile(in("file"), []byte("text"), FileMode), os.WriteFile(in("empty"), nil, FileMode)); err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(os.Symlink(in("missing"), in("broken")), os.Symlink(dir, in("link"))); err != nil {
		t.Skip(err)
	}
	for _, c := range []struct {
		name                 string
		kind                 Kind
		hasEntry, isReadable bool
		content              string
	}{
		{"file", NotFolder, true, true, "text"},
		{"empty", NotFolder, true, true, ""},
		{"link", Folder, true, false, ""},
		{"broken", Nothing, true, false, ""},
		{"missing", Nothing, false, false, ""},
	} {
		if kind, hasEntry := KindOf(in(c.name)), HasEntry(in(c.name)); kind != c.kind || hasEntry != c.hasEntry {
			t.Errorf("%s: KindOf = %v, HasEntry = %v", c.name, kind, hasEntry)
		}
		content, err := ReadSmall(in(c.name), 4)
		if string(content) != c.content || (err == nil) != c.isReadable || os.IsNotExist(err) != (c.kind == Nothing) {
			t.Errorf("%s: ReadSmall = %q, %v", c.name, content, err)
		}
	}
	if _, err := ReadSmall(in("file"), 3); !errors.Is(err, ErrTooLarge) {
		t.Errorf("over the limit: %v", err)
	}
}
