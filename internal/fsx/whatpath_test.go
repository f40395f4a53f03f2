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
		name                        string
		isDir, hasEntry, isReadable bool
		content                     string
	}{
		{"file", false, true, true, "text"},
		{"empty", false, true, true, ""},
		{"link", true, true, false, ""},
		{"broken", false, true, false, ""},
		{"missing", false, false, false, ""},
	} {
		path := in(c.name)
		if IsDir(path) != c.isDir || HasEntry(path) != c.hasEntry {
			t.Errorf("%s: IsDir = %v, HasEntry = %v", c.name, IsDir(path), HasEntry(path))
		}
		content, err := ReadSmall(path, 4)
		if string(content) != c.content || (err == nil) != c.isReadable || os.IsNotExist(err) == MayExist(path) {
			t.Errorf("%s: ReadSmall = %q, %v", c.name, content, err)
		}
	}
	if _, err := ReadSmall(in("file"), 3); !errors.Is(err, ErrTooLarge) {
		t.Errorf("over the limit: %v", err)
	}
}
