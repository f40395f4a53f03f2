package testenv

import (
	"context"
	"crypto/sha256"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/hookledger/hookledger/internal/fsx"
)

// These are read before any test changes HOME.
var (
	cacheDir, cacheDirErr = os.UserCacheDir()
	goEnv                 = os.Environ()
)

// binDir holds this test process's own links to the programs.
var binDir string

// build builds into a folder that all packages' tests share, since go build links
// nothing that is up to date there, and linking takes seconds.
var build = sync.OnceValue(func() error {
	if cacheDirErr != nil {
		return cacheDirErr
	}
	checkout := sha256.Sum256([]byte(Root()))
	shared := filepath.Join(cacheDir, "hookledger-test", fmt.Sprintf("%x", checkout[:8]))
	unlock, err := fsx.Lock(context.Background(), filepath.Join(shared, "lock"), time.Hour)
	if err != nil {
		return err
	}
	defer unlock()

	cmd := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-w", "-o", shared+string(filepath.Separator),
		"./cmd/hookledger", "./cmd/hookledger-hook")
	cmd.Dir, cmd.Env = Root(), goEnv
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("go build: %w\n%s", err, out)
	}
	binDir, err = os.MkdirTemp(shared, "bin-")
	if err != nil {
		return err
	}
	for _, name := range []string{"hookledger", "hookledger-hook"} {
		if runtime.GOOS == "windows" {
			name += ".exe"
		}
		if err := os.Link(filepath.Join(shared, name), filepath.Join(binDir, name)); err != nil {
			return err
		}
	}
	return nil
})

// Main is the TestMain of a package that uses the programs. It removes its links afterwards.
func Main(m *testing.M) {
	// These tests often wait for a process, a disk or a timeout. An explicit -parallel still wins.
	if err := flag.Set("test.parallel", strconv.Itoa(2*runtime.GOMAXPROCS(0))); err != nil {
		panic(err)
	}
	status := m.Run()
	if binDir != "" {
		_ = os.RemoveAll(binDir)
	}
	os.Exit(status)
}

// Bin builds both programs, once, and returns their folder. Under -short it
// skips the test.
func Bin(t testing.TB) string {
	t.Helper()
	if testing.Short() {
		t.Skip("it runs the built programs")
	}
	DependOnSources(t)
	if err := build(); err != nil {
		t.Fatal(err)
	}
	return binDir
}
