// Package rescue keeps copies of the files that a tool call is about to destroy, and puts them back.
//
// The copies lie in the user's cache folder:
//
//	objects/HASH              a file's content, or a link's target, named by its SHA-256
//	calls/TIME-SESSION-N      the record of one call: JSON objects that add up to a Call
//	shells/SESSION            the folders that a session's shell has entered, as a Call
//	usage                     a line "TIME BYTES" for each call, which tells when to sweep
//	lock                      shared while copying, and exclusive while removing
//
// A record is written after its objects and removed before them, so a killed process leaves
// at most objects that the next sweep removes. Nothing is synced to disk: a power cut may
// damage the latest copies, which their hashes then show.
package rescue

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/internal/fsx"
)

var errNoCache = errors.New("there is no cache folder; set XDG_CACHE_HOME")

// A Store is where one user's copies are. New ones go to the first of its folders. All are
// read, since a host may start the hook without the variable that names the first.
type Store struct{ dirs []string }

// Find returns the store that the environment names.
func Find(getenv func(string) string, userHome string) Store {
	var s Store
	for _, cache := range cacheFolders(getenv, userHome) {
		s.dirs = append(s.dirs, filepath.Join(cache, "hookledger", "rescue"))
	}
	return s
}

// cacheFolders returns the cache folder that the user chose, if any, and the system's usual one.
func cacheFolders(getenv func(string) string, userHome string) []string {
	usual := filepath.Join(userHome, ".cache")
	switch runtime.GOOS {
	case "darwin":
		usual = filepath.Join(userHome, "Library", "Caches")
	case "windows":
		usual = filepath.Join(userHome, "AppData", "Local")
	}
	folders := slices.Compact([]string{filepath.Clean(getenv("XDG_CACHE_HOME")), usual})
	return slices.DeleteFunc(folders, func(folder string) bool { return !filepath.IsAbs(folder) })
}

// Dir returns the folder that new copies go to, or "" if the user has none.
func (s Store) Dir() string {
	if len(s.dirs) == 0 {
		return ""
	}
	return s.dirs[0]
}

// Outside returns the store without a chosen folder that lies in a checkout, where a copy would be lost with its file.
func (s Store) Outside(checkout string) Store {
	if len(s.dirs) > 1 && isWithin(s.dirs[0], checkout) && !isWithin(s.dirs[1], checkout) {
		return Store{s.dirs[1:]}
	}
	return s
}

func objectPath(dir, hash string) string { return filepath.Join(dir, "objects", hash) }

// putObject stores content unless it is there already, and returns its hash and size.
func putObject(ctx context.Context, dir string, content io.ReadSeeker) (hash string, size int64, err error) {
	hash, size, err = copyHashed(ctx, io.Discard, content)
	if err != nil {
		return "", 0, err
	}
	if hasObject(ctx, dir, hash) {
		return hash, size, nil
	}
	if _, err := content.Seek(0, io.SeekStart); err != nil {
		return "", 0, err
	}
	temp, err := fsx.Open(objectPath(dir, "new-"+randomName()), os.O_WRONLY|os.O_CREATE|os.O_EXCL)
	if err != nil {
		return "", 0, err
	}
	hash, size, err = copyHashed(ctx, temp, content) // hashed again, as the file may have changed
	err = errors.Join(err, temp.Close())
	if err == nil {
		err = fsx.Rename(temp.Name(), objectPath(dir, hash))
	}
	if err != nil {
		_ = os.Remove(temp.Name())
	}
	return hash, size, err
}

// hasObject reads the object through, since a power cut may have left it zeroed at its full size.
func hasObject(ctx context.Context, dir, hash string) bool {
	object, err := fsx.Open(objectPath(dir, hash), os.O_RDONLY)
	if err != nil {
		return false
	}
	defer object.Close()
	found, _, err := copyHashed(ctx, io.Discard, object)
	return err == nil && found == hash
}

// copyHashed copies until ctx is done, and returns the SHA-256 and size of what it read.
func copyHashed(ctx context.Context, w io.Writer, r io.Reader) (hash string, size int64, err error) {
	sum := sha256.New()
	size, err = copyUntil(ctx, io.MultiWriter(w, sum), r)
	return hex.EncodeToString(sum.Sum(nil)), size, err
}

func copyUntil(ctx context.Context, w io.Writer, r io.Reader) (size int64, err error) {
	// The first step is small, so that a small file needs no large buffer.
	for step := int64(4 << 10); ctx.Err() == nil; step = min(8*step, 4<<20) {
		n, err := io.CopyN(w, r, step)
		size += n
		if errors.Is(err, io.EOF) {
			return size, nil
		}
		if err != nil {
			return size, err
		}
	}
	return size, ctx.Err()
}

// openContent opens a regular file, or the target of a link as text. It opens nothing else.
func openContent(path string, mode fs.FileMode) (io.ReadSeekCloser, error) {
	switch mode.Type() {
	case 0:
		return fsx.Open(path, os.O_RDONLY)
	case fs.ModeSymlink:
		target, err := os.Readlink(path)
		return inMemory(target), err
	}
	return nil, fmt.Errorf("%s is neither a file nor a link", path)
}

type memoryFile struct{ *strings.Reader }

func inMemory(content string) memoryFile { return memoryFile{strings.NewReader(content)} }

func (memoryFile) Close() error { return nil }

// isWithin reports whether a clean path is folder, or lies below it.
func isWithin(path, folder string) bool {
	rest, found := strings.CutPrefix(foldCase(path), foldCase(folder))
	if !found || folder == "" {
		return false
	}
	return rest == "" || os.IsPathSeparator(rest[0]) || os.IsPathSeparator(folder[len(folder)-1])
}

// sharedPath returns the longest start of one path that holds another.
func sharedPath(path, other string) string {
	for !isWithin(other, path) && path != filepath.Dir(path) {
		path = filepath.Dir(path)
	}
	return path
}

// ignoresCase holds where file systems usually do.
const ignoresCase = runtime.GOOS == "darwin" || runtime.GOOS == "windows"

func foldCase(path string) string {
	if ignoresCase {
		return strings.ToLower(path)
	}
	return path
}
