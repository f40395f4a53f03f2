package fsx

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// ResolveLinks follows symbolic links, also in a path whose end does not exist yet.
func ResolveLinks(path string) string { return resolveWithin(path, 40) }

func resolveWithin(path string, links int) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	// Any other failure, such as a loop of links, comes back when the path is read.
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) || filepath.Dir(path) == path || links == 0 {
		return path
	}
	dir := resolveWithin(filepath.Dir(path), links)
	link, err := os.Readlink(path)
	if err != nil {
		return filepath.Join(dir, filepath.Base(path))
	}
	if !filepath.IsAbs(link) {
		link = filepath.Join(dir, link)
	}
	return resolveWithin(link, links-1)
}
