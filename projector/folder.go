package projector

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/hookledger/hookledger/internal/fsx"
)

// A folder holds one projector's files. Each database that is built gets a name
// that was never used before, generation-N.db, and the highest N counts. Renaming
// over the old one instead would leave its readers sharing a write-ahead log
// with another database, and fails on Windows.
type folder string

const (
	generationPrefix = "generation-"
	completeSuffix   = ".db"
	draftSuffix      = ".tmp"
)

func (f folder) path(name string) string { return filepath.Join(string(f), name) }

// files lists the files of every generation, oldest first.
func (f folder) files() (paths []string, err error) {
	entries, err := fsx.ReadDir(string(f))
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), generationPrefix) {
			paths = append(paths, f.path(entry.Name()))
		}
	}
	return paths, err
}

// current returns the path of the current database, or "".
func (f folder) current() (string, error) {
	paths, err := f.files()
	return latestComplete(paths), err
}

func latestComplete(paths []string) string {
	for _, path := range slices.Backward(paths) {
		if strings.HasSuffix(path, completeSuffix) {
			return path
		}
	}
	return ""
}

// newDraft creates an empty file that no reader will open.
func (f folder) newDraft() (string, error) {
	if err := fsx.MkdirAll(string(f)); err != nil {
		return "", err
	}
	file, err := os.CreateTemp(string(f), generationPrefix+"*"+draftSuffix)
	if err != nil {
		return "", err
	}
	return file.Name(), file.Close()
}

// install makes a sealed draft the current database.
func (f folder) install(draft string) error {
	old, err := f.current()
	if err != nil {
		return err
	}
	var last int64
	_, _ = fmt.Sscanf(filepath.Base(old), generationPrefix+"%d", &last) // 0 if there is none
	name := fmt.Sprintf("%s%019d%s", generationPrefix, max(time.Now().UnixNano(), last+1), completeSuffix)
	if err := fsx.Rename(draft, f.path(name)); err != nil {
		return err
	}
	return fsx.SyncDir(string(f))
}

// removeStale removes earlier generations, and drafts if mayDropDrafts agrees. What it
// cannot remove, as Windows refuses for an open file, is left for next time.
func (f folder) removeStale(mayDropDrafts func() bool) {
	paths, _ := f.files()
	current := latestComplete(paths)
	for _, path := range paths {
		isDraft := strings.Contains(filepath.Base(path), draftSuffix)
		isEarlier := !isDraft && current != "" && !strings.HasPrefix(path, current)
		if isEarlier || isDraft && mayDropDrafts() {
			_ = os.Remove(path)
		}
	}
}
