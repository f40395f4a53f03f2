package importer

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/internal/fsx"
)

// maxFile is the most that the program reads of any file that a config names.
const maxFile = 4 << 20

// namedFiles returns the paths of the tokens, keys and certificates in a value of the config.
func namedFiles(key string, value any) (paths []string) {
	switch value := value.(type) {
	case string:
		isPath := strings.HasSuffix(key, "_file") || strings.HasPrefix(key, "tls_")
		if isPath && value != "" {
			paths = []string{value}
		}
	case []any:
		for _, item := range value {
			paths = append(paths, namedFiles(key, item)...)
		}
	case table:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			paths = append(paths, namedFiles(name, value[name])...)
		}
	}
	return paths
}

// carryFile copies a file that a setting names, if its place is in the home.
func (m *Move) carryFile(name string) error {
	target := m.To.ExpandTilde(name)
	if !filepath.IsAbs(target) {
		target = m.To.Path(target)
	}
	present := fsx.HasEntry(target)
	inHome, isInside := fsx.Within(m.To.Dir, target)
	if !isInside {
		if !present {
			m.leave(name, "the config names it, but it is outside the home; copy it yourself")
		}
		return nil
	}
	content, err := fsx.ReadSmall(m.From.Path(inHome), maxFile)
	readable := err == nil
	switch {
	case readable && present:
		existing, _ := fsx.ReadSmall(target, maxFile) // one that cannot be read differs
		if !bytes.Equal(existing, content) {
			m.leave(name, "this home has another file of that name")
		}
	case readable:
		m.Taken = append(m.Taken, name)
		return fsx.WriteFile(target, content)
	case !present:
		m.leave(name, err.Error())
	}
	return nil
}

// writeThroughLink updates a file that may be a link into the user's dotfiles.
func writeThroughLink(path string, content []byte) error {
	target, err := filepath.EvalSymlinks(path)
	if errors.Is(err, fs.ErrNotExist) {
		target = path
	} else if err != nil {
		return err
	}
	return fsx.Update(target, content)
}
