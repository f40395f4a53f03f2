package fsx

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

func TestNothingBringsBackAFolderThatIsNeverMade(t *testing.T) {
	home := filepath.Join(t.TempDir(), "home")
	path := filepath.Join(home, "data", "deep", "file")
	if err := MkdirAll(home); err != nil {
		t.Fatal(err)
	}
	NeverMake(home)
	if err := errors.Join(WriteFile(path, nil), os.RemoveAll(home)); err != nil {
		t.Fatal(err)
	}
	_, openErr := Open(path, os.O_WRONLY|os.O_CREATE)
	_, lockErr := Lock(t.Context(), path, 0)
	writeErr := WriteFile(path, nil)
	_, statErr := os.Stat(home)
	for _, err := range []error{openErr, lockErr, writeErr, statErr} {
		if !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("got %v, want the folder to be missing", err)
		}
	}
}
