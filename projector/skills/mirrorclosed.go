package skills

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/hookledger/hookledger/internal/fsx"
)

// closedPath returns the file that says that a skill folder is to get no copies.
func closedPath(homeDir, folder string) string {
	return filepath.Join(homeDir, "data", "skill-folders-closed", digest(folder))
}

// IsClosed reports whether [CloseFolder] keeps a home's copies out of a skill folder.
func IsClosed(homeDir, folder string) bool {
	_, err := os.Stat(closedPath(homeDir, folder))
	return err == nil
}

// ReopenFolder lets the next sync copy skills into a folder again.
func ReopenFolder(homeDir, folder string) error { return fsx.Remove(closedPath(homeDir, folder)) }

// CloseFolder takes a home's copies out of a skill folder, and keeps them out. It
// returns how many went, and those that stay because the user has edited them.
func CloseFolder(ctx context.Context, homeDir, folder string) (removed int, left []string, err error) {
	m, err := OpenMirror(ctx, homeDir)
	if err != nil {
		return 0, nil, err
	}
	defer m.Close()
	err = fsx.WriteFile(closedPath(homeDir, folder), nil)
	if err != nil {
		return 0, nil, err
	}
	isElsewhere := func(path string) bool { return filepath.Dir(filepath.Dir(path)) != filepath.Clean(folder) }
	copies := slices.DeleteFunc(slices.Sorted(maps.Keys(m.hashes)), isElsewhere)
	err = m.remove(copies)
	return len(copies) - len(m.Left), m.Left, err
}
