package transcript

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// FilesBelow lists the files at any depth whose names have one of the suffixes. It
// follows links to folders, and enters no folder twice. A folder that cannot be read
// and a link that leads nowhere are listed too, so that opening them reports why.
func FilesBelow(dir string, suffixes ...string) []string {
	if dir == "" {
		return nil
	}
	w := walk{suffixes: suffixes, entered: map[string]bool{}}
	w.folder(dir)
	return w.paths
}

type walk struct {
	suffixes []string
	entered  map[string]bool // by real path
	paths    []string
}

func (w *walk) folder(dir string) {
	resolved, err := filepath.EvalSymlinks(dir)
	if err == nil && w.entered[resolved] {
		return
	}
	w.entered[resolved] = true
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrPermission) {
		w.paths = append(w.paths, dir)
	}
	for _, entry := range entries {
		w.entry(filepath.Join(dir, entry.Name()), entry)
	}
}

func (w *walk) entry(path string, entry fs.DirEntry) {
	isFolder := entry.IsDir()
	if !isFolder && !entry.Type().IsRegular() {
		target, err := os.Stat(path)
		if err != nil {
			w.paths = append(w.paths, path)
			return
		}
		isFolder = target.IsDir()
	}
	hasSuffix := func(suffix string) bool { return strings.HasSuffix(path, suffix) }
	switch {
	case isFolder:
		w.folder(path)
	case slices.ContainsFunc(w.suffixes, hasSuffix):
		w.paths = append(w.paths, path)
	}
}
