package testenv

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// DependOnSources makes go test run this package's tests again after a change to
// any of the module's sources. Its cache sees only what the test process itself
// imports or looks at, and not what a go command that it starts does.
func DependOnSources(t testing.TB) {
	t.Helper()
	if _, err := hashSources(); err != nil {
		t.Fatal(err)
	}
}

// hashSources hashes the name, size and time of every file that a build could read.
var hashSources = sync.OnceValues(func() (string, error) {
	hash := sha256.New()
	err := filepath.WalkDir(Root(), func(path string, entry fs.DirEntry, err error) error {
		name := filepath.Base(path)
		isIgnoredByGo := name == "testdata" || strings.HasPrefix(name, ".") && path != Root()
		switch {
		case err != nil:
			return err
		case entry.IsDir() && isIgnoredByGo:
			return fs.SkipDir
		case entry.IsDir(), isIgnoredByGo, strings.HasSuffix(name, "_test.go"):
			return nil
		}
		info, err := os.Lstat(path)
		if err == nil {
			fmt.Fprintln(hash, path, info.Size(), info.ModTime().UnixNano())
		}
		return err
	})
	return fmt.Sprintf("%x", hash.Sum(nil)), err
})
