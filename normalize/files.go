package normalize

import (
	"io/fs"
	"os"
	"path/filepath"

	"github.com/hookledger/hookledger/internal/fsx"
)

// Files is a read-only view of the machine on which an event happened.
type Files interface {
	Stat(path string) (fs.FileInfo, error)
	ReadFile(path string) ([]byte, error)
	EvalSymlinks(path string) (string, error)
}

// LocalFiles is this machine. It reads only regular files of modest size,
// because a repository's files are not to be trusted.
type LocalFiles struct{}

// Stat implements Files.
func (LocalFiles) Stat(path string) (fs.FileInfo, error) { return os.Stat(path) }

// ReadFile implements Files.
func (LocalFiles) ReadFile(path string) ([]byte, error) { return fsx.ReadSmall(path, 32<<20) }

// EvalSymlinks implements Files.
func (LocalFiles) EvalSymlinks(path string) (string, error) { return filepath.EvalSymlinks(path) }
