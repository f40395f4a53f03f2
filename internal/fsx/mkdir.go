package fsx

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync/atomic"
)

var neverMade atomic.Pointer[string]

// NeverMake keeps this process from making dir, a clean absolute path, so that
// work that is under way there fails once it is deleted, and cannot bring it back.
func NeverMake(dir string) { neverMade.Store(&dir) }

// MkdirAll makes a private folder, and those above it that are missing.
func MkdirAll(dir string) error {
	if never := neverMade.Load(); never != nil && dir == *never {
		_, err := os.Stat(dir)
		return err
	}
	err := os.Mkdir(dir, DirMode)
	if parent := filepath.Dir(dir); errors.Is(err, fs.ErrNotExist) && parent != dir {
		err = MkdirAll(parent)
		if err == nil {
			err = os.Mkdir(dir, DirMode)
		}
	}
	if err != nil {
		if info, statErr := os.Stat(dir); statErr == nil && info.IsDir() {
			return nil
		}
	}
	return err
}
