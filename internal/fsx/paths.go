package fsx

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// MayExist is false only if a path is known to lead to nothing. One that cannot be examined may exist.
func MayExist(path string) bool {
	_, err := os.Stat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

// HasEntry reports whether a path names anything, even a broken link.
func HasEntry(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// IsMissing reports whether a path is known to name nothing, not even a broken link.
// One that cannot be examined is not missing, though HasEntry is false for it too.
func IsMissing(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist)
}

// IsDir reports whether a path leads to a folder.
func IsDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// SameFile reports whether two paths lead to one file or folder.
func SameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

// Within returns a path as seen from dir, if it is dir or lies below it. It resolves no link.
func Within(dir, path string) (relative string, ok bool) {
	relative, err := filepath.Rel(dir, path)
	if err != nil || !filepath.IsLocal(relative) {
		return "", false
	}
	return relative, true
}
