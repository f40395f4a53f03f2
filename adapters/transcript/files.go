package transcript

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/hookledger/hookledger/internal/fsx"
)

// Join is filepath.Join, but below no folder there is nothing.
func Join(dir string, names ...string) string {
	if dir == "" {
		return ""
	}
	return filepath.Join(dir, filepath.Join(names...))
}

// The listings below take a missing folder as empty. One that may not be read is
// listed itself, so that opening it reports why.

// Existing lists a path if there is something at it.
func Existing(path string) []string {
	if _, err := os.Stat(path); err != nil {
		return nil
	}
	return []string{path}
}

// EachFolder joins what list gives for each folder in parent.
func EachFolder(parent string, list func(dir string) []string) (paths []string) {
	entries, err := os.ReadDir(parent)
	if errors.Is(err, fs.ErrPermission) {
		return []string{parent}
	}
	for _, entry := range entries {
		if !entry.Type().IsRegular() {
			paths = append(paths, list(filepath.Join(parent, entry.Name()))...)
		}
	}
	return paths
}

// FilesIn lists the files in a folder whose names have a suffix.
func FilesIn(dir, suffix string) (paths []string) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrPermission) {
		return []string{dir}
	}
	for _, entry := range entries {
		if !entry.IsDir() && strings.HasSuffix(entry.Name(), suffix) {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

// ErrNotRegular says that a path leads to a folder, a device or a pipe.
var ErrNotRegular = errors.New("not a regular file")

// OpenRegular opens a regular file for reading.
func OpenRegular(path string) (*os.File, os.FileInfo, error) {
	// Merely opening a device or a pipe can have an effect.
	if info, err := os.Stat(path); err != nil {
		return nil, nil, err
	} else if !info.Mode().IsRegular() {
		return nil, nil, ErrNotRegular
	}
	f, err := fsx.Open(path, os.O_RDONLY)
	if err != nil {
		return nil, nil, err
	}
	info, err := f.Stat()
	if err != nil {
		return nil, nil, errors.Join(err, f.Close())
	}
	return f, info, nil
}
