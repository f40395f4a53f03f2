// Package fsx holds the file operations that every level needs: private files,
// atomic replacement, bounded reads and bounded waits for a lock.
package fsx

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"syscall"

	"github.com/hookledger/hookledger/internal/textio"
)

// The modes of everything that hookledger creates in its home.
const (
	DirMode  fs.FileMode = 0o700
	FileMode fs.FileMode = 0o600
)

// Open opens a private file. With os.O_CREATE it also makes missing folders.
// It never waits, as opening a named pipe otherwise would.
func Open(path string, flag int) (*os.File, error) {
	flag |= syscall.O_NONBLOCK
	f, err := os.OpenFile(path, flag, FileMode)
	if flag&os.O_CREATE != 0 && os.IsNotExist(err) {
		if err := MkdirAll(filepath.Dir(path)); err != nil {
			return nil, err
		}
		return os.OpenFile(path, flag, FileMode)
	}
	return f, err
}

// ReadText is ReadSmall for a file that a person saved. It returns UTF-8.
func ReadText(path string, limit int64) ([]byte, error) {
	content, err := ReadSmall(path, limit)
	return []byte(textio.Decode(content)), err
}

// ErrTooLarge is why ReadSmall refuses a file over its limit.
var ErrTooLarge = errors.New("larger")

// ReadSmall reads a regular file of at most limit bytes. It suits files that
// someone else controls, which may be huge or a link to a device.
//
// Its errors suit os.IsNotExist, which a hook prefers: the first errors.Is costs it five page faults.
func ReadSmall(path string, limit int64) ([]byte, error) {
	f, err := Open(path, os.O_RDONLY)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s: not a regular file", path)
	case info.Size() > limit:
		return nil, fmt.Errorf("%s: %w than %d bytes", path, ErrTooLarge, limit)
	}
	b := make([]byte, info.Size())
	n, err := io.ReadFull(f, b)
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		err = nil // it shrank
	}
	return b[:n], err
}

// WriteFile replaces path with a private file that holds data, as Replace does.
// It retries if its folder or temporary file is cleaned up meanwhile: to a
// process whose clock has jumped, any file looks old.
func WriteFile(path string, data []byte) error {
	return retryOn(fs.ErrNotExist, func() error {
		return Replace(path, FileMode, func(w io.Writer) error {
			_, err := w.Write(data)
			return err
		})
	})
}

// RemoveAll is os.RemoveAll for a folder in which others may yet create a file,
// as a reader of SQLite does.
func RemoveAll(path string) error {
	return retryOn(fs.ErrExist, func() error { return os.RemoveAll(path) }) // "not empty" matches ErrExist
}

// retryOn calls try up to eight times while it fails with raceErr, the sign of a race with another process.
func retryOn(raceErr error, try func() error) (err error) {
	for range 8 {
		err = try()
		if !errors.Is(err, raceErr) {
			break
		}
	}
	return err
}

// Update is WriteFile, unless the file holds data already.
func Update(path string, data []byte) error {
	if old, err := ReadSmall(path, int64(len(data))); err == nil && bytes.Equal(old, data) {
		return nil
	}
	return WriteFile(path, data)
}

// TempPattern matches the names of the files that a killed Replace leaves behind.
const TempPattern = ".hookledger-*.tmp"

// IsTemp reports whether a file's name matches TempPattern.
func IsTemp(name string) bool {
	matches, _ := filepath.Match(TempPattern, name) // a valid pattern
	return matches
}

// Replace makes path hold what write writes, durably, and either whole or not
// at all. It makes missing folders.
func Replace(path string, mode fs.FileMode, write func(io.Writer) error) (err error) {
	dir := filepath.Dir(path)
	if err := MkdirAll(dir); err != nil {
		return err
	}
	f, err := os.CreateTemp(dir, TempPattern)
	if err != nil {
		return err
	}
	defer func() {
		if err != nil {
			_ = f.Close()
			_ = os.Remove(f.Name())
		}
	}()
	if err := write(f); err != nil {
		return err
	}
	if err := errors.Join(f.Chmod(mode), f.Sync(), f.Close()); err != nil {
		return err
	}
	if err := Rename(f.Name(), path); err != nil {
		return err
	}
	return SyncDir(dir)
}

// SyncFile makes the content of a file durable.
func SyncFile(path string) error {
	f, err := Open(path, os.O_WRONLY) // Windows syncs only what is open for writing
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}

// SyncDir makes the names in a folder durable, where the system offers that.
func SyncDir(dir string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	f, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer f.Close()
	if err := f.Sync(); err != nil && !errors.Is(err, errors.ErrUnsupported) && !errors.Is(err, syscall.EINVAL) {
		return err
	}
	return nil
}

// Remove removes a file that may not exist.
func Remove(path string) error {
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// ReadDir lists, in order of name, a folder that may not exist.
func ReadDir(dir string) ([]os.DirEntry, error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return entries, err
}

// Version returns a text that changes with a file's size or time. It is stored.
func Version(info fs.FileInfo) string {
	return fmt.Sprintf("%d@%d", info.Size(), info.ModTime().UnixNano())
}
