package recall

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/hookledger/hookledger/internal/fsx"
)

// ProjectFiles returns the names of the files that may hold a project's notes: its
// own, and one that it was handed since the folder was last published.
func ProjectFiles(project string) []string {
	return []string{FileName(Scope(project)), FileName("+" + project)}
}

// HandOver gives a project's files to its new name, until the folder is next published.
func HandOver(dir, from, to string) error {
	for _, name := range ProjectFiles(from) {
		targets := ProjectFiles(to)
		target := filepath.Join(dir, targets[0])
		if _, err := os.Stat(target); err == nil {
			target = filepath.Join(dir, targets[1])
		}
		if err := fsx.Rename(filepath.Join(dir, name), target); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return fsx.Remove(filepath.Join(dir, noticesName(Scope(from)))) // they are published again under the new name
}
